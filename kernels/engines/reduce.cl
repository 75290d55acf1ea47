// One stage of some reductions: summarises the middle axis of inner x length x outer in `parts`
// parts. The first stage reads elements and the last writes results. Between stages, each field of
// each summary is an array of its own. Macros: SUMMARIES, and with a hexadecimal digit for each of
// those, OPERATION_DIGITS and FIELD_DIGITS; SHARES, if several items have each part; and IN_ROWS,
// if the load hook takes rows: 1 for those of the inner axis, and 2 for those of the middle one.
#include <ndcl/engines/summary.cl>

typedef struct {
  long inner;
  long length;
  long outer;
  long parts;
  long columns;
  long sharers;
} stage_t;

typedef struct {
  summary_t of[SUMMARIES];
} summaries_t;

#define EACH_SUMMARY UNROLL for (int k = 0; k < SUMMARIES; ++k)
#define OP (OPERATION_DIGITS >> 4 * k & 15)
#define EACH_FIELD UNROLL for (int i = 0; i < 6; ++i) if (i < (FIELD_DIGITS >> 4 * k & 15))

// Of the vector that starts at `x` of the inner axis and `i` of the middle one.
INLINE ulong index_of(const stage_t* stage, long batch, long i, long x) {
  const long row = batch * stage->length + i;
  if (ALONG_LANES && !IN_ROWS) return row;
  return IN_ROWS == 2   ? (ulong)(uint)batch << 32 | (uint)i
         : IN_ROWS == 1 ? (ulong)(uint)row << 32 | (uint)x
                        : row * stage->inner + x;
}

INLINE summaries_t empty_summaries() {
  summaries_t all;
  EACH_SUMMARY all.of[k] = empty_summary(OP);
  return all;
}

INLINE void take(summaries_t* all, global const input_t* src, const stage_t* stage, long index,
                 long count HOOK_PARAMETERS) {
#if IS_FIRST
  vector_t values[SUMMARIES];
  load_parts(values, src, index, count HOOK_ARGUMENTS);
  EACH_SUMMARY absorb(OP, all->of + k, values[k], 0);
#else
  EACH_SUMMARY {
    summary_t other = empty_summary(OP);
    EACH_FIELD {
      other.field[i] = load_part(src, index, count HOOK_ARGUMENTS);
      index += stage->inner * stage->length * stage->outer;
    }
    merge(OP, all->of + k, other);
  }
#endif
}

// With GIVES_MEAN, the last stage's one result is followed by the origin and the offset.
INLINE void give(summaries_t* all, global output_t* dst, const stage_t* stage, long index,
                 long count HOOK_PARAMETERS) {
#if IS_LAST
  vector_t results[RESULTS];
  EACH_SUMMARY results[k] = conclude(OP, all->of + k);
  UNROLL for (int i = 0; i < 2 * GIVES_MEAN; ++i) results[1 + i] = all->of->field[ORIGIN + i];
  store_parts(results, dst, index, count HOOK_ARGUMENTS);
#else
  const long field_stride = stage->inner * stage->parts * stage->outer;
  EACH_SUMMARY EACH_FIELD {
    store_part(all->of[k].field[i], dst, index, count HOOK_ARGUMENTS);
    index += field_stride;
  }
#endif
}

#if ALONG_LANES

// For a CPU and inner = 1: the lanes share a stretch of at least one vector, and merge at its end.
OUTLINED void summarise(ulong item, global const input_t* src, global output_t* dst,
                        const stage_t* stage HOOK_PARAMETERS) {
  const long batch = stage->parts == 1 ? item : item / stage->parts;
  if (batch >= stage->outer) return;
  const long part = item - batch * stage->parts;
  const long end = min((part + 1) * PART_LENGTH, stage->length);

  summaries_t all = empty_summaries();
  long index = part * PART_LENGTH;
  for (; index + ELEMENTS <= end; index += ELEMENTS)
    take(&all, src, stage, index_of(stage, batch, index, 0), ELEMENTS HOOK_ARGUMENTS);
  if (index < end) {
    lanes_t places;
    UNROLL for (int i = 0; i < ELEMENTS; ++i) places.value[i] = ELEMENTS - i;
    vector_t values[SUMMARIES];
    load_vectors(values, src, index_of(stage, batch, end - ELEMENTS, 0) HOOK_ARGUMENTS);
    EACH_SUMMARY absorb(OP, all.of + k, values[k], places.vector > (real)(end - index));
  }

  UNROLL for (int distance = ELEMENTS / 2; distance > 0; distance /= 2) {
    EACH_SUMMARY {
      summary_t other = empty_summary(OP);
      EACH_FIELD {
        const lanes_t from = {all.of[k].field[i]};
        lanes_t to;
        UNROLL for (int n = 0; n < ELEMENTS; ++n) to.value[n] = from.value[n ^ distance];
        other.field[i] = to.vector;
      }
      merge(OP, all.of + k, other);
    }
  }
  give(&all, dst, stage, item, 1 HOOK_ARGUMENTS);
}

#else

#if TAKES_FEW
INLINE void take_few(summaries_t* all, global const input_t* src, const stage_t* stage, long batch,
                     long first, long step, long x, long count HOOK_PARAMETERS) {
  vector_t loaded[FEW][SUMMARIES];
  UNROLL for (int i = 0; i < FEW; ++i)
      load_parts(loaded[i], src, index_of(stage, batch, first + i * step, x), count HOOK_ARGUMENTS);
  EACH_SUMMARY {
    const int op = OP;
    vector_t values[FEW];
    UNROLL for (int i = 0; i < FEW; ++i) values[i] = loaded[i][k];
    if (HAS_DEVIATIONS) merge(op, all->of + k, summary_of_few(values));
    UNROLL for (int i = 0; i < FEW; ++i) if (!HAS_DEVIATIONS) absorb(op, all->of + k, values[i], 0);
  }
}
#endif

