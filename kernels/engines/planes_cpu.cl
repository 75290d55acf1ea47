// Windows of any length along the rows and the columns of planes, shaped for CPUs.
//
// A core goes down a tile. It filters each row in the first-level cache and keeps it in a ring in
// the second, from which the columns are filtered a band of rows at a time. Whole numbers have
// running sums there, if HAS_RUNNING_SUMS says that those lose nothing.
#include <ndcl/engines/long_window.cl>
#include <ndcl/engines/rows.cl>

// See make_planes_pass. Lengths along a row are in values.
typedef struct {
  long length;
  int border, before, size, tile;
} plane_axis_t;

// Makes a row of the scratch from the taps `first` up to `end`, for `extra` more values than the
// tile has.
typedef struct {
  int first, end, extra;
} row_stage_t;

typedef struct {
  plane_axis_t x, y;
  // The values at each place of a row, and the planes whose rows lie between those of one plane.
  long step, between;
  int pitch, ring_pitch, ring_rows, band;
  int stage_count;
  row_stage_t stages[MOST_STAGES];
} planes_t;

// One core's memory, and the tables.
typedef struct {
  global value_t* rows;
  global value_t* ring;
  global value_t* finished;
  global value_t* x_divisors;
  global value_t* totals;
  constant int* tap_offsets;
  constant real* tap_weights;
  constant int* ring_offsets;
  constant real* y_weights;
  global long* sources;
} scratch_t;

typedef struct {
  global const value_t* column;
  constant int* offsets;
} line_t;

INLINE vector_t read_line(const line_t* line, int place) {
  return *(global const vector_t*)(line->column + line->offsets[place]);
}

#include <ndcl/engines/window_run.cl>

// What a tile's rows need of the array's: `inside` values from position `first` on, with `before`
// values before and `after` after them that lie outside.
typedef struct {
  long first;
  int before, inside, after;
} reach_t;

// Finds the positions that stand for those outside, too.
OUTLINED reach_t find_reach(const planes_t* planes, long x0, int columns, global long* sources) {
  const long step = planes->step, length = planes->x.length;
  const long first = x0 - planes->x.before * step;
  const long end = first + columns + (planes->x.size - 1) * step;
  const reach_t reach = {max(first, 0L), max(-first, 0L), min(end, length) - max(first, 0L),
                         max(end - length, 0L)};
  ROLLED for (int k = 0; k < reach.before + reach.after; ++k) {
    const long x = first + (k < reach.before ? k : k + reach.inside);
    const long place = (x < 0 ? x - step + 1 : x) / step;
    const long source = fold_index(place, length / step, planes->x.border);
    sources[k] = source == OUTSIDE ? OUTSIDE : x + (source - place) * step;
  }
  return reach;
}

OUTLINED void stage(global value_t* restrict row, global const input_t* restrict src, long start,
                    reach_t reach, global const long* restrict sources,
                    value_t outside HOOK_PARAMETERS) {
  load_row(row + reach.before, reach.inside, src, start + reach.first HOOK_ARGUMENTS);
  ROLLED for (int k = 0; k < reach.before + reach.after; ++k) {
    const long index = start + sources[k];
    row[k < reach.before ? k : k + reach.inside] =
        sources[k] == OUTSIDE ? outside : load_value(src, index HOOK_ARGUMENTS);
  }
}

