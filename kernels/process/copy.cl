// The yardstick for filters: plain copies, in the shapes that suit GPUs and CPUs.
#include <ndcl/core/prelude.cl>

// A work group copies a contiguous stretch, `each` vectors for every item.
kernel void copy_interleaved(global const uint4* restrict src, global uint4* restrict dst,
                             ulong count, uint each) {
  ulong i = get_group_id(0) * get_local_size(0) * each + get_local_id(0);
  for (uint k = 0; k < each && i < count; ++k, i += get_local_size(0)) dst[i] = src[i];
}

// A work item copies `each` consecutive cache lines past the cache.
kernel void copy_streaming(global const uint16* restrict src, global uint16* restrict dst,
                           ulong count, uint each) {
  const ulong first = get_global_id(0) * each;
  for (ulong i = first; i < min(first + each, count); ++i) STREAM_STORE(src[i], dst + i);
}
