// A long window on the middle axis of inner x length x outer, shaped for GPUs.
//
// A work group stages a piece of LINES lines in local memory, with all that its windows see around
// it. There a vector holds neighbouring lines at one place, whichever way they lie in memory, and
// an item takes RUN places of a vector at a time. The results go back through the same memory.
//
// Macros: COLUMNS, the vectors at one place; GROUP; IS_ALONG, for inner = 1; and IS_ALIGNED, if
// memory can be moved in vectors.
#include <ndcl/core/parts.cl>
#include <ndcl/engines/divisor.cl>
#include <ndcl/engines/long_window.cl>

#define LINES (COLUMNS * ELEMENTS)
#define PACK (IS_ALIGNED ? ELEMENTS : 1)
// Loads that an item has under way at once.
#if HAS_SPARE_REGISTERS
#define BATCH (IS_ALIGNED ? 20 : 40)
#elif HAS_MANY_REGISTERS
#define BATCH 8
#else
#define BATCH 4
#endif

// Items that are neighbours take packs that are neighbours in memory.
#if IS_ALONG
#define SHARERS (IS_ALIGNED ? MAXIMUM(GROUP / LINES, MINIMUM(GROUP, 8)) : MINIMUM(GROUP, 32))
#define FIRST_LINE (item / SHARERS)
#define LINE_STEP (GROUP / SHARERS)
#define FIRST_PLACE (item % SHARERS * PACK)
#define PLACE_STEP (SHARERS * PACK)
#else
#define SHARERS MINIMUM(GROUP, LINES / PACK)
#define FIRST_LINE (item % SHARERS * PACK)
#define LINE_STEP (SHARERS * PACK)
#define FIRST_PLACE (item / SHARERS)
#define PLACE_STEP (GROUP / SHARERS)
#endif

// The lines among which an item shares those loads.
#define TOGETHER (IS_ALONG ? MINIMUM(MAXIMUM(LINES / LINE_STEP, 1), 4) : 1)

// See make_lines_pass.
typedef struct {
  long inner, length, count;
  int border, before, size;
  // A piece has `lead` places before it in the tile, and `span` in all.
  int piece, lead, span;
} lines_t;

// A slot left out after each pack of a line spreads the packs over the banks.
INLINE uint slot_of(uint place) {
  return place * COLUMNS + (IS_ALONG ? place / ELEMENTS : 0);
}

typedef struct {
  local const vector_t* column;
  int first;
} line_t;

INLINE vector_t read_line(const line_t* line, int place) {
  return line->column[slot_of(line->first + place)];
}

#include <ndcl/engines/window_run.cl>

// The ith value of the pack that starts at a place of a line.
#define IN_TILE(place, line, i) \
  ((local value_t*)tile)[slot_of(place) * ELEMENTS + (line) + (i) * (IS_ALONG ? LINES : 1)]

INLINE index_t start_of(index_t line, const lines_t* lines) {
  const index_t inner = lines->inner;
  const index_t length = lines->length;
  return IS_ALONG ? line * length : line + line / inner * inner * (length - 1);
}

INLINE lanes_t load_pack(global const input_t* src, index_t index HOOK_PARAMETERS) {
  lanes_t pack = {0};
  if (IS_ALIGNED) pack.vector = load_vector(src, index HOOK_ARGUMENTS);
  if (!IS_ALIGNED) pack.value[0] = load_value(src, index HOOK_ARGUMENTS);
  return pack;
}

INLINE void put_pack(local vector_t* tile, int place, int line, lanes_t pack) {
  if (IS_ALIGNED && !IS_ALONG) {
    tile[slot_of(place) + line / ELEMENTS] = pack.vector;
    return;
  }
  UNROLL for (int i = 0; i < PACK; ++i) IN_TILE(place, line, i) = pack.value[i];
}

// Copies the places that lie inside the array. `first` is the position of the tile's place 0.
INLINE void stage_inside(local vector_t* tile, global const input_t* src, const lines_t* lines,
                         index_t start, int line, int own_lines, index_t first HOOK_PARAMETERS) {
  const int item = get_local_id(0);
  const index_t step = IS_ALONG ? 1 : lines->inner;
  const int end = min((index_t)lines->span, (index_t)lines->length - first);
  ROLLED for (int place = max(-first, (index_t)0) + FIRST_PLACE; place < end;
              place += BATCH / TOGETHER * PLACE_STEP) {
#define PLACE(k) (place + (k) / TOGETHER * PLACE_STEP)
#define LATER_LINES(k) ((k) % TOGETHER * LINE_STEP)
    lanes_t packs[BATCH];
    UNROLL for (int k = 0; k < BATCH; ++k) {
      const index_t later =
          line + LATER_LINES(k) < own_lines ? LATER_LINES(k) * (index_t)lines->length : 0;
      packs[k] = load_pack(
          src, start + later +
                   (first + min(PLACE(k), end - (IS_ALONG ? PACK : 1))) * step HOOK_ARGUMENTS);
    }
    UNROLL for (int k = 0; k < BATCH; ++k) {
      if (PLACE(k) < end) put_pack(tile, PLACE(k), line + LATER_LINES(k), packs[k]);
    }
  }
}

