// From samples to grids, as the adjoint of interpolate.cl. A work group owns a tile and adds the
// samples that reach it in a fixed order, so nothing is atomic and every run gives the same bits.
//
// A tile with many samples is cut into pieces. Each fills a slot of its own, and `join_pieces` adds
// those.
#include <ndcl/fft/gridding.cl>

// Its samples are those in `members` from `first` up to `end`. A negative tile only fills the
// table, and a negative slot stands for the grid. A join has slots in place of samples.
typedef struct {
  long first, end;
  int tile, slot;
} piece_t;

typedef struct {
  int start[3];
} tile_t;

INLINE tile_t find_tile(const gridding_t* layout, int number) {
  return (tile_t){{number % layout->tiles[0] * TILE_X,
                   number / layout->tiles[0] % layout->tiles[1] * TILE_Y,
                   number / layout->tiles[0] / layout->tiles[1] * TILE_Z}};
}

// Where a window that reaches the tile starts, counted from the tile's start.
INLINE int start_in_tile(const gridding_t* layout, const tile_t* tile, int axis, int corner) {
  const int length = axis == 0 ? TILE_X : axis == 1 ? TILE_Y : TILE_Z;
  const int ahead =
      corner - tile->start[axis] + (corner < tile->start[axis] ? layout->grid[axis] : 0);
  return ahead < length ? ahead : ahead - layout->grid[axis];
}

INLINE void give_cell(cell_t value, global cell_t* grid, global cell_t* slots, int slot,
                      const gridding_t* layout, const tile_t* tile, int x, int y, int z) {
  if (slot >= 0) slots[((slot * (long)TILE_Z + z) * TILE_Y + y) * TILE_X + x] = value;
  x += tile->start[0], y += tile->start[1], z += tile->start[2];
  if (slot < 0 && x < layout->grid[0] && y < layout->grid[1] && z < layout->grid[2])
    grid[((long)z * layout->grid[1] + y) * layout->grid[0] + x] = value;
}

// What one volume's work needs.
typedef struct {
  global const pair_t* samples;
  int count;
  global const int* corners;
  global const REAL* offsets;
  global const int* order;
  global const int* members;
  global cell_t* grid;
  global cell_t* slots;
} work_t;

#if IS_CPU

// Rows have a margin for the windows that stick out, and the other axes are clipped.
#define ROW_CELLS (TILE_X + 2 * (WIDTH - 1))

OUTLINED void spread_piece(const gridding_t* layout, const work_t* work, piece_t piece) {
  const tile_t tile = find_tile(layout, piece.tile);
  cell_t sums[TILE_Z * TILE_Y * ROW_CELLS];
  ROLLED for (int i = 0; i < TILE_Z * TILE_Y * ROW_CELLS; ++i) sums[i] = 0;
  ROLLED for (long n = piece.first; n < piece.end; ++n) {
    const long own = work->members[n];
    const cell_t value =
        gather_cell(work->samples + work->order[own], layout->samples, work->count);
    weights_t weights[3] = {{1}, {1}, {1}};
    int start[3] = {0};
    UNROLL for (int axis = 0; axis < RANK; ++axis) {
      weights[axis] = weights_at(work->offsets[own * RANK + axis]);
      start[axis] = start_in_tile(layout, &tile, axis, work->corners[own * RANK + axis]);
    }
    ROLLED for (int z = max(start[2], 0); z < min(start[2] + WIDTH_ON(2), TILE_Z); ++z) {
      ROLLED for (int y = max(start[1], 0); y < min(start[1] + WIDTH_ON(1), TILE_Y); ++y) {
        cell_t* const row = sums + (z * TILE_Y + y) * ROW_CELLS + start[0] + WIDTH - 1;
        const cell_t share =
            value * (weights[2].each[z - start[2]] * weights[1].each[y - start[1]]);
        UNROLL for (int i = 0; i < WIDTH; ++i) row[i] += share * weights[0].each[i];
      }
    }
  }
  ROLLED for (int row = 0; row < TILE_Z * TILE_Y; ++row) {
    ROLLED for (int x = 0; x < TILE_X; ++x)
        give_cell(sums[row * ROW_CELLS + WIDTH - 1 + x], work->grid, work->slots, piece.slot,
                  layout, &tile, x, row % TILE_Y, row / TILE_Y);
  }
}

#else

