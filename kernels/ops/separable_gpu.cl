// A separable filter over four axes in one trip through memory, shaped for GPUs.
//
// A work item owns one vector of X in TILE_Y x TILE_Z rows and marches along T, with the partial
// sums of Y, Z and T in registers. X is summed last, through local memory. The GROUP items of a work
// group are pass.tile[X] columns in each of several tiles. If a row takes more than one group, the
// groups overlap by HALO columns on either side, which only lend their sums to the others.
#include <ndcl/ops/separable.cl>

#define ROWS (STEPS * TILE_Z * TILE_Y)
#define SPAN_Y (TILE_Y + SIZE_Y - 1)
#define SPAN_Z (TILE_Z + SIZE_Z - 1)

// A row of the exchange holds the items' first values, then their second values and so on, which
// avoids bank conflicts. Its last place stands for everything outside the array.
#define OUTSIDE_PLACE (ELEMENTS * GROUP)

#define COUNT(axis, i) \
  window_count(min(i, pass.length[axis] - 1), pass.length[axis], pass.border[axis], BEFORE_##axis, SIZE_##axis)

// The next digit of a number whose digits have the given bases.
INLINE OFFSET next_digit(OFFSET* number, OFFSET base) {
  const OFFSET digit = *number % base;
  *number /= base;
  return digit;
}

INLINE OFFSET tiles_along(long length, int tile) {
  return ((OFFSET)length + tile - 1) / (OFFSET)tile;
}

// sum / count, rounded as division is, at a third of its cost.
INLINE value_t divide(value_t sum, real count) {
#if DIVIDE == 0
  return sum / count;
#else
  real inverse = native_recip((float)count);
  if (sizeof(real) == 8) {
    inverse = fma(fma(-count, inverse, (real)1), inverse, inverse);
  }
  const value_t rough = sum * inverse;
  const value_t exact = fma(fma(-rough, (value_t)count, sum), (value_t)inverse, rough);
  return exact == exact ? exact : rough;
#endif
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void separable_gpu(
    global const input_t* restrict src, global output_t* restrict dst, pass_t pass, real cval,
    int halo HOOK_PARAMETERS) {
  const value_t outside = VALUE_OF_REAL(cval);
  const long width = pass.length[X];
  const OFFSET plane = width * pass.length[Y];
  const long volume = plane * pass.length[Z];

  const int item = get_local_id(0);
  const int columns = pass.tile[X];
  const int column = item % columns;
  const int tiles_in_group = GROUP / columns;

  OFFSET number = get_group_id(0);
  const int own_width = (columns - 2 * halo) * ELEMENTS;
  const long group_x = (long)next_digit(&number, tiles_along(width, own_width)) * own_width - halo * ELEMENTS;
  number = number * tiles_in_group + min(item / columns, tiles_in_group - 1);
  const long x0 = group_x + column * ELEMENTS;
  const long y0 = (long)next_digit(&number, tiles_along(pass.length[Y], TILE_Y)) * TILE_Y;
  const long z0 = (long)next_digit(&number, tiles_along(pass.length[Z], TILE_Z)) * TILE_Z;
  const long t0 = (long)next_digit(&number, tiles_along(pass.length[T], pass.tile[T])) * pass.tile[T];
  const long batch_start = min((long)number, pass.batch - 1) * pass.length[T];

  // Items with nothing to write still read real elements and reach every barrier.
  const bool writes = item < tiles_in_group * columns && number < pass.batch && column >= halo &&
                      column < columns - halo && x0 < width;
  const int y_rows = writes ? min((long)TILE_Y, pass.length[Y] - y0) : 0;
  const int z_rows = min((long)TILE_Z, pass.length[Z] - z0);
  const uint t_rows = min((long)pass.tile[T], pass.length[T] - t0);

  OFFSET y_offset[SPAN_Y];
  OFFSET z_offset[SPAN_Z];
  bool y_inside[SPAN_Y];
  bool z_inside[SPAN_Z];
  const OFFSET x_offset = source_index(x0, width, WRAP);
  UNROLL for (int i = 0; i < SPAN_Y; ++i) {
    const long y = source_index(y0 - BEFORE_Y + i, pass.length[Y], pass.border[Y]);
    y_inside[i] = SIZE_Y == 1 || y != OUTSIDE;
    y_offset[i] = (y == OUTSIDE ? y0 : y) * width + x_offset;
  }
  UNROLL for (int i = 0; i < SPAN_Z; ++i) {
    const long z = source_index(z0 - BEFORE_Z + i, pass.length[Z], pass.border[Z]);
    z_inside[i] = SIZE_Z == 1 || z != OUTSIDE;
    z_offset[i] = (z == OUTSIDE ? z0 : z) * plane;
  }

#if SIZE_X > 1
  local value_t exchange[BUFFERS][ROWS][OUTSIDE_PLACE + 1];
  for (int i = item; i < BUFFERS * ROWS; i += GROUP) exchange[i / ROWS][i % ROWS][OUTSIDE_PLACE] = outside / HEADROOM;
  // Where the values before and after this item's own lie in the exchange.
  int neighbour[SIZE_X - 1];
  UNROLL for (int k = 0; k < SIZE_X - 1; ++k) {
    long x = x0 + k - BEFORE_X + (k < BEFORE_X ? 0 : ELEMENTS);
    if (halo == 0 || pass.border[X] != WRAP) x = source_index(x, width, pass.border[X]);
    const bool is_outside = !writes || (x == OUTSIDE && pass.border[X] != WRAP);
    const uint along = x - group_x;
    neighbour[k] = is_outside ? OUTSIDE_PLACE : along % ELEMENTS * GROUP + item - column + along / ELEMENTS;
  }
#endif

  real x_count[ELEMENTS];
  real y_count[TILE_Y];
  real z_count[TILE_Z];
  UNROLL for (int i = 0; i < ELEMENTS; ++i) x_count[i] = (real)COUNT(X, x0 + i) / HEADROOM;
  UNROLL for (int i = 0; i < TILE_Y; ++i) y_count[i] = COUNT(Y, y0 + i);
  UNROLL for (int i = 0; i < TILE_Z; ++i) z_count[i] = COUNT(Z, z0 + i);

  // partial[k] is the sum so far of the window that ends k + 1 steps from now.
  vector_t partial[SIZE_T][TILE_Z][TILE_Y];
  UNROLL for (int k = 0; k < SIZE_T * TILE_Z * TILE_Y; ++k) {
    partial[k / (TILE_Z * TILE_Y)][k / TILE_Y % TILE_Z][k % TILE_Y] = 0;
  }

  for (int first_step = 0, buffer = 0; first_step < pass.tile[T] + SIZE_T - 1;
       first_step += STEPS, buffer = BUFFERS - 1 - buffer) {
    lanes_t sums[STEPS][TILE_Z][TILE_Y];
    UNROLL for (int step = 0; step < STEPS; ++step) {
      const long t = source_index(t0 - BEFORE_T + first_step + step, pass.length[T], pass.border[T]);
      const bool t_inside = SIZE_T == 1 || t != OUTSIDE;
      const long start = (batch_start + (t == OUTSIDE ? t0 : t)) * volume;

      vector_t y_sums[SPAN_Z][TILE_Y];
      UNROLL for (int z = 0; z < SPAN_Z; ++z) {
        vector_t loaded[SPAN_Y];
        UNROLL for (int y = 0; y < SPAN_Y; ++y) {
#if LOAD == 0
          const vector_t any = load_vector(src, start + (z_offset[z] + y_offset[y]) HOOK_ARGUMENTS);
          loaded[y] = (t_inside && z_inside[z] && y_inside[y] ? any : repeat(outside)) * ((real)1 / HEADROOM);
#else
          vector_t any = repeat(outside);
          if (t_inside && z_inside[z] && y_inside[y]) any = load_vector(src, start + (z_offset[z] + y_offset[y]) HOOK_ARGUMENTS);
          loaded[y] = any * ((real)1 / HEADROOM);
#endif
        }
        UNROLL for (int y = 0; y < TILE_Y; ++y) {
          y_sums[z][y] = loaded[y];
          UNROLL for (int k = 1; k < SIZE_Y; ++k) y_sums[z][y] += loaded[y + k];
        }
      }
      UNROLL for (int z = 0; z < TILE_Z; ++z) {
        UNROLL for (int y = 0; y < TILE_Y; ++y) {
          vector_t sum = y_sums[z][y];
          UNROLL for (int k = 1; k < SIZE_Z; ++k) sum += y_sums[z + k][y];
          sums[step][z][y].vector = SIZE_T == 1 ? sum : partial[0][z][y] + sum;
          UNROLL for (int k = 0; k < SIZE_T - 1; ++k) {
            partial[k][z][y] = k == SIZE_T - 2 ? sum : partial[k + 1][z][y] + sum;
          }
        }
      }
    }

#if SIZE_X > 1
    if (BUFFERS == 1) barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL for (int row = 0; row < ROWS; ++row) {
      UNROLL for (int i = 0; i < ELEMENTS; ++i) {
        exchange[buffer][row][i * GROUP + item] = sums[row / (TILE_Z * TILE_Y)][row / TILE_Y % TILE_Z][row % TILE_Y].value[i];
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#endif

    UNROLL for (int step = 0; step < STEPS; ++step) {
      const int t = first_step + step - (SIZE_T - 1);
      if (t < 0) continue;
      const real t_count = COUNT(T, t0 + t);
      const long start = (batch_start + t0 + t) * volume + z0 * plane + y0 * width + x0;
      UNROLL for (int z = 0; z < TILE_Z; ++z) {
        UNROLL for (int y = 0; y < TILE_Y; ++y) {
          value_t line[ELEMENTS + SIZE_X - 1];
          UNROLL for (int i = 0; i < ELEMENTS; ++i) line[BEFORE_X + i] = sums[step][z][y].value[i];
#if SIZE_X > 1
          UNROLL for (int k = 0; k < SIZE_X - 1; ++k) {
            line[k < BEFORE_X ? k : k + ELEMENTS] = exchange[buffer][(step * TILE_Z + z) * TILE_Y + y][neighbour[k]];
          }
#endif
          lanes_t result;
          UNROLL for (int i = 0; i < ELEMENTS; ++i) {
            value_t sum = line[i];
            UNROLL for (int k = 1; k < SIZE_X; ++k) sum += line[i + k];
            result.value[i] = AVERAGES ? divide(sum, x_count[i] * (y_count[y] * (z_count[z] * t_count))) : sum;
          }
          if ((uint)t < t_rows && z < z_rows && y < y_rows) {
            store_vector(result.vector, dst, start + (z * plane + y * (OFFSET)width), STREAM HOOK_ARGUMENTS);
          }
        }
      }
    }
  }
}
