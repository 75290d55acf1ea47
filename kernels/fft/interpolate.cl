// From grids to samples; see gridding.cl. The samples are taken in an order that keeps neighbours
// together. For each, `corners` has the first cell of its window on every axis, `offsets` its place
// between cells, and `order` its own number.
#include <ndcl/fft/gridding.cl>

// A CPU's item takes whole cells for a run of samples. A GPU's takes a part of them for one, so
// that a warp reads whole lines of its cache.
#if IS_CPU || CHUNK == 1
typedef cell_t part_t;
#define PARTS 1
#else
typedef VECTOR_OF(REAL, 4) part_t;
#define PARTS (CHUNK / 2)
#endif

INLINE int wrapped(int cell, int length) {
  return cell < length ? cell : cell - length;
}

INLINE part_t window_sum(global const part_t* grid, const gridding_t* layout,
                         global const int* corner, global const REAL* offset) {
  const weights_t along_x = weights_at(offset[0]);
  weights_t along_y = {1}, along_z = {1};
  if (RANK > 1) along_y = weights_at(offset[1]);
  if (RANK > 2) along_z = weights_at(offset[2]);
  int columns[WIDTH];
  UNROLL for (int i = 0; i < WIDTH; ++i) columns[i] =
      wrapped(corner[0] + i, layout->grid[0]) * PARTS;

  part_t sum = 0;
  ROLLED for (int k = 0; k < WIDTH_ON(2); ++k) {
    const long z = RANK > 2 ? wrapped(corner[2] + k, layout->grid[2]) : 0;
    part_t plane = 0;
    UNROLL_FOR_REGISTERS for (int j = 0; j < WIDTH_ON(1); ++j) {
      const int y = RANK > 1 ? wrapped(corner[1] + j, layout->grid[1]) : 0;
      global const part_t* const cells = grid + (z * layout->grid[1] + y) * layout->grid[0] * PARTS;
      part_t row = cells[columns[0]] * along_x.each[0];
      UNROLL for (int i = 1; i < WIDTH; ++i) row += cells[columns[i]] * along_x.each[i];
      plane += row * along_y.each[j];
    }
    // Picking the weight by comparisons keeps a GPU's in its registers.
    REAL weight = IS_CPU ? along_z.each[k] : along_z.each[0];
    UNROLL for (int other = 1; other < WIDTH_ON(2) && !IS_CPU; ++other) weight =
        other == k ? along_z.each[other] : weight;
    sum += plane * weight;
  }
  return sum;
}

OUTLINED void interpolate_run(global const cell_t* grids, global pair_t* samples,
                              const gridding_t* layout, volume_t volume, global const int* corners,
                              global const REAL* offsets, global const int* order, long first,
                              long end, int part) {
  ROLLED for (long n = first; n < end; ++n) {
    const long own = volume.trajectory * layout->samples + n;
    const union {
      part_t all;
      pair_t each[CHUNK / PARTS];
    } sum = {window_sum((global const part_t*)(grids + volume.start) + part, layout,
                        corners + own * RANK, offsets + own * RANK)};
    UNROLL for (int i = 0; i < CHUNK / PARTS; ++i) {
      const int image = part * (CHUNK / PARTS) + i;
      if (image < volume.count)
        samples[(volume.first + image) * layout->samples + order[own]] = sum.each[i];
    }
    if (!IS_CPU) break;
  }
}

kernel void interpolate(global const cell_t* grids, global pair_t* samples, gridding_t layout,
                        int first_volume, global const int* corners, global const REAL* offsets,
                        global const int* order, int run) {
  const volume_t volume = find_volume(&layout, first_volume, get_global_id(1));
  const long first = get_global_id(0) / PARTS * run;
  if (volume.count == 0) return;
  interpolate_run(grids, samples, &layout, volume, corners, offsets, order, first,
                  min(first + run, (long)layout.samples), get_global_id(0) % PARTS);
}