// The row at `ahead` arrives in the cache meanwhile.
OUTLINED void combine(global value_t* to, int count, const scratch_t* scratch, row_stage_t stage,
                      global const input_t* ahead) {
  constant int* const offsets = scratch->tap_offsets;
  constant real* const weights = scratch->tap_weights;
  ROLLED for (long x = 0; x < count; x += RUN * ELEMENTS) {
    global const value_t* const from = scratch->rows + x;
    global vector_t* const results = (global vector_t*)(to + x);
    UNROLL for (int i = 0; i < RUN * ELEMENTS; i += 64 / sizeof(input_t)) PREFETCH(ahead + x + i);
    ROLLED for (int first = stage.first; first < stage.end; first += SEGMENT) {
      vector_t sums[RUN];
#define TAP(tap, i) read_values(from + offsets[tap] + (i)*ELEMENTS)
      UNROLL for (int i = 0; i < RUN; ++i) sums[i] = FIRST(TAP(first, i), weights[first]);
      // If this loop started at `first + 1`, LLVM 15 would not unroll the one within.
      ROLLED for (long k = 1; k < min(SEGMENT, stage.end - first); ++k) {
        const long tap = first + k;
        UNROLL for (int i = 0; i < RUN; ++i) sums[i] = NEXT(sums[i], TAP(tap, i), weights[tap]);
      }
      if (WEIGHTED && first > stage.first) {
        UNROLL for (int i = 0; i < RUN; ++i) sums[i] += results[i];
      }
      UNROLL for (int i = 0; i < RUN; ++i) results[i] = sums[i];
    }
  }
}

// Filters the columns for `rows` rows, whose first is at position y and starts at `oldest` in the
// ring.
OUTLINED void finish_band(const planes_t* planes, const scratch_t* scratch, int oldest, long y,
                          int rows, int columns) {
  const plane_axis_t axis = planes->y;
  const long pitch = planes->ring_pitch;
  real divisors[MOST_BAND];
  ROLLED for (int row = 0; row < rows && AVERAGES; ++row) {
    divisors[row] =
        DIVISOR(scratch->y_weights, y + row, axis.length, axis.border, axis.before, axis.size);
  }
  ROLLED for (long x = 0; x < columns; x += ELEMENTS) {
    const vector_t x_divisors = AVERAGES ? read_values(scratch->x_divisors + x) : (vector_t)1;
#define FINISH(row, result)                                  \
  *(global vector_t*)(scratch->finished + (row)*pitch + x) = \
      AVERAGES ? (result) / (x_divisors * divisors[row]) : (result)
    line_t line = {scratch->ring + x, scratch->ring_offsets + oldest};
    if (axis.size == 1) {
      FINISH(0, read_line(&line, 0));
      continue;
    }
    ROLLED for (int first = 0; first < rows; first += RUN, line.offsets += RUN) {
      vector_t results[RUN];
      run_windows(&line, axis.size, scratch->y_weights, results);
      UNROLL for (int i = 0; i < RUN; ++i) {
        if (first + i < rows) FINISH(first + i, results[i]);
      }
    }
  }
}

#if HAS_RUNNING_SUMS
// Adds the newest row to the columns' sums. With an `oldest`, that completes the windows at
// position y, and the oldest row then leaves them.
OUTLINED void slide(const planes_t* planes, const scratch_t* scratch, global const value_t* newest,
                    global const value_t* oldest, long y, int columns, real x_weight) {
  const plane_axis_t axis = planes->y;
  global mask_t* restrict const totals = (global mask_t*)scratch->totals;
  global vector_t* restrict const finished = (global vector_t*)scratch->finished;
  global const vector_t* restrict const x_divisors = (global const vector_t*)scratch->x_divisors;
  const real whole = 1 / x_weight,
             divisor = whole * window_count(y, axis.length, axis.border, axis.before, axis.size);
#define WHOLE(row) CONVERT(int, read_values(row + i * ELEMENTS) * whole)
  ROLLED for (long i = 0; i * ELEMENTS < columns && oldest == 0; ++i) totals[i] += WHOLE(newest);
  ROLLED for (long i = 0; i * ELEMENTS < columns && oldest != 0; ++i) {
    const mask_t total = totals[i] + WHOLE(newest);
    totals[i] = total - WHOLE(oldest);
    finished[i] = CONVERT(float, total) / (x_divisors[i] * divisor);
  }
}
#endif

