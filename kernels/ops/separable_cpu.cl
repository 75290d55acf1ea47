// A separable filter over four axes in one trip through memory, shaped for CPUs.
//
// Each work item is a core that takes tiles until none is left. It goes through a tile plane by
// plane: a plane is staged with its borders in the first-level cache and swept in columns one
// vector wide, summing X from the staged rows and Y in registers. Z and T keep the planes and
// volumes that they still need in rings, which the tile is sized to fit in the second-level cache.
// A finished plane is gathered before it is written, so that rows of any length can bypass the
// cache.
#include <ndcl/ops/separable.cl>

// Values between staged rows, in whole vectors.
#define MARGIN ((SIZE_X + ELEMENTS - 2) / ELEMENTS * ELEMENTS)

#define SOURCE(axis, i) source_index(i, pass->length[axis], pass->border[axis])
#define COUNT(axis, i) \
  window_count(i, pass->length[axis], pass->border[axis], BEFORE_##axis, SIZE_##axis)

INLINE vector_t read_values(global const value_t* from) {
  return VLOAD(REAL, LANES, from);
}

INLINE void write_values(vector_t vector, global value_t* to) {
  VSTORE(REAL, LANES, vector, to);
}

typedef struct {
  long start[4];
  int length[4];
  long batch;
} tile_t;

INLINE bool take_tile(tile_t* tile, const pass_t* pass, global uint* tickets) {
  const uint ticket = atomic_inc(tickets);
  long rest = ticket;
  long count = pass->batch;
  UNROLL for (int axis = X; axis <= T; ++axis) {
    const long along = (pass->length[axis] + pass->tile[axis] - 1) / pass->tile[axis];
    tile->start[axis] = rest % along * pass->tile[axis];
    tile->length[axis] = min((long)pass->tile[axis], pass->length[axis] - tile->start[axis]);
    rest /= along;
    count *= along;
  }
  tile->batch = rest;
  // Every item draws one ticket too many. The last of those resets the counter for the next run.
  if (ticket == count + get_global_size(0) - 1) atomic_xchg(tickets, 0);
  return ticket < count;
}

// The index of the first element of a plane, or OUTSIDE. `z` and `t` count from the tile's start.
INLINE long plane_index(const pass_t* pass, const tile_t* tile, int z, int t) {
  const long source_z = SOURCE(Z, tile->start[Z] + z);
  const long source_t = SOURCE(T, tile->start[T] + t);
  if (source_z == OUTSIDE || source_t == OUTSIDE) return OUTSIDE;
  const long plane = (tile->batch * pass->length[T] + source_t) * pass->length[Z] + source_z;
  return plane * pass->length[Y] * pass->length[X];
}

// A row that does not end on a whole vector ends with one that overlaps the vector before.
INLINE int column_start(int x, int columns) {
  return min(x, max(columns - ELEMENTS, 0));
}

// The place of the kth of the SIZE_X - 1 values that a row's windows see before and after it.
INLINE int margin_place(int k, int columns) {
  return k - BEFORE_X + (k < BEFORE_X ? 0 : columns);
}

// Copies the tile's part of a plane, with all that its windows see around it.
static void stage(global value_t* row, int pitch, global const input_t* src, long plane,
                  const pass_t* pass, const tile_t* tile, value_t outside HOOK_PARAMETERS) {
  const int columns = tile->length[X];
  const long x0 = tile->start[X];
  long margin_source[SIZE_X];
  UNROLL for (int k = 0; k < SIZE_X - 1; ++k) {
    margin_source[k] = SOURCE(X, x0 + margin_place(k, columns));
  }

  for (int y = 0; y < tile->length[Y] + SIZE_Y - 1; ++y, row += pitch) {
    const long source_y = SOURCE(Y, tile->start[Y] - BEFORE_Y + y);
    if (plane == OUTSIDE || source_y == OUTSIDE) {
      ROLLED for (int x = 0; x < columns; x += ELEMENTS) write_values(repeat(outside), row + x);
      UNROLL for (int k = 0; k < SIZE_X - 1; ++k) row[margin_place(k, columns)] = outside;
      continue;
    }
    const long first = plane + source_y * pass->length[X];
    if (columns < ELEMENTS) {
      ROLLED for (int x = 0; x < columns; ++x) row[x] =
          to_value(src[first + x0 + x], first + x0 + x HOOK_ARGUMENTS);
    } else {
      ROLLED for (long x = 0; x < columns - ELEMENTS; x += ELEMENTS) {
        write_values(load_vector(src, first + x0 + x HOOK_ARGUMENTS), row + x);
      }
      write_values(load_vector(src, first + x0 + columns - ELEMENTS HOOK_ARGUMENTS),
                   row + columns - ELEMENTS);
    }
    UNROLL for (int k = 0; k < SIZE_X - 1; ++k) {
      const long index = first + margin_source[k];
      row[margin_place(k, columns)] =
          margin_source[k] == OUTSIDE ? outside : to_value(src[index], index HOOK_ARGUMENTS);
    }
  }
}

// Sums X at one place of a staged row, and returns the sum over Y of the window that ends there.
INLINE vector_t sum_plane(global const value_t* values, vector_t* partial) {
  const real scale = (real)1 / HEADROOM;
  vector_t sum = read_values(values - BEFORE_X) * scale;
  UNROLL for (int k = 1; k < SIZE_X; ++k) sum += read_values(values - BEFORE_X + k) * scale;
  const vector_t finished = SIZE_Y == 1 ? sum : partial[0] + sum;
  UNROLL for (int k = 0; k < SIZE_Y - 1; ++k) partial[k] =
      k == SIZE_Y - 2 ? sum : partial[k + 1] + sum;
  return finished;
}

// Points `ring` at the last size - 1 inputs of an axis's filter, oldest first.
INLINE void turn(global vector_t** ring, int size, global vector_t* first, int step, int length) {
  UNROLL for (int k = 0; k < size - 1; ++k) ring[k] =
      first + (uint)(step + k) % (size - 1) * length;
}

// Sums the window that ends in `newest`, which then replaces the oldest input.
INLINE vector_t slide(global vector_t* const* ring, int size, long at, vector_t newest) {
  if (size == 1) return newest;
  vector_t sum = ring[0][at];
  UNROLL for (int k = 1; k < size - 1; ++k) sum += ring[k][at];
  ring[0][at] = newest;
  return sum + newest;
}

// Writes consecutive values, in aligned vectors so that they can bypass the cache.
static void flush(global const value_t* values, int count, global output_t* dst, long index,
                  bool may_stream HOOK_PARAMETERS) {
  int i = 0;
  ROLLED while (i < count) {
    if (i + ELEMENTS > count || !can_stream(dst + index + i)) {
      dst[index + i] = to_output(values[i], index + i HOOK_ARGUMENTS);
      ++i;
      continue;
    }
    ROLLED for (; i + ELEMENTS <= count; i += ELEMENTS) {
      store_vector(read_values(values + i), dst, index + i, may_stream HOOK_ARGUMENTS);
    }
  }
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void separable_cpu(
    global const input_t* restrict src, global output_t* restrict dst, pass_t own_pass, real cval,
    global vector_t* restrict scratch, uint scratch_length, global uint* tickets,
    int may_stream HOOK_PARAMETERS) {
  const pass_t* const pass = &own_pass;
  const long width = pass->length[X];
  const int pitch = pass->tile[X] + MARGIN;
  const int plane_length = pass->tile[X] / ELEMENTS * pass->tile[Y];
  const int volume_length = plane_length * pass->tile[Z];

  global vector_t* const planes = scratch + get_global_id(0) * scratch_length;
  global vector_t* const volumes = planes + (SIZE_Z - 1) * plane_length;
  global value_t* const x_counts = (global value_t*)(volumes + (SIZE_T - 1) * volume_length);
  global value_t* const staged = x_counts + pass->tile[X] + MARGIN;
  global value_t* const finished = staged + (pass->tile[Y] + SIZE_Y - 1) * pitch;
  global real* const y_counts = (global real*)(finished + pass->tile[Y] * pass->tile[X]);

  for (tile_t tile; take_tile(&tile, pass, tickets);) {
    const int columns = tile.length[X];
    const int rows = tile.length[Y];
    const long corner = tile.start[Y] * width + tile.start[X];
    ROLLED for (int x = 0; x < pass->tile[X]; ++x) {
      x_counts[x] = (real)COUNT(X, min(tile.start[X] + x, width - 1)) / HEADROOM;
    }
    ROLLED for (int y = 0; y < rows; ++y) y_counts[y] = COUNT(Y, tile.start[Y] + y);

    // z and t are those of the output that a plane completes; they start below 0.
    for (int t = 1 - SIZE_T; t < tile.length[T]; ++t) {
      for (int z = 1 - SIZE_Z; z < tile.length[Z]; ++z) {
        const int source_z = z + SIZE_Z - 1 - BEFORE_Z;
        const int source_t = t + SIZE_T - 1 - BEFORE_T;
        stage(staged, pitch, src, plane_index(pass, &tile, source_z, source_t), pass, &tile,
              VALUE_OF_REAL(cval) HOOK_ARGUMENTS);

        // The next plane arrives line by line while this one is summed.
        const bool is_last = z + 1 == tile.length[Z];
        const long next =
            plane_index(pass, &tile, is_last ? -BEFORE_Z : source_z + 1, source_t + is_last);
        global const input_t* ahead = src + max(next, 0L) + corner - BEFORE_Y * width;
        const long ahead_step = columns == width ? ELEMENTS : width;

        global vector_t* z_ring[SIZE_Z];
        global vector_t* t_ring[SIZE_T];
        turn(z_ring, SIZE_Z, planes, z + SIZE_Z - 1, plane_length);
        turn(t_ring, SIZE_T, volumes + max(z, 0) * plane_length, t + SIZE_T - 1, volume_length);
        const long out_plane = plane_index(pass, &tile, max(z, 0), max(t, 0)) + corner;
        const real plane_count =
            COUNT(Z, tile.start[Z] + max(z, 0)) * COUNT(T, tile.start[T] + max(t, 0));

        long at = 0;
        for (int column = 0; column < columns; column += ELEMENTS) {
          const int x = column_start(column, columns);
          const vector_t counts = read_values(x_counts + x) * plane_count;
          global const value_t* values = staged + x;
          global const input_t* fetch =
              ahead + (columns == width ? column * (rows + SIZE_Y - 1) : column);
          vector_t partial[SIZE_Y];
          UNROLL for (int k = 0; k < SIZE_Y; ++k) partial[k] = 0;
          UNROLL for (int y = 1; y < SIZE_Y; ++y, values += pitch, fetch += ahead_step) {
            PREFETCH(fetch);
            sum_plane(values, partial);
          }
          global value_t* out = finished + x;
          ROLLED for (int y = 0; y < rows;
                      ++y, ++at, values += pitch, fetch += ahead_step, out += columns) {
            PREFETCH(fetch);
            vector_t sum = slide(z_ring, SIZE_Z, at, sum_plane(values, partial));
            if (z < 0) continue;
            sum = slide(t_ring, SIZE_T, at, sum);
            if (t < 0) continue;
            if (AVERAGES) sum /= counts * y_counts[y];
            write_values(sum, out);
          }
        }
        if (z < 0 || t < 0) continue;
        const int runs = columns == width ? 1 : rows;
        for (int run = 0; run < runs; ++run) {
          flush(finished + run * columns, columns * rows / runs, dst, out_plane + run * width,
                may_stream HOOK_ARGUMENTS);
        }
      }
    }
  }
}