#define REST(v) (!IS_CPU ? ELEMENTS : stage->inner - x - (v)*ELEMENTS)

// Takes `count` places of the middle axis, for some neighbouring vectors of the inner one.
INLINE void take_all(summaries_t* summaries, int vectors, global const input_t* src,
                     const stage_t* stage, long batch, long first, long step, int count,
                     long x HOOK_PARAMETERS) {
  for (int v = 0; v < vectors; ++v) summaries[v] = empty_summaries();
  int i = 0;
#if TAKES_FEW
  ROLLED for (; i + FEW <= count; i += FEW, first += FEW * step) {
    for (int v = 0; v < vectors; ++v)
      take_few(summaries + v, src, stage, batch, first, step, x + v * ELEMENTS,
               REST(v) HOOK_ARGUMENTS);
  }
#endif
  LOOP_HINT(unroll UNROLLED)
  for (; i < count; ++i, first += step) {
    for (int v = 0; v < vectors; ++v) {
      // A CPU does not foresee the jump from one row to the next.
      if (IS_CPU)
        PREFETCH(src + (batch * stage->length + first + 2) * stage->inner + x + v * ELEMENTS);
      take(summaries + v, src, stage, index_of(stage, batch, first, x + v * ELEMENTS),
           REST(v) HOOK_ARGUMENTS);
    }
  }
}

#if SHARES

#define MOST_ITEMS 128

// The first of the items that share a part gets the summaries of all.
INLINE void merge_sharers(summaries_t* all, local vector_t* fields, int columns, int sharers) {
  const int item = get_local_id(0);
  ROLLED for (int reach = columns * sharers / 2; reach >= columns; reach /= 2) {
    EACH_SUMMARY {
      EACH_FIELD fields[i * MOST_ITEMS + item] = all->of[k].field[i];
      barrier(CLK_LOCAL_MEM_FENCE);
      summary_t other = empty_summary(OP);
      EACH_FIELD other.field[i] = fields[i * MOST_ITEMS + (item ^ reach)];
      merge(OP, all->of + k, other);
      barrier(CLK_LOCAL_MEM_FENCE);
    }
  }
}

// The sharers and the parts interleave, so that neighbouring items read neighbouring elements
// however short the inner axis is.
INLINE void summarise_together(global const input_t* src, global output_t* dst,
                               const stage_t* stage, local vector_t* fields HOOK_PARAMETERS) {
  const uint columns = stage->columns, sharers = stage->sharers;
  const uint sharer = get_local_id(0) / columns % sharers;
  const ulong team = get_global_id(0) >> (31 - clz(columns * sharers));
  const ulong runs = (stage->inner / ELEMENTS + columns - 1) / columns;
  const long x = (team % runs * columns + get_local_id(0) % columns) * ELEMENTS;
  const long part = team / runs % stage->parts;
  const long batch = team / runs / stage->parts;
  const bool is_idle = x >= stage->inner || batch >= stage->outer;
  const long first = part * sharers + sharer, step = stage->parts * sharers;

  summaries_t all;
  take_all(&all, 1, src, stage, batch, first, step,
           is_idle ? 0 : (stage->length - first + step - 1) / step, x HOOK_ARGUMENTS);
  merge_sharers(&all, fields, columns, sharers);
  if (!is_idle && sharer == 0)
    give(&all, dst, stage, (batch * stage->parts + part) * stage->inner + x,
         ELEMENTS HOOK_ARGUMENTS);
}

#else

// An item has BLOCK vectors of the inner axis. On a GPU the parts interleave.
OUTLINED void summarise(ulong item, global const input_t* src, global output_t* dst,
                        const stage_t* stage HOOK_PARAMETERS) {
  const long inner = stage->inner;
  const ulong blocks = (inner + BLOCK * ELEMENTS - 1) / (BLOCK * ELEMENTS);
  const long x = item % blocks * (BLOCK * ELEMENTS);
  const long part = item / blocks % stage->parts;
  const long batch = item / blocks / stage->parts;
  if (batch >= stage->outer) return;
  const int vectors = BLOCK == 1 ? 1 : min((long)BLOCK, (inner - x + ELEMENTS - 1) / ELEMENTS);
  const long first = !IS_CPU ? part : part * PART_LENGTH;
  const long step = !IS_CPU ? stage->parts : 1;
  const int count = min((long)PART_LENGTH, (stage->length - first + step - 1) / step);

  summaries_t summaries[BLOCK];
  take_all(summaries, vectors, src, stage, batch, first, step, count, x HOOK_ARGUMENTS);
  for (int v = 0; v < vectors; ++v) {
    give(summaries + v, dst, stage, (batch * stage->parts + part) * inner + x + v * ELEMENTS,
         REST(v) HOOK_ARGUMENTS);
  }
}

#endif
#endif

kernel void reduce(global const input_t* restrict src, global output_t* restrict dst,
                   stage_t stage HOOK_PARAMETERS) {
#if SHARES
  local vector_t fields[(OPERATIONS & (1 << STD | 1 << SCATTER) ? 6 : 3) * MOST_ITEMS];
  summarise_together(src, dst, &stage, fields HOOK_ARGUMENTS);
#else
  summarise(get_global_id(0), src, dst, &stage HOOK_ARGUMENTS);
#endif
}