OUTLINED void filter_tile(long number, const planes_t* planes, const scratch_t* scratch,
                          constant real* x_weights, global const input_t* src, global output_t* dst,
                          value_t outside, bool may_stream HOOK_PARAMETERS) {
  const plane_axis_t x = planes->x, y = planes->y;
  const long x0 = next_digit(&number, (x.length + x.tile - 1) / x.tile) * x.tile;
  const long y0 = next_digit(&number, (y.length + y.tile - 1) / y.tile) * y.tile;
  const int columns = min((long)x.tile, x.length - x0);
  const int rows = min((long)y.tile, y.length - y0);
  const long row_stride = x.length * planes->between;
  const long among = next_digit(&number, planes->between);
  const long plane = among * x.length + number * y.length * row_stride;

  const long step = planes->step;
  const long places = x.length / step;
  ROLLED for (long i = 0, place = x0 / step, channel = x0 % step; i < columns && AVERAGES; ++i) {
    scratch->x_divisors[i] = DIVISOR(x_weights, place, places, x.border, x.before, x.size);
    if (++channel < step) continue;
    channel = 0;
    ++place;
  }

  ROLLED for (int i = 0; i < columns && HAS_RUNNING_SUMS; i += ELEMENTS)
      write_values(0, scratch->totals + i);

  const reach_t reach = find_reach(planes, x0, columns, scratch->sources);
  int newest = 0, oldest = 0, written = 0;
  ROLLED for (int row = 0; row < rows + y.size - 1; ++row) {
    global value_t* const kept = scratch->ring + scratch->ring_offsets[newest];
    if (++newest == planes->ring_rows) newest = 0;
    const long source = source_index(y0 - y.before + row, y.length, y.border);
    const long start = plane + source * row_stride;
    if (source == OUTSIDE) {
      ROLLED for (int i = 0; i < columns; i += ELEMENTS) write_values(repeat(outside), kept + i);
    } else {
      if (x.size == 1) prefetch_row(src + start + 2 * row_stride + x0, columns * sizeof(input_t));
      stage(x.size == 1 ? kept : scratch->rows, src, start, reach, scratch->sources,
            outside HOOK_ARGUMENTS);
      ROLLED for (int n = 0; n < planes->stage_count; ++n) {
        combine(n + 1 == planes->stage_count ? kept : scratch->rows + (n + 1) * planes->pitch,
                columns + planes->stages[n].extra, scratch, planes->stages[n],
                src + start + row_stride + x0);
      }
    }

    const int ready = row + 2 - y.size - written;
#if HAS_RUNNING_SUMS
    slide(planes, scratch, kept, ready > 0 ? scratch->ring + scratch->ring_offsets[oldest] : 0,
          y0 + written, columns, x_weights[0]);
    if (ready < 1) continue;
#else
    if (ready < min(planes->band, rows - written)) continue;
    finish_band(planes, scratch, oldest, y0 + written, ready, columns);
#endif
    ROLLED for (int i = 0; i < ready; ++i, ++written) {
      const long index = plane + (y0 + written) * row_stride + x0;
      if (!may_stream) prefetch_row(dst + index + row_stride, columns * sizeof(output_t));
      flush(scratch->finished + i * planes->ring_pitch, columns, dst, index,
            may_stream HOOK_ARGUMENTS);
    }
    oldest = (oldest + ready) % planes->ring_rows;
  }
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void planes_cpu(
    global const input_t* src, global output_t* dst, planes_t planes, real cval,
    constant int* tap_offsets, constant real* tap_weights, constant int* ring_offsets,
    constant real* x_weights, constant real* y_weights, global value_t* memory, ulong memory_length,
    global uint* tickets, uint tiles, int may_stream HOOK_PARAMETERS) {
  scratch_t scratch = {memory + get_global_id(0) * memory_length,
                       0,
                       0,
                       0,
                       0,
                       tap_offsets,
                       tap_weights,
                       ring_offsets,
                       y_weights};
  scratch.ring = scratch.rows + planes.stage_count * planes.pitch;
  scratch.finished = scratch.ring + planes.ring_rows * planes.ring_pitch;
  scratch.x_divisors = scratch.finished + planes.band * planes.ring_pitch;
  scratch.totals = scratch.x_divisors + planes.ring_pitch;
  scratch.sources = (global long*)(scratch.totals + planes.ring_pitch);
  for (uint tile; (tile = next_ticket(tickets, tiles)) < tiles;) {
    filter_tile(tile, &planes, &scratch, x_weights, src, dst, VALUE_OF_REAL(cval),
                may_stream HOOK_ARGUMENTS);
  }
}
