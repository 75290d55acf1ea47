// Is only its store hook, at every index. A work item takes PACKS consecutive packs, in each of
// ROUNDS stretches that are `period` packs long.

OUTLINED void map_packs(ulong first, int packs, global output_t* restrict dst, ulong count,
                        int may_stream HOOK_PARAMETERS) {
  const bool streams = IS_CPU && may_stream && can_stream(dst);
  for (int pack = 0; pack < (PACKS == 1 ? 1 : packs); ++pack) {
    ulong index = (first + pack) * ELEMENTS;
    if (index + ELEMENTS > count) {
      ROLLED for (; index < count; ++index) store_element(0, dst, index HOOK_ARGUMENTS);
      return;
    }
    store_elements(0, dst, index, streams HOOK_ARGUMENTS);
  }
}

kernel void map(global output_t* restrict dst, ulong count, ulong period,
                int may_stream HOOK_PARAMETERS) {
  RECOMPUTE_FROM(count);
  const ulong items = (period + PACKS - 1) / PACKS;
  const ulong stretch = ROUNDS == 1 ? 0 : get_global_id(0) / items;
  const ulong first = (get_global_id(0) - stretch * items) * PACKS;
  const int packs = ROUNDS == 1 ? PACKS : min((ulong)PACKS, period - first);
  ROLLED for (int round = 0; round < ROUNDS; ++round) {
    map_packs((stretch * ROUNDS + round) * period + first, packs, dst, count,
              may_stream HOOK_ARGUMENTS);
  }
}