// An item owns a column of the tile along z. The items prepare a sample each, with its weight for
// every place on the tile's axes, and then all add all of those.
#define GROUP (TILE_X * TILE_Y)
// With a sample for each item, too few groups would fit the local memory of most GPUs.
#define BATCH (HAS_SPARE_REGISTERS ? GROUP : (3 * GROUP + 3) / 4)
#define PLACES ((TILE_X + TILE_Y + TILE_Z) | 1)

INLINE void prepare_sample(const gridding_t* layout, const work_t* work, const tile_t* tile,
                           long own, local cell_t* value, local REAL* places) {
  *value = gather_cell(work->samples + work->order[own], layout->samples, work->count);
  UNROLL for (int axis = 0; axis < 3; ++axis) {
    const int length = axis == 0 ? TILE_X : axis == 1 ? TILE_Y : TILE_Z;
    UNROLL_FOR_REGISTERS for (int i = 0; i < length; ++i) places[i] = axis >= RANK;
    if (axis < RANK) {
      const weights_t weights = weights_at(work->offsets[own * RANK + axis]);
      const int start = start_in_tile(layout, tile, axis, work->corners[own * RANK + axis]);
      UNROLL for (int i = 0; i < WIDTH; ++i) {
        if (start + i >= 0 && start + i < length) places[start + i] = weights.each[i];
      }
    }
    places += length;
  }
}

INLINE void spread_piece(const gridding_t* layout, const work_t* work, piece_t piece,
                         local cell_t* values, local REAL* places) {
  const tile_t tile = find_tile(layout, max(piece.tile, 0));
  const int item = get_local_id(0), x = item % TILE_X, y = item / TILE_X;
  cell_t sums[TILE_Z];
  UNROLL for (int z = 0; z < TILE_Z; ++z) sums[z] = 0;
  ROLLED for (long first = piece.first; first < piece.end; first += BATCH) {
    const int count = min(piece.end - first, (long)BATCH);
    if (item < count)
      prepare_sample(layout, work, &tile, work->members[first + item], values + item,
                     places + item * PLACES);
    barrier(CLK_LOCAL_MEM_FENCE);
    SEVERAL_AT_ONCE for (int n = 0; n < count; ++n) {
      local const REAL* const own = places + n * PLACES;
      const REAL weight = own[x] * own[TILE_X + y];
      UNROLL for (int z = 0; z < TILE_Z; ++z) sums[z] +=
          values[n] * (RANK > 2 ? weight * own[TILE_X + TILE_Y + z] : weight);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  UNROLL for (int z = 0; z < TILE_Z; ++z) {
    if (piece.tile >= 0)
      give_cell(sums[z], work->grid, work->slots, piece.slot, layout, &tile, x, y, z);
  }
}

#endif

kernel void spread(global const pair_t* samples, global cell_t* grids, gridding_t layout,
                   int first_volume, global const int* corners, global const REAL* offsets,
                   global const int* order, global const int* members, global const piece_t* pieces,
                   global cell_t* slots) {
  const volume_t volume = find_volume(&layout, first_volume, get_group_id(1));
  const long before = volume.trajectory * layout.samples;
  const work_t work = {samples + volume.first * layout.samples,
                       volume.count,
                       corners + before * RANK,
                       offsets + before * RANK,
                       order + before,
                       members,
                       grids + volume.start,
                       slots + get_group_id(1) * layout.slots * TILE_CELLS};
  const piece_t piece = pieces[volume.trajectory * layout.pieces + get_group_id(0)];
#if IS_CPU
  if (piece.tile >= 0) spread_piece(&layout, &work, piece);
#else
  local cell_t values[BATCH];
  local REAL places[BATCH * PLACES];
  spread_piece(&layout, &work, piece, values, places);
#endif
}

kernel void join_pieces(global const cell_t* slots, global cell_t* grids, gridding_t layout,
                        int first_volume, global const piece_t* joins) {
  const volume_t volume = find_volume(&layout, first_volume, get_group_id(1));
  const piece_t join = joins[volume.trajectory * layout.joins + get_group_id(0)];
  if (join.tile < 0) return;
  const tile_t tile = find_tile(&layout, join.tile);
  slots += get_group_id(1) * layout.slots * TILE_CELLS;
  ROLLED for (int cell = get_local_id(0); cell < TILE_CELLS; cell += get_local_size(0)) {
    cell_t sum = 0;
    SEVERAL_AT_ONCE for (long slot = join.first; slot < join.end; ++slot) sum +=
        slots[slot * TILE_CELLS + cell];
    give_cell(sum, grids + volume.start, 0, -1, &layout, &tile, cell % TILE_X,
              cell / TILE_X % TILE_Y, cell / TILE_X / TILE_Y);
  }
}
