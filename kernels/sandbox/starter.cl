// Averages each element with its two neighbours along axis 0. Run, check and time it with
//
//   ndcl kernel STARTER_FILE src=random:64,64,8 gain=1 --check
//
// and add --expect 'mean size=3,1,1 border=nearest' to compare it with ndcl's own mean.
//
// A const pointer is an input, any other an output, and there is a work item for each element.
#include <ndcl/core/shape.cl>

kernel void STARTER_NAME(global const float* src, global float* dst, ndcl_shape shape, float gain) {
  const size_t i = get_global_id(0);
  if (i >= shape.count) return;
  const long x = ndcl_coordinate(&shape, i, 0);
  const float left = src[x > 0 ? i - 1 : i];
  const float right = src[x + 1 < shape.length[0] ? i + 1 : i];
  dst[i] = gain * (left + src[i] + right) / 3;
}
