// A work group chooses among the candidates that extreme_place.cl has found in a row.
#include <ndcl/engines/extreme_candidate.cl>

kernel void extreme_choice(global const uchar* restrict candidates, global long* restrict places,
                           rows_t rows) {
  local candidate_t shared[GROUP];
  global const candidate_t* const own =
      (global const candidate_t*)candidates + get_group_id(0) * rows.parts;
  candidate_t best = {NOWHERE, 0};
  SEVERAL_AT_ONCE for (int part = get_local_id(0); part < rows.parts; part += ITEMS) best =
      better(best, own[part]);
  best = best_in_group(best, shared);
  if (get_local_id(0) == 0) places[get_group_id(0)] = result_of(best);
}
