// Applies the hooks to every element. A work item takes PACKS consecutive packs, in each of ROUNDS
// stretches that are `period` packs long.
#include <ndcl/process/pack.cl>

INLINE output_t apply(input_t x, ulong index HOOK_PARAMETERS) {
  return store_hook(load_hook(x, index HOOK_ARGUMENTS), index HOOK_ARGUMENTS);
}

OUTLINED void map_packs(ulong first, int packs, global const input_t* restrict src,
                        global output_t* restrict dst, ulong count,
                        int may_stream HOOK_PARAMETERS) {
  const bool streams = IS_CPU && may_stream && can_stream(dst);
  for (int pack = 0; pack < (PACKS == 1 ? 1 : packs); ++pack) {
    ulong index = (first + pack) * ELEMENTS;
    if (index + ELEMENTS > count) {
      ROLLED for (; index < count; ++index) dst[index] = apply(src[index], index HOOK_ARGUMENTS);
      return;
    }
    input_pack in;
    output_pack out;
    read_pack(&in, src + index);
    // Written so, the lanes are seen to share all but the last bits of their index.
    UNROLL for (int i = 0; i < ELEMENTS; ++i) {
      out.element[i] = apply(in.element[i], (index & -ELEMENTS) | i HOOK_ARGUMENTS);
    }
    write_pack(&out, dst + index, streams);
  }
}

kernel void map(global const input_t* restrict src, global output_t* restrict dst, ulong count,
                ulong period, int may_stream HOOK_PARAMETERS) {
  const ulong items = (period + PACKS - 1) / PACKS;
  const ulong stretch = ROUNDS == 1 ? 0 : get_global_id(0) / items;
  const ulong first = (get_global_id(0) - stretch * items) * PACKS;
  const int packs = ROUNDS == 1 ? PACKS : min((ulong)PACKS, period - first);
  ROLLED for (int round = 0; round < ROUNDS; ++round) {
    map_packs((stretch * ROUNDS + round) * period + first, packs, src, dst, count,
              may_stream HOOK_ARGUMENTS);
  }
}
