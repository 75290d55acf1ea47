// A separable filter over four axes in one trip through memory, shaped for CPUs.
//
// Each work item is a core that takes tiles until none is left. It streams a tile's rows through
// the filters of X, Y, Z and T in turn; each of the last three keeps the rows, planes or volumes
// that it still needs in a ring, which the tile is sized to fit in the core's cache.
#include <ndcl/ops/separable.cl>

// Values on either side of a staged row, in whole vectors.
#define MARGIN ((SIZE_X + ELEMENTS - 1) / ELEMENTS * ELEMENTS)

typedef struct __attribute__((packed)) {
  vector_t vector;
} unaligned_t;

#define AT(values) (((global unaligned_t*)(values))->vector)

// The last SIZE - 1 inputs of one axis's filter, oldest first. A ring of none is never touched.
#define RING(name, SIZE, first, step, slot_length)                                    \
  global vector_t* name[SIZE];                                                        \
  UNROLL for (int k = 0; k < SIZE - 1; ++k) {                                         \
    name[k] = (first) + (uint)((step) + k) % (SIZE > 1 ? SIZE - 1 : 1) * (slot_length); \
  }

// Sums the window that ends in `newest`, which then replaces the oldest input.
INLINE vector_t slide(global vector_t* const* ring, int size, int at, vector_t newest) {
  if (size == 1) return newest;
  vector_t sum = ring[0][at];
  UNROLL for (int k = 1; k < size - 1; ++k) sum += ring[k][at];
  ring[0][at] = newest;
  return sum + newest;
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

// The index of the first element of a plane, or OUTSIDE.
INLINE long plane_index(const pass_t* pass, long z, long t, long batch) {
  z = source_index(z, pass->length[Z], pass->border[Z]);
  t = source_index(t, pass->length[T], pass->border[T]);
  if (z == OUTSIDE || t == OUTSIDE) return OUTSIDE;
  return ((batch * pass->length[T] + t) * pass->length[Z] + z) * pass->length[Y] * pass->length[X];
}

#define COUNT(axis, i) \
  window_count(i, pass.length[axis], pass.border[axis], BEFORE_##axis, SIZE_##axis)

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void separable_cpu(
    global const input_t* restrict src, global output_t* restrict dst, pass_t pass, real cval,
    global vector_t* restrict scratch, uint scratch_length, global uint* tickets,
    int may_stream HOOK_PARAMETERS) {
  const value_t outside = VALUE_OF_REAL(cval);
  const long width = pass.length[X];
  const int row_length = (pass.tile[X] + ELEMENTS - 1) / ELEMENTS;
  const int plane_length = row_length * pass.tile[Y];
  const int volume_length = plane_length * pass.tile[Z];
  const int staged_length = row_length * ELEMENTS + 2 * MARGIN;

  global vector_t* const x_counts = scratch + get_global_id(0) * scratch_length;
  global vector_t* const rows = x_counts + row_length;
  global vector_t* const planes = rows + (SIZE_Y - 1) * row_length;
  global vector_t* const volumes = planes + (SIZE_Z - 1) * plane_length;
  global value_t* const staging = (global value_t*)(volumes + (SIZE_T - 1) * volume_length) + MARGIN;

  for (tile_t tile; take_tile(&tile, &pass, tickets);) {
    const long x0 = tile.start[X];
    const int columns = tile.length[X];
    const int vectors = (columns + ELEMENTS - 1) / ELEMENTS;
    // A row that does not end on a whole vector ends with one that overlaps the vector before.
    const int last_column = max(columns - ELEMENTS, 0);
    const bool streams = may_stream && width % ELEMENTS == 0 && can_stream(dst + x0);

    for (int v = 0; v < vectors; ++v) {
      lanes_t counts;
      for (int i = 0; i < ELEMENTS; ++i) {
        counts.value[i] = COUNT(X, min(x0 + min(v * ELEMENTS, last_column) + i, width - 1));
      }
      x_counts[v] = counts.vector / HEADROOM;
    }
    long margin_source[SIZE_X];
    UNROLL for (int k = 0; k < SIZE_X - 1; ++k) {
      margin_source[k] = source_index(x0 + k - BEFORE_X + (k < BEFORE_X ? 0 : columns), width, pass.border[X]);
    }

    const int y_steps = tile.length[Y] + SIZE_Y - 1;
    const int z_steps = tile.length[Z] + SIZE_Z - 1;
    for (int t_step = 0; t_step < tile.length[T] + SIZE_T - 1; ++t_step) {
      RING(t_ring, SIZE_T, volumes, t_step, volume_length)
      const long t_in = tile.start[T] - BEFORE_T + t_step;
      const int t = t_step - (SIZE_T - 1);

      for (int z_step = 0; z_step < z_steps; ++z_step) {
        RING(z_ring, SIZE_Z, planes, z_step, plane_length)
        const int z = z_step - (SIZE_Z - 1);
        const long z_first = tile.start[Z] - BEFORE_Z;
        const long plane = plane_index(&pass, z_first + z_step, t_in, tile.batch);
        const bool wraps = z_step + 1 == z_steps;
        const long next_plane = plane_index(&pass, wraps ? z_first : z_first + z_step + 1, t_in + wraps, tile.batch);
        const long ahead = plane == OUTSIDE || next_plane == OUTSIDE ? 0 : next_plane - plane;
        const long out_plane = plane_index(&pass, tile.start[Z] + max(z, 0), tile.start[T] + max(t, 0), tile.batch);
        const real plane_count = COUNT(Z, tile.start[Z] + max(z, 0)) * COUNT(T, tile.start[T] + max(t, 0));

        for (int y_step = -1; y_step < y_steps; ++y_step) {
          // The next row is staged before this one is filtered, as unaligned loads would stall on
          // stores that have only just been issued.
          if (y_step + 1 < y_steps) {
            global value_t* const row = staging + (y_step + 1 & 1) * staged_length;
            const long y_in = source_index(tile.start[Y] - BEFORE_Y + y_step + 1, pass.length[Y], pass.border[Y]);
            if (plane == OUTSIDE || y_in == OUTSIDE) {
              for (int x = -MARGIN; x < columns + MARGIN; x += ELEMENTS) AT(row + x) = repeat(outside) / HEADROOM;
            } else {
              const long first = plane + y_in * width;
              if (columns < ELEMENTS) {
                for (int x = 0; x < columns; ++x) {
                  row[x] = to_value(src[first + x0 + x], first + x0 + x HOOK_ARGUMENTS) / HEADROOM;
                }
              } else {
                for (int v = 0; v < vectors; ++v) {
                  const int x = min(v * ELEMENTS, last_column);
                  PREFETCH(src + first + x0 + v * ELEMENTS + ahead);
                  AT(row + x) = load_vector(src, first + x0 + x HOOK_ARGUMENTS) / HEADROOM;
                }
              }
              UNROLL for (int k = 0; k < SIZE_X - 1; ++k) {
                const long index = first + margin_source[k];
                row[k - BEFORE_X + (k < BEFORE_X ? 0 : columns)] =
                    (margin_source[k] == OUTSIDE ? outside : to_value(src[index], index HOOK_ARGUMENTS)) / HEADROOM;
              }
            }
          }
          if (y_step < 0) continue;

          RING(y_ring, SIZE_Y, rows, y_step, row_length)
          global const value_t* const row = staging + (y_step & 1) * staged_length - BEFORE_X;
          const int y = y_step - (SIZE_Y - 1);
          const long out_row = out_plane + (tile.start[Y] + y) * width + x0;
          const real row_count = plane_count * COUNT(Y, tile.start[Y] + max(y, 0));
          for (int v = 0; v < vectors; ++v) {
            const int x = min(v * ELEMENTS, last_column);
            vector_t sum = AT(row + x);
            UNROLL for (int k = 1; k < SIZE_X; ++k) sum += AT(row + x + k);
            sum = slide(y_ring, SIZE_Y, v, sum);
            if (y < 0) continue;
            sum = slide(z_ring, SIZE_Z, y * row_length + v, sum);
            if (z < 0) continue;
            sum = slide(t_ring, SIZE_T, z * plane_length + y * row_length + v, sum);
            if (t < 0) continue;
            if (AVERAGES) sum /= x_counts[v] * row_count;
            if (columns < ELEMENTS) {
              store_part(sum, dst, out_row, columns HOOK_ARGUMENTS);
            } else {
              store_vector(sum, dst, out_row + x, streams HOOK_ARGUMENTS);
            }
          }
        }
      }
    }
  }
}