// Fills the others, from the tile if it has their source.
INLINE void stage_borders(local vector_t* tile, global const input_t* src, const lines_t* lines,
                          index_t first_line, index_t first, value_t outside HOOK_PARAMETERS) {
  const int before = max(-first, (index_t)0);
  const int inside = min((index_t)lines->span, (index_t)lines->length - first) - before;
  ROLLED for (int n = get_local_id(0); n < (lines->span - inside) * COLUMNS; n += GROUP) {
    const int column = n % COLUMNS;
    const int place = n / COLUMNS + (n / COLUMNS < before ? 0 : inside);
    const index_t source = fold_index(first + place, lines->length, lines->border);
    lanes_t values = {repeat(outside)};
    if (source != OUTSIDE && source >= first && source < first + lines->span) {
      values.vector = tile[slot_of(source - first) + column];
    } else if (source != OUTSIDE) {
      UNROLL for (int i = 0; i < ELEMENTS; ++i) {
        const index_t line = min(first_line + column * ELEMENTS + i, (index_t)lines->count - 1);
        const index_t index = start_of(line, lines) + source * (index_t)lines->inner;
        values.value[i] = load_value(src, index HOOK_ARGUMENTS);
      }
    }
    tile[slot_of(place) + column] = values.vector;
  }
}

INLINE void unstage(local vector_t* tile, global output_t* dst, const lines_t* lines, index_t start,
                    int line, int places HOOK_PARAMETERS) {
  const int item = get_local_id(0);
  SEVERAL_AT_ONCE for (int place = FIRST_PLACE; place < places; place += PLACE_STEP) {
    const index_t index = start + place * (IS_ALONG ? 1 : (index_t)lines->inner);
    lanes_t pack;
    if (IS_ALIGNED && !IS_ALONG) {
      pack.vector = tile[slot_of(place) + line / ELEMENTS];
    } else {
      UNROLL for (int i = 0; i < PACK; ++i) pack.value[i] = IN_TILE(place, line, i);
    }
    if (IS_ALIGNED) store_vector(pack.vector, dst, index, false HOOK_ARGUMENTS);
    if (!IS_ALIGNED) store_value(pack.value[0], dst, index HOOK_ARGUMENTS);
  }
}

#if AVERAGES
INLINE vector_t average(vector_t sums, const lines_t* lines, constant real* weights, index_t at) {
  const index_t length = lines->length;
  const divisor_t divisor = divisor_of(
      DIVISOR(weights, min(at, length - 1), length, lines->border, lines->before, lines->size));
  lanes_t lanes = {sums};
  UNROLL for (int i = 0; i < ELEMENTS; ++i) lanes.value[i] = divide(lanes.value[i], divisor);
  return lanes.vector;
}
#else
#define average(sums, lines, weights, at) (sums)
#endif

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void lines_gpu(
    global const input_t* restrict src, global output_t* restrict dst, lines_t lines, real cval,
    constant real* weights, local vector_t* tile HOOK_PARAMETERS) {
  const int item = get_local_id(0);
  const index_t pieces = ((index_t)lines.length + lines.piece - 1) / lines.piece;
  const index_t first_line = (index_t)group_number() / pieces * LINES;
  const index_t origin = (index_t)group_number() % pieces * lines.piece;
  const int places = min((index_t)lines.piece, (index_t)lines.length - origin);
  const int own_lines = min((index_t)LINES, (index_t)lines.count - first_line);

  ROLLED for (int line = FIRST_LINE; line < own_lines; line += TOGETHER * LINE_STEP) {
    stage_inside(tile, src, &lines, start_of(first_line + line, &lines), line, own_lines,
                 origin - lines.lead HOOK_ARGUMENTS);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  stage_borders(tile, src, &lines, first_line, origin - lines.lead,
                VALUE_OF_REAL(cval) HOOK_ARGUMENTS);
  barrier(CLK_LOCAL_MEM_FENCE);

  // A round overwrites only places that later rounds do not read.
  local vector_t* const column = tile + item % COLUMNS;
  int round = 0;
  ROLLED do {
    const int first = round + item / COLUMNS * RUN;
    const line_t line = {column, first + lines.lead - lines.before};
    vector_t results[RUN];
    if (first < places) run_windows(&line, lines.size, weights, results);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (first < places) {
      UNROLL for (int i = 0; i < RUN; ++i) column[slot_of(first + i)] =
          average(results[i], &lines, weights, origin + first + i);
    }
    round += GROUP / COLUMNS * RUN;
  }
  while (round < places)
    ;
  barrier(CLK_LOCAL_MEM_FENCE);

  ROLLED for (int line = FIRST_LINE; line < own_lines; line += LINE_STEP) {
    unstage(tile, dst, &lines, start_of(first_line + line, &lines) + origin * (index_t)lines.inner,
            line, places HOOK_ARGUMENTS);
  }
}
