// A separable filter over four axes in one trip through memory, shaped for GPUs.
//
// A work item owns one vector of X in TILE_Y x TILE_Z rows and marches along T, with the partial
// results of Y, Z and T in registers. X is combined last, through local memory. The GROUP items of
// a work group are pass.tile[X] columns in each of several tiles. If a row takes more than one
// group, the groups overlap by `halo` columns on either side, which only lend their values to the
// others.
//
// The kernel is bound as much by instructions as by memory, so the march has few selects: rows
// outside the array are read from inside it and then zeroed or left out.
#define FIRST_AXIS Y
#include <ndcl/engines/divisor.cl>
#include <ndcl/engines/separable.cl>

#define TILE_ROWS (TILE_Z * TILE_Y)
#define SPAN_Y (TILE_Y + SIZE_Y - 1)
#define SPAN_Z (TILE_Z + SIZE_Z - 1)

// A row of the exchange holds the items' first values, then their second values and so on, which
// avoids bank conflicts. Its last place stands for everything outside the array.
#define OUTSIDE_PLACE (ELEMENTS * GROUP)

#define LENGTH(axis) ((index_t)pass->length[axis])

// Takes the next digit off a tile's number, and returns where that tile starts on its axis.
INLINE index_t next_start(index_t* number, index_t length, int tile) {
  const index_t tiles = (length + tile - 1) / tile;
  const index_t start = *number % tiles * tile;
  *number /= tiles;
  return start;
}

