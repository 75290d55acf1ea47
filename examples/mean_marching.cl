// The same as mean_naive.cl. A work item takes ROWS outputs along axis 1 and marches along axis 3,
// so that neighbouring outputs share their partial sums.
#include <ndcl/core/shape.cl>

#ifndef ROWS
#define ROWS 4
#endif

#define AT(axis, i, step) (clamp(i + step, 0L, shape.length[axis] - 1) * shape.stride[axis])

kernel void mean(global const float* src, global float* dst, ndcl_shape shape) {
  const long x = get_global_id(0), y = get_global_id(1) * ROWS, z = get_global_id(2);
  if (x >= shape.length[0] || y >= shape.length[1] || z >= shape.length[2]) return;
  const long left = AT(0, x, -1), right = AT(0, x, 1);

  // The sums of 27 in the two frames before.
  float older[ROWS] = {0}, old[ROWS] = {0};
  for (long t = -1; t <= shape.length[3]; ++t) {
    float nine[ROWS + 2] = {0};
#pragma unroll
    for (long row = 0; row < ROWS + 2; ++row) {
#pragma unroll
      for (long dz = -1; dz <= 1; ++dz) {
        global const float* line = src + AT(1, y, row - 1) + AT(2, z, dz) + AT(3, t, 0);
        nine[row] += line[left] + line[x] + line[right];
      }
    }
#pragma unroll
    for (long row = 0; row < ROWS; ++row) {
      const float latest = nine[row] + nine[row + 1] + nine[row + 2];
      if (t >= 1 && y + row < shape.length[1])
        dst[x + AT(1, y, row) + AT(2, z, 0) + AT(3, t, -1)] = (older[row] + old[row] + latest) / 81;
      older[row] = old[row];
      old[row] = latest;
    }
  }
}
