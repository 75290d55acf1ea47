// Gives the rows and the columns of planes other lengths, with the tables of list_taps.cl, shaped
// for CPUs. Macros: HAS_X, whether the rows change.
//
// A core combines old rows into ELEMENTS new ones. It then turns those, so that each has a vector
// lane, and all places along them cost the same whatever their taps and channels.
#include <ndcl/engines/rows.cl>

#include <ndcl/engines/border.cl>
#include <ndcl/engines/square.cl>

// See add_cpu_resampling.
typedef struct {
  long old_length, length, taps;
} resampled_axis_t;

// The array is step x X x between x Y x batch. A tile has `width` values of `height` rows.
typedef struct {
  resampled_axis_t x, y;
  long step, between, rows;
  int width, height, pitch;
} resampling_t;

// A tap of each of ELEMENTS neighbouring values.
typedef struct {
  int offsets[ELEMENTS];
  real weights[ELEMENTS];
} taps_t;

#define RUN 4
// Rows that are fetched early.
#define AHEAD 4

// Sets `count` values of the new row to those from `first` on.
OUTLINED void combine_rows(global value_t* restrict to, long count, long first, long row,
                           const resampling_t* shape, global const int* restrict sources,
                           global const real* restrict weights,
                           global const input_t* restrict src HOOK_PARAMETERS) {
  const long old_width = shape->step * shape->x.old_length, stride = old_width * shape->between;
  if (shape->y.taps == 0) return load_row(to, count, src, first + row * old_width HOOK_ARGUMENTS);
  if (shape->between > 1) first += next_digit(&row, shape->between) * old_width;
  const long taps = shape->y.taps, place = next_digit(&row, shape->y.length);
  first += row * shape->y.old_length * stride;
  sources += place * taps, weights += place * taps;
  // What has no weight must not bring its NaN along.
#define EACH_TAP ROLLED for (long tap = 0; tap < taps; ++tap) if (weights[tap] != 0)
  if (count < RUN * ELEMENTS) {
    ROLLED for (int x = 0; x < count; ++x) {
      value_t sum = 0;
      EACH_TAP sum +=
          load_value(src, first + sources[tap] * stride + x HOOK_ARGUMENTS) * weights[tap];
      to[x] = sum;
    }
    return;
  }
  ROLLED for (long next = 0; next < count; next += RUN * ELEMENTS) {
    const long x = min(next, count - RUN * ELEMENTS);
    vector_t sums[RUN];
    UNROLL for (int i = 0; i < RUN; ++i) sums[i] = 0;
    EACH_TAP {
      const long index = first + sources[tap] * stride + x;
      UNROLL for (int i = 0; i < RUN * ELEMENTS; i += 64 / sizeof(input_t))
          PREFETCH(src + index + AHEAD * stride + i);
      UNROLL for (int i = 0; i < RUN; ++i) sums[i] +=
          load_vector(src, index + i * ELEMENTS HOOK_ARGUMENTS) * weights[tap];
    }
    UNROLL for (int i = 0; i < RUN; ++i) write_values(sums[i], to + x + i * ELEMENTS);
  }
}

// Lists the taps of `count` values from `first` on, and gives the first and the last old place that
// they take. A tap without weight takes the vector before the first, which is zero.
OUTLINED int2 list_tile(global taps_t* list, long first, int count, const resampling_t* shape,
                        global const int* sources, global const real* weights) {
  const long step = shape->step, taps = shape->x.taps;
  int2 range = {INT_MAX, 0};
  ROLLED for (long tap = first / step * taps; tap < ((first + count - 1) / step + 1) * taps; ++tap)
      range = (int2)(min(range.x, sources[tap]), max(range.y, sources[tap]));
  ROLLED for (long i = 0, place = first / step, channel = first % step;
              i < count || i % ELEMENTS > 0; ++i) {
    ROLLED for (long tap = 0; tap < taps; ++tap) {
      global taps_t* const own = list + i / ELEMENTS * taps + tap;
      const real weight = own->weights[i % ELEMENTS] = i < count ? weights[place * taps + tap] : 0;
      own->offsets[i % ELEMENTS] =
          ELEMENTS * (weight == 0 ? -1 : (sources[place * taps + tap] - range.x) * step + channel);
    }
    if (++channel == step) channel = 0, ++place;
  }
  return range;
}

