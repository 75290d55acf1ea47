// Finds the runs of equal labels in pieces of rows, of which an item takes one. Macros: LABEL,
// VALUE and REAL, the types of the labels, the intensity and its sums; IS_WHOLE for the last;
// LABEL_IS_BOOL, VALUE_IS_BOOL and PIECE.
#include <ndcl/core/prelude.cl>

#include <ndcl/engines/border.cl>

#define LABEL_AT(i) (LABEL_IS_BOOL ? labels[i] != 0 : labels[i])

// See RegionTable. Whole numbers are summed as two halves of 32 bits, which cannot overflow.
typedef struct {
  long label, first, count;
  REAL sum, least, greatest, high_sum;
} run_t;

#define FOR_EACH_PLACE(piece)                                               \
  index_t row = piece;                                                      \
  const index_t x = PIECE * next_digit(&row, (length + PIECE - 1) / PIECE), \
                first = row * length + x;                                   \
  for (index_t i = first, end = first + min(length - x, (index_t)PIECE); i < end; ++i)

kernel void count_runs(global const LABEL* labels, global int* counts, INDEX length, INDEX pieces) {
  if (get_global_id(0) >= pieces) return;
  int count = 0;
  FOR_EACH_PLACE(get_global_id(0))
  count += labels[i] != 0 && (i == first || LABEL_AT(i) != LABEL_AT(i - 1));
  counts[get_global_id(0)] = count;
}

// For some of the pieces, each with the place of its first run.
kernel void measure_runs(global const LABEL* labels, global const VALUE* values,
                         global const long2* pieces, global run_t* runs, INDEX length,
                         INDEX count) {
  if (get_global_id(0) >= count) return;
  runs += pieces[get_global_id(0)].y;
  run_t run = {0};
  FOR_EACH_PLACE(pieces[get_global_id(0)].x) {
    const long label = LABEL_AT(i);
    const REAL value = VALUE_IS_BOOL ? values[i] != 0 : values[i];
    if (label != run.label) {
      if (run.label != 0) *runs++ = run;
      run = (run_t){label, i, 0, 0, value, value, 0};
    }
    if (run.label == 0) continue;
    run.count += 1;
#if IS_WHOLE
    run.sum += value & UINT_MAX, run.high_sum += value >> 32;
#else
    run.sum += value;
#endif
    // A NaN stays.
    run.least = value < run.least || value != value ? value : run.least;
    run.greatest = value > run.greatest || value != value ? value : run.greatest;
  }
  if (run.label != 0) *runs = run;
}