// The window over a tile's rows that is centred on rows(centre), without those that are outside.
#define ACROSS(axis, rows, is_inside, centre, window)                            \
  do {                                                                           \
    window = FIRST(rows((centre) + BEFORE_##axis), WEIGHT(axis, BEFORE_##axis)); \
    UNROLL for (int k = 0; k < SIZE_##axis; ++k) {                               \
      if (k != BEFORE_##axis && is_inside((centre) + k)) {                       \
        window = NEXT(window, rows((centre) + k), WEIGHT(axis, k));              \
      }                                                                          \
    }                                                                            \
  } while (0)
#define ALWAYS(row) true

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void separable_gpu(
    global const input_t* restrict src, global output_t* restrict dst, pass_t own_pass, real cval,
    int halo HOOK_PARAMETERS) {
  const pass_t* const pass = &own_pass;
  const value_t outside = VALUE_OF_REAL(cval) / (real)HEADROOM;
  const index_t width = LENGTH(X);
  const index_t plane = width * LENGTH(Y);
  const index_t volume = plane * LENGTH(Z);

  const int item = get_local_id(0);
  const int columns = pass->tile[X];
  const int column = item % columns;
  const int tiles_in_group = GROUP / columns;

  index_t number = get_group_id(0);
  const index_t group_x =
      next_start(&number, width, (columns - 2 * halo) * ELEMENTS) - halo * ELEMENTS;
  number = number * tiles_in_group + min(item / columns, tiles_in_group - 1);
  const index_t x0 = group_x + column * ELEMENTS;
  const index_t own_y = next_start(&number, LENGTH(Y), TILE_Y);
  const index_t own_z = next_start(&number, LENGTH(Z), TILE_Z);
  const index_t t0 = next_start(&number, LENGTH(T), pass->tile[T]);
  const index_t batch_start = min(number, (index_t)pass->batch - 1) * LENGTH(T);

  // A tile that would cross the end of an axis moves back, and skips the rows that are another's.
  const index_t y0 = min(own_y, LENGTH(Y) - TILE_Y);
  const index_t z0 = min(own_z, LENGTH(Z) - TILE_Z);
  const int skip_y = own_y - y0;
  const int skip_z = own_z - z0;
  // Items with nothing to write still read real elements and reach every barrier.
  const bool writes = item < tiles_in_group * columns && number < pass->batch && column >= halo &&
                      column < columns - halo && x0 < width;
  const uint t_rows = writes ? min((index_t)pass->tile[T], LENGTH(T) - t0) : 0;

  index_t y_offset[SPAN_Y];
  index_t z_offset[SPAN_Z];
  bool y_inside[SPAN_Y];
  bool z_inside[SPAN_Z];
  const index_t x_offset = source_index(x0, width, WRAP);
  UNROLL for (int i = 0; i < SPAN_Y; ++i) {
    const bool is_own = i >= BEFORE_Y && i < BEFORE_Y + TILE_Y;
    const index_t y = is_own ? y0 - BEFORE_Y + i : SOURCE(Y, y0 - BEFORE_Y + i);
    y_inside[i] = is_own || y != OUTSIDE;
    y_offset[i] = (y_inside[i] ? y : y0) * width + x_offset;
  }
  UNROLL for (int i = 0; i < SPAN_Z; ++i) {
    const bool is_own = i >= BEFORE_Z && i < BEFORE_Z + TILE_Z;
    const index_t z = is_own ? z0 - BEFORE_Z + i : SOURCE(Z, z0 - BEFORE_Z + i);
    z_inside[i] = is_own || z != OUTSIDE;
    z_offset[i] = (z_inside[i] ? z : z0) * plane;
  }

  // Neighbouring columns take turns over the tile's rows, so that one prefetch each covers them
  // all.
  const int own_row = column % TILE_ROWS;
  const index_t prefetch_offset =
      (z0 + own_row / TILE_Y) * plane + (y0 + own_row % TILE_Y) * width + x_offset;

#if SIZE_X > 1
  local value_t exchange[STEPS * TILE_ROWS][OUTSIDE_PLACE + 1];
  for (int row = item; row < STEPS * TILE_ROWS; row += GROUP)
    exchange[row][OUTSIDE_PLACE] = outside;
  // Where the values before and after this item's own lie in a row of the exchange.
  int neighbour[SIZE_X - 1];
  UNROLL for (int k = 0; k < SIZE_X - 1; ++k) {
    index_t x = x0 + k - BEFORE_X + (k < BEFORE_X ? 0 : ELEMENTS);
    if (halo == 0 || pass->border[X] != WRAP) x = SOURCE(X, x);
    const bool is_outside = !writes || (x == OUTSIDE && pass->border[X] != WRAP);
    const uint along = x - group_x;
    neighbour[k] =
        is_outside ? OUTSIDE_PLACE : along % ELEMENTS * GROUP + item - column + along / ELEMENTS;
  }
#endif

#if AVERAGES
  divisor_t x_divisor[ELEMENTS];
  divisor_t y_divisor[TILE_Y];
  divisor_t z_divisor[TILE_Z];
  UNROLL for (int i = 0; i < ELEMENTS; ++i) {
    x_divisor[i] =
        times(divisor_of(COUNT(X, x_offset + i)), (divisor_t){(real)1 / HEADROOM, HEADROOM});
  }
  UNROLL for (int i = 0; i < TILE_Y; ++i) y_divisor[i] = divisor_of(COUNT(Y, y0 + i));
  UNROLL for (int i = 0; i < TILE_Z; ++i) z_divisor[i] = divisor_of(COUNT(Z, z0 + i));
#endif

  vector_t partial[SIZE_T][TILE_ROWS];
  UNROLL for (int k = 0; k < SIZE_T * TILE_ROWS; ++k) partial[k / TILE_ROWS][k % TILE_ROWS] = 0;

  const int steps = pass->tile[T] + SIZE_T - 1;
  for (int first_step = 0; first_step < steps; first_step += STEPS) {
    lanes_t results[STEPS][TILE_ROWS];
    UNROLL for (int step = 0; step < STEPS; ++step) {
      const index_t t_in = t0 - BEFORE_T + first_step + step;
      int border = pass->border[T];
      index_t length = LENGTH(T);
      RECOMPUTE_FROM(border);
      RECOMPUTE_FROM(length);
      const index_t t = source_index(t_in, length, border);
      const index_t start = (batch_start + (t == OUTSIDE ? t0 : t)) * volume;
      if (AHEAD > 0 && first_step + step + AHEAD * STEPS < steps &&
          t_in + AHEAD * STEPS < LENGTH(T)) {
        PREFETCH(src + ((batch_start + max(t_in + AHEAD * STEPS, (index_t)0)) * volume +
                        prefetch_offset));
      }

      vector_t along_y[SPAN_Z][TILE_Y];
      UNROLL for (int z = 0; z < SPAN_Z; ++z) {
        vector_t loaded[SPAN_Y];
        UNROLL for (int y = 0; y < SPAN_Y; ++y) {
          loaded[y] = load_vector(src, start + z_offset[z] + y_offset[y] HOOK_ARGUMENTS);
          if (SKIPS_ROWS && !y_inside[y]) loaded[y] = 0;
        }
#define LOADED(y) loaded[y]
        UNROLL for (int y = 0; y < TILE_Y; ++y) ACROSS(Y, LOADED, ALWAYS, y, along_y[z][y]);
      }
      UNROLL for (int row = 0; row < TILE_ROWS; ++row) {
#define ALONG_Y(z) along_y[z][row % TILE_Y]
#define Z_INSIDE(z) (!SKIPS_ROWS || z_inside[z])
#define PARTIAL(k) partial[k][row]
        vector_t along_z;
        ACROSS(Z, ALONG_Y, Z_INSIDE, row / TILE_Y, along_z);
        if (SIZE_T > 1 && t == OUTSIDE) along_z = repeat(outside);
        ADVANCE(T, PARTIAL, along_z, results[step][row].vector);
      }
    }

#if SIZE_X > 1
    // No branch may lead round these barriers, not even a uniform one: PoCL miscompiles that.
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL for (int row = 0; row < STEPS * TILE_ROWS; ++row) {
      UNROLL for (int i = 0; i < ELEMENTS; ++i) {
        exchange[row][i * GROUP + item] = results[row / TILE_ROWS][row % TILE_ROWS].value[i];
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#endif

    UNROLL for (int step = 0; step < STEPS; ++step) {
      const int t = first_step + step - (SIZE_T - 1);
      if ((uint)t >= t_rows) continue;
      const index_t start = (batch_start + t0 + t) * volume;
      UNROLL for (int row = 0; row < TILE_ROWS; ++row) {
        const int z = row / TILE_Y;
        const int y = row % TILE_Y;
        lanes_t result = results[step][row];
#if SIZE_X > 1
        value_t line[ELEMENTS + SIZE_X - 1];
        UNROLL for (int i = 0; i < ELEMENTS; ++i) line[BEFORE_X + i] = result.value[i];
        UNROLL for (int k = 0; k < SIZE_X - 1; ++k) {
          line[k < BEFORE_X ? k : k + ELEMENTS] = exchange[step * TILE_ROWS + row][neighbour[k]];
        }
        UNROLL for (int k = 0; k < SIZE_X; ++k) {
          lanes_t tap;
          UNROLL for (int i = 0; i < ELEMENTS; ++i) tap.value[i] = line[i + k];
          result.vector = k == 0 ? FIRST(tap.vector, WEIGHT(X, 0))
                                 : NEXT(result.vector, tap.vector, WEIGHT(X, k));
        }
#endif
#if AVERAGES
        const divisor_t row_divisor =
            times(y_divisor[y], times(z_divisor[z], divisor_of(COUNT(T, t0 + t))));
        UNROLL for (int i = 0; i < ELEMENTS; ++i) {
          result.value[i] = divide(result.value[i], times(x_divisor[i], row_divisor));
        }
#endif
        if (y >= skip_y && z >= skip_z) {
          store_vector(result.vector, dst, start + z_offset[BEFORE_Z + z] + y_offset[BEFORE_Y + y],
                       false HOOK_ARGUMENTS);
        }
      }
    }
  }
}