OUTLINED void turn_rows(global vector_t* restrict turned, global const value_t* restrict rows,
                        long pitch, int count) {
  ROLLED for (long x = 0; x < count; x += ELEMENTS) {
    vector_t square[ELEMENTS];
    UNROLL for (int i = 0; i < ELEMENTS; ++i) square[i] = read_values(rows + i * pitch + x);
    turn_square(square);
    UNROLL for (int i = 0; i < ELEMENTS; ++i) turned[x + i] = square[i];
  }
}

OUTLINED void combine_columns(global value_t* restrict rows, long pitch, int count,
                              global const value_t* restrict turned,
                              global const taps_t* restrict list, long taps) {
  ROLLED for (long x = 0; x < count; x += ELEMENTS) {
    vector_t square[ELEMENTS];
    UNROLL for (int i = 0; i < ELEMENTS; ++i) square[i] = 0;
    ROLLED for (long tap = 0; tap < taps; ++tap, ++list) {
      UNROLL for (int i = 0; i < ELEMENTS; ++i) square[i] +=
          *(global const vector_t*)(turned + list->offsets[i]) * list->weights[i];
    }
    turn_square(square);
    UNROLL for (int i = 0; i < ELEMENTS; ++i) write_values(square[i], rows + i * pitch + x);
  }
}

OUTLINED void resample_tile(long number, const resampling_t* shape, global const int* x_sources,
                            global const real* x_weights, global const int* y_sources,
                            global const real* y_weights, global value_t* memory,
                            global const input_t* src, global output_t* dst,
                            bool may_stream HOOK_PARAMETERS) {
  const long width = shape->step * shape->x.length, pitch = shape->pitch;
  const long x = next_digit(&number, (width + shape->width - 1) / shape->width) * shape->width;
  const int count = min((long)shape->width, width - x);
  const long end = min((number + 1) * shape->height, shape->rows);
  global value_t* const turned = memory + ELEMENTS * (pitch + 1);
  global taps_t* const list = (global taps_t*)(turned + ELEMENTS * pitch);
  long first = x, taken = count;
  if (HAS_X) {
    const int2 range = list_tile(list, x, count, shape, x_sources, x_weights);
    first = range.x * shape->step, taken = (range.y + 1 - range.x) * shape->step;
    write_values(0, turned - ELEMENTS);
  }
  const int together = HAS_X ? ELEMENTS : 1;
  ROLLED for (long row = number * shape->height; row < end; row += together) {
    const int rows = min((long)together, end - row);
    ROLLED for (int i = 0; i < rows; ++i) combine_rows(
        memory + i * pitch, taken, first, row + i, shape, y_sources, y_weights, src HOOK_ARGUMENTS);
    ROLLED for (int i = 0; i < rows && !may_stream; ++i)
        prefetch_row(dst + (row + i) * width + x, count * sizeof(output_t));
    if (HAS_X) {
      turn_rows((global vector_t*)turned, memory, pitch, taken);
      combine_columns(memory, pitch, count, turned, list, shape->x.taps);
    }
    ROLLED for (int i = 0; i < rows; ++i)
        flush(memory + i * pitch, count, dst, (row + i) * width + x, may_stream HOOK_ARGUMENTS);
  }
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void resample_cpu(
    global const input_t* src, global output_t* dst, resampling_t shape,
    global const int* x_sources, global const real* x_weights, global const int* y_sources,
    global const real* y_weights, global value_t* memory, ulong memory_length, global uint* tickets,
    uint tiles, int may_stream HOOK_PARAMETERS) {
  for (uint tile; (tile = next_ticket(tickets, tiles)) < tiles;) {
    resample_tile(tile, &shape, x_sources, x_weights, y_sources, y_weights,
                  memory + get_global_id(0) * memory_length, src, dst, may_stream HOOK_ARGUMENTS);
  }
}
