// Adds up the runs of equal labels in hash tables, one for each part of the array. All sums are
// exact, so no order of work shows. Macros: MAX_RANK; LABEL and LABEL_IS_BOOL; HAS_VALUES, and
// those of exact_sum.cl for them; PIECE, the most of a row that is taken at once; and IS_SHARED,
// whether an item takes one piece and shares its table, or takes a whole part.
#include <ndcl/core/prelude.cl>

#include <ndcl/engines/border.cl>
#include <ndcl/ops/measure/racing.cl>

#if IS_SHARED
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#define ADD(word, value) atom_add(word, (ulong)(value))
#define RAISE(word, value) (!MAY_RACE || *(word) < (value) ? atom_max(word, (ulong)(value)) : 0)
#else
#define ADD(word, value) (*(word) += (value))
#define RAISE(word, value) (*(word) = *(word) < (value) ? (value) : *(word))
#endif

#include <ndcl/ops/measure/exact_sum.cl>

// See RegionSums.
typedef struct {
  long rank, lengths[MAX_RANK];
  // The index of the first element in the whole array, the length of a row, and the pieces to take.
  long offset, length, first_piece, pieces;
  long parts, slot_bits, words;
  digits_t digits;
} regions_t;

typedef struct {
  int records, is_full;
  missed_t missed;
} outcome_t;

// The words of a record; see RegionRecords.
enum { LABEL_WORD, COUNT_WORD, AXIS_WORDS };

INLINE ulong scrambled(ulong bits) {
  bits *= 0x9e3779b97f4a7c15UL;
  return bits ^ bits >> 32;
}

// Consecutive labels get consecutive slots. It is null if the table is too full.
INLINE global ulong* record_of(global ulong* table, ulong label, global outcome_t* outcome,
                               const regions_t* layout) {
  const int bits = layout->slot_bits;
  ulong slot = label + scrambled(label >> bits);
  ROLLED for (int tries = 0; tries < 24; ++tries, slot += scrambled(label) >> 8 | 1) {
    global ulong* const record = table + (slot & ((1UL << bits) - 1)) * layout->words;
    ulong found = MAY_RACE || !IS_SHARED ? record[LABEL_WORD] : 0;
#if IS_SHARED
    if (found == 0 && (found = atom_cmpxchg(record + LABEL_WORD, 0, label)) == 0)
      atomic_inc(&outcome->records);
#else
    if (found == 0) record[LABEL_WORD] = label;
#endif
    if (found == 0 || found == label) return record;
  }
  RACING_WRITE(&outcome->is_full, 1);
  return 0;
}

// The elements of a piece that have one label, and only zeros between them.
typedef struct {
  global ulong* record;
  int count, sum, start, stop;
  value_key_t least, greatest;
  sum_t values;
} run_t;

INLINE digit_words_t digits_of(const run_t* run, global outcome_t* outcome,
                               const regions_t* layout) {
  return (digit_words_t){run->record + AXIS_WORDS + 3 * layout->rank + 2, layout->digits,
                         &outcome->missed};
}

// `places` are those of the piece's first element.
INLINE void add_run(const run_t* run, const long* places, global outcome_t* outcome,
                    const regions_t* layout) {
  RECOMPUTE_FROM(places);
  ADD(run->record + COUNT_WORD, run->count);
  global ulong* words = run->record + AXIS_WORDS;
  ROLLED for (int axis = 0; axis < layout->rank; ++axis, words += 3) {
    const ulong place = places[axis];
    const ulong start = place + (axis == 0 ? run->start : 0),
                stop = place + (axis == 0 ? run->stop : 1);
    ADD(words, place * run->count + (axis == 0 ? run->sum : 0));
    RAISE(words + 1, ~start);
    RAISE(words + 2, stop);
  }
  if (!HAS_VALUES) return;
  RAISE(words, ~WIDE_KEY(run->least));
  RAISE(words + 1, WIDE_KEY(run->greatest));
  add_sum(digits_of(run, outcome, layout), run->values);
}

OUTLINED bool add_piece(global const LABEL* labels, global const VALUE* values, long piece,
                        global ulong* table, global outcome_t* outcome, const regions_t* layout) {
  const long start = PIECE * next_digit(&piece, (layout->length + PIECE - 1) / PIECE);
  const long first = piece * layout->length + start;
  const int length = min(layout->length - start, (long)PIECE);
  labels += first, values += first;
  long places[MAX_RANK];
  long rest = layout->offset + first;
  ROLLED for (int axis = 0; axis < layout->rank; ++axis) places[axis] =
      next_digit(&rest, layout->lengths[axis]);

  run_t run = {0};
  LABEL known = 0;
  ROLLED for (int block = 0; block < length; block += 16) {
    LABEL any = block + 16 > length;
    if (!any) UNROLL for (int x = 0; x < 16; ++x) any |= labels[block + x];
    const int end = any ? min(block + 16, length) : 0;
    ROLLED for (int x = block; x < end; ++x) {
      const LABEL label = LABEL_IS_BOOL ? labels[x] != 0 : labels[x];
      if (label == 0) continue;
      const VALUE value = !HAS_VALUES ? 0 : VALUE_IS_BOOL ? values[x] != 0 : values[x];
      const value_key_t key = key_of(value);
      if (label != known) {
        if (known != 0) add_run(&run, places, outcome, layout);
        run = (run_t){record_of(table, known = label, outcome, layout), 0, 0, x, x, key, key};
        if (!run.record) return false;
      }
      run.count += 1, run.sum += x, run.stop = x + 1;
      if (!HAS_VALUES) continue;
      run.least = key < run.least ? key : run.least;
      run.greatest = key > run.greatest ? key : run.greatest;
      add_value(&run.values, value, digits_of(&run, outcome, layout));
    }
  }
  if (known != 0) add_run(&run, places, outcome, layout);
  return true;
}

kernel void add_regions(global const LABEL* restrict labels, global const VALUE* restrict values,
                        global ulong* tables, global outcome_t* outcome, regions_t layout) {
  const long item = get_global_id(0), pieces = layout.pieces, parts = layout.parts;
  if (item >= (IS_SHARED ? pieces : parts)) return;
  const long part = IS_SHARED ? item * parts / pieces : item;
  const long end = IS_SHARED ? item + 1 : pieces * (part + 1) / parts;
  tables += (part << layout.slot_bits) * layout.words;
  for (long i = 0; !IS_SHARED && i < layout.words << layout.slot_bits; ++i) tables[i] = 0;
  for (long piece = IS_SHARED ? item : pieces * part / parts; piece < end; ++piece) {
    if (!add_piece(labels, values, layout.first_piece + piece, tables, outcome, &layout)) return;
  }
}

// Leaves out the empty slots, counting the records down.
kernel void list_records(global const ulong* restrict tables, global ulong* restrict records,
                         global outcome_t* outcome, regions_t layout) {
  if (get_global_id(0) >= layout.parts << layout.slot_bits) return;
  tables += get_global_id(0) * layout.words;
  if (tables[LABEL_WORD] == 0) return;
  records += (atomic_dec(&outcome->records) - 1) * layout.words;
  for (int word = 0; word < layout.words; ++word) records[word] = tables[word];
}
