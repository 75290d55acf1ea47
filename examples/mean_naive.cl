// The mean of the 81 elements round each one of a 4-D array, with the edges repeated.
#include <ndcl/core/shape.cl>

// The offset of the place `step` from `i` along an axis, or of the nearest that is in the array.
#define AT(axis, i, step) (clamp(i + step, 0L, shape.length[axis] - 1) * shape.stride[axis])

kernel void mean(global const float* src, global float* dst, ndcl_shape shape) {
  const size_t i = get_global_id(0);
  if (i >= shape.count) return;
  long p[NDCL_MAX_RANK] = {0};
  ndcl_position(&shape, i, p);

  float sum = 0;
  for (long t = -1; t <= 1; ++t)
    for (long z = -1; z <= 1; ++z)
      for (long y = -1; y <= 1; ++y)
        for (long x = -1; x <= 1; ++x)
          sum += src[AT(0, p[0], x) + AT(1, p[1], y) + AT(2, p[2], z) + AT(3, p[3], t)];
  dst[i] = sum / 81;
}
