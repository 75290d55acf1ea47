// Sorts long rows on a CPU. A core sorts a whole row, or else all cores deal the row into buckets
// of rising values, which each fit a cache. `records` and `spare` have room for all rows, and
// `spare` may be the results. Macros: those of sort_key.cl.
#include <ndcl/engines/sort_records.cl>

#define MOST_BUCKETS 1024
#define SAMPLES_PER_BUCKET 8
#define CELL_BITS 16
// Values whose cells are found together, in vectors.
#define BATCH 256

typedef struct {
  long length, parts, buckets;
  ulong flip;
} rows_t;

// A row's codes from `least` to `most` fall into equal cells, and a bucket is a run of cells.
typedef struct {
  ulong least, most, shift;
  // Filled when the row is dealt.
  uint starts[MOST_BUCKETS + 2];
  ushort bucket_of[1 << CELL_BITS];
} guide_t;

#define PARAMETERS                                                                         \
  global const BITS *values, global result_t *results, records_t records, records_t spare, \
      global uchar *guide_bytes, global uint *counts, rows_t rows
#define GUIDE_OF(row) ((global guide_t*)guide_bytes + (row))

OUTLINED void sort_into(global result_t* results, records_t records, records_t spare, uint count,
                        BITS flip) {
  const records_t sorted = sort_records(records, spare, count);
#if GIVES_ORDER
#define RESULT_OF(record) (record).y
#else
#define RESULT_OF(record) value_of(record, flip)
#endif
  // A compiler takes vectors only if it knows that the arrays are the same, or apart.
  if ((global result_t*)sorted == results) {
    for (size_t i = 0; i < count; ++i) results[i] = RESULT_OF(((records_t)results)[i]);
  } else {
    for (size_t i = 0; i < count; ++i) results[i] = RESULT_OF(sorted[i]);
  }
}

INLINE void finish_row(global const BITS* values, global result_t* results, const rows_t* rows) {
#if BREAKS_TIES
  mend_ties(values, results, 1, rows->length, rows->flip);
#endif
}

kernel void sort_rows(PARAMETERS) {
  const long row = get_global_id(0) * rows.length;
  for (long i = 0; i < rows.length; ++i)
    records[row + i] = RECORD(code_of(values[row + i], rows.flip), i);
  sort_into(results + row, records + row, spare + row, rows.length, rows.flip);
  finish_row(values + row, results + row, &rows);
}

// Makes the buckets about equally full, going by a sample.
kernel void choose_buckets(PARAMETERS) {
  const long row = get_global_id(0) * rows.length;
  global guide_t* const guide = GUIDE_OF(get_global_id(0));
  const int samples = rows.buckets * SAMPLES_PER_BUCKET;
  // Steps of the golden ratio keep clear of any period in the values.
  ROLLED for (uint i = 0; i < samples; ++i) records[row + i] =
      RECORD(code_of(values[row + (i * 0x9e3779b9 * (ulong)rows.length >> 32)], rows.flip), 0);
  const records_t sample = sort_records(records + row, spare + row, samples);
#define LIMIT(bucket) (KEY) FIRST_OF(sample[(bucket)*SAMPLES_PER_BUCKET + SAMPLES_PER_BUCKET / 2])
  const KEY least = LIMIT(0), most = LIMIT(rows.buckets - 1);
  const int shift = max(bits_in(most - least) - CELL_BITS, 0);
  guide->least = least, guide->most = most, guide->shift = shift;
  ROLLED for (int bucket = 0, cell = 0; bucket < rows.buckets; ++bucket) {
    const int last = (LIMIT(bucket) - least) >> shift;
    for (; cell <= last; ++cell) guide->bucket_of[cell] = bucket;
  }
}

INLINE void deal_few(const KEY* codes, const KEY* cells, long first, int few,
                     global const guide_t* guide, uint* next, records_t records, bool moves) {
  KEY own[AT_ONCE];
  uint places[AT_ONCE];
  EACH_OF_FEW own[k] = codes[k], places[k] = guide->bucket_of[cells[k]];
  EACH_OF_FEW places[k] = next[places[k]]++;
  if (!moves) return;
  // A CPU follows far fewer streams than there are buckets.
  EACH_OF_FEW PREFETCH(records + places[k] + 64 / sizeof(record_t));
  EACH_OF_FEW records[places[k]] = RECORD(own[k], first + k);
}

// Advances `next` for the bucket of each value in a part of a row. If it `moves` them, their
// records go there.
INLINE void deal(global const BITS* row, records_t records, global const guide_t* guide, long part,
                 const rows_t* rows, uint* next, bool moves) {
  const KEY least = guide->least, most = guide->most;
  const int shift = guide->shift;
  const BITS flip = rows->flip;
  const long end = rows->length * (part + 1) / rows->parts;
  ROLLED for (long first = rows->length * part / rows->parts; first < end; first += BATCH) {
    const int count = min((long)BATCH, end - first);
    KEY codes[BATCH], cells[BATCH];
    for (int i = 0; i < count; ++i) {
      const KEY code = codes[i] = code_of(row[first + i], flip);
      cells[i] = ((code < least ? least : code > most ? most : code) - least) >> shift;
    }
    IN_STEPS(i, count, deal_few(codes + i, cells + i, first + i, few, guide, next, records, moves))
  }
}

// `counts` is buckets x parts x rows.
kernel void count_buckets(PARAMETERS) {
  const long row = get_global_id(0) / rows.parts, part = get_global_id(0) % rows.parts;
  uint own[MOST_BUCKETS] = {0};
  deal(values + row * rows.length, records, GUIDE_OF(row), part, &rows, own, false);
  for (int i = 0; i < rows.buckets; ++i) counts[get_global_id(0) * rows.buckets + i] = own[i];
}

kernel void fill_buckets(PARAMETERS) {
  const long row = get_global_id(0) / rows.parts, part = get_global_id(0) % rows.parts;
  global guide_t* const guide = GUIDE_OF(row);
  uint sizes[MOST_BUCKETS] = {0}, next[MOST_BUCKETS];
  ROLLED for (long other = 0; other < rows.parts; ++other) {
    global const uint* const theirs = counts + (row * rows.parts + other) * rows.buckets;
    for (int i = 0; other == part && i < rows.buckets; ++i) next[i] = sizes[i];
    for (int i = 0; i < rows.buckets; ++i) sizes[i] += theirs[i];
  }
  if (part == 0) guide->starts[0] = 0;
  ROLLED for (uint i = 0, start = 0; i < rows.buckets; ++i) {
    next[i] += start, start += sizes[i];
    if (part == 0) guide->starts[i + 1] = start;
  }
  deal(values + row * rows.length, records + row * rows.length, guide, part, &rows, next, true);
}

kernel void sort_buckets(PARAMETERS) {
  const long row = get_global_id(0) / rows.buckets;
  global const uint* const start = GUIDE_OF(row)->starts + get_global_id(0) % rows.buckets;
  const long first = row * rows.length + start[0];
  sort_into(results + first, records + first, spare + first, start[1] - start[0], rows.flip);
}

kernel void finish_rows(PARAMETERS) {
  const long row = get_global_id(0) * rows.length;
  finish_row(values + row, results + row, &rows);
}
