// Applies the hooks to every element. A work item takes PACKS consecutive packs.
#include <ndcl/process/pack.cl>

INLINE output_t apply(input_t x, ulong index HOOK_PARAMETERS) {
  return store_hook(load_hook(x, index HOOK_ARGUMENTS), index HOOK_ARGUMENTS);
}

OUTLINED void map_packs(ulong index, global const input_t* restrict src,
                        global output_t* restrict dst, ulong count,
                        int may_stream HOOK_PARAMETERS) {
  const bool streams = IS_CPU && may_stream && can_stream(dst);
  for (int pack = 0; pack < PACKS; ++pack, index += ELEMENTS) {
    if (index + ELEMENTS > count) {
      ROLLED for (; index < count; ++index) dst[index] = apply(src[index], index HOOK_ARGUMENTS);
      return;
    }
    input_pack in;
    output_pack out;
    read_pack(&in, src + index);
    UNROLL for (int i = 0; i < ELEMENTS; ++i) {
      out.element[i] = apply(in.element[i], index + i HOOK_ARGUMENTS);
    }
    write_pack(&out, dst + index, streams);
  }
}

kernel void map(global const input_t* restrict src, global output_t* restrict dst, ulong count,
                int may_stream HOOK_PARAMETERS) {
  map_packs(get_global_id(0) * (PACKS * ELEMENTS), src, dst, count, may_stream HOOK_ARGUMENTS);
}
