// Chooses the first extreme among values with their places. Macros: REAL, IS_MAXIMUM, OMITS_NAN,
// and those of group.cl.
#pragma once
#include <ndcl/core/group.cl>

#define NOWHERE LONG_MAX

typedef struct {
  long length, count, parts, part_length;
} rows_t;

typedef struct {
  long place;
  REAL value;
} candidate_t;

INLINE bool beats(REAL a, REAL b) {
  const bool is_beyond = IS_MAXIMUM ? a > b : a < b;
  return is_beyond | (OMITS_NAN ? (a == a) & (b != b) : (a != a) & (b == b));
}

INLINE candidate_t better(candidate_t a, candidate_t b) {
  if (a.place == NOWHERE || b.place == NOWHERE) return a.place == NOWHERE ? b : a;
  return beats(a.value, b.value) || (!beats(b.value, a.value) && a.place < b.place) ? a : b;
}

GROUP_REDUCTION(best_in_group, candidate_t, better)

INLINE long result_of(candidate_t best) {
  return OMITS_NAN && best.value != best.value ? -1 : best.place;
}
