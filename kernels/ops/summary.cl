// What a reduction knows of the values that it has seen. Summaries of two sets merge into that of
// both, so sets can be summarised side by side and in a fixed order.
#pragma once

#include <ndcl/ops/extremes.cl>

// In the order of ndcl::Reduction.
enum { SUM, MEAN, STD, MIN, MAX, RSS };

// A summary has the first FIELDS of these. For STD, the total is that of the squared deviations
// from the mean, which is kept as an offset from one of the values so that it loses no digits.
enum { TOTAL, ERROR, COUNT, ORIGIN, OFFSET };
typedef struct {
  vector_t field[5];
} summary_t;

#define OWN(name) summary->field[name]

#ifdef IS_MAXIMUM

INLINE summary_t empty_summary() {
  return (summary_t){{OMITS_NAN ? REAL_NAN : IS_MAXIMUM ? REAL_LOWEST : REAL_HIGHEST}};
}

// Taking a value twice does no harm.
INLINE void absorb(summary_t* summary, vector_t value, mask_t is_repeat) {
  OWN(TOTAL) = extreme(OWN(TOTAL), value);
}

INLINE void merge(summary_t* summary, summary_t other) {
  OWN(TOTAL) = extreme(OWN(TOTAL), other.field[TOTAL]);
}

INLINE vector_t conclude(const summary_t* summary) {
  return OWN(TOTAL);
}

#else

INLINE summary_t empty_summary() {
  return (summary_t){{0, 0, 0, 0, 0}};
}

// The second argument is at least 1, and an error of a few units in the last place does no harm.
INLINE vector_t ratio(vector_t a, vector_t b) {
#if REAL_BITS == 32
  return QUICK_DIVIDE(a, b);
#else
  return a / b;
#endif
}

INLINE void absorb(summary_t* summary, vector_t value, mask_t is_repeat) {
  const mask_t is_skipped = OMITS_NAN ? is_repeat || is_nan(value) : is_repeat;
  if (OPERATION == STD) {
    OWN(ORIGIN) = OWN(COUNT) == 0 ? (is_skipped ? (vector_t)0 : value) : OWN(ORIGIN);
    const vector_t deviation = is_skipped ? (vector_t)0 : value - OWN(ORIGIN) - OWN(OFFSET);
    const vector_t step = ratio(deviation, OWN(COUNT) + 1);
    OWN(OFFSET) += step;
    add_exactly(&OWN(TOTAL), &OWN(ERROR), deviation * (deviation - step));
  } else {
    add_exactly(&OWN(TOTAL), &OWN(ERROR),
                is_skipped         ? (vector_t)0
                : OPERATION == RSS ? value * value
                                   : value);
  }
  if (FIELDS > COUNT) OWN(COUNT) += is_skipped ? (vector_t)0 : (vector_t)1;
}

INLINE void merge(summary_t* summary, summary_t other) {
  add_exactly(&OWN(TOTAL), &OWN(ERROR), other.field[TOTAL]);
  OWN(ERROR) += other.field[ERROR];
  if (FIELDS <= COUNT) return;
  const vector_t count = OWN(COUNT) + other.field[COUNT];
  if (OPERATION == STD) {
    OWN(ORIGIN) = OWN(COUNT) == 0 ? other.field[ORIGIN] : OWN(ORIGIN);
    const vector_t gap = (other.field[ORIGIN] - OWN(ORIGIN)) + (other.field[OFFSET] - OWN(OFFSET));
    const vector_t step = gap * ratio(other.field[COUNT], GREATER(count, (vector_t)1));
    OWN(OFFSET) += step;
    add_exactly(&OWN(TOTAL), &OWN(ERROR), step * OWN(COUNT) * gap);
  }
  OWN(COUNT) = count;
}

INLINE vector_t conclude(const summary_t* summary) {
  const vector_t total = exact_total(OWN(TOTAL), OWN(ERROR));
  const vector_t count = OWN(COUNT);
  if (OPERATION == SUM) return total;
  if (OPERATION == MEAN) return total / count;
  return sqrt(OPERATION == RSS ? over_channels(total)
                               : over_channels(total) / (count > 1 ? count - 1 : count));
}

#endif
