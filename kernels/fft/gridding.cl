// What the kernels of the non-uniform transform share. A cell of the grid holds CHUNK complex
// values, of as many images that have one trajectory. A volume is the grid of one such chunk.
//
// Macros: REAL; RANK; WIDTH, the cells that a sample's window covers on each axis; DEGREE and
// COEFFICIENTS, of the polynomials that give its weights, in rows of POLYNOMIALS; CELL_LANES, twice
// CHUNK; and TILE_X, TILE_Y and TILE_Z, the cells that are spread together.
#pragma once
#include <ndcl/core/complex.cl>

typedef VECTOR_OF(REAL, 2) pair_t;
typedef VECTOR_OF(REAL, CELL_LANES) cell_t;
typedef union {
  cell_t all;
  pair_t each[CHUNK];
} cell_parts_t;

// See NonUniformTransform.
typedef struct {
  int grid[3], image[3], tiles[3];
  int chunks, trajectories, volumes;
  // For each trajectory.
  int pieces, joins, slots;
  int samples;
  long batch;
} gridding_t;

#define WIDTH_ON(axis) ((axis) < RANK ? WIDTH : 1)
#define TILE_CELLS (TILE_X * TILE_Y * TILE_Z)

typedef struct {
  // Its first image among all, and how many of its CHUNK there are.
  long first;
  int count;
  long trajectory;
  // Of its first cell among the grids that are there at once.
  long start;
} volume_t;

INLINE volume_t find_volume(const gridding_t* layout, int first_volume, int number) {
  const int frame = (first_volume + number) / layout->chunks;
  const long first = (first_volume + number) % layout->chunks * (long)CHUNK;
  const bool is_there = first_volume + number < layout->volumes;
  return (volume_t){frame * layout->batch + first,
                    is_there ? min(layout->batch - first, (long)CHUNK) : 0,
                    frame % layout->trajectories,
                    (long)number * layout->grid[0] * layout->grid[1] * layout->grid[2]};
}

INLINE cell_t gather_cell(global const pair_t* values, long stride, int count) {
  cell_parts_t cell = {0};
  UNROLL for (int i = 0; i < CHUNK; ++i) {
    if (i < count) cell.each[i] = values[i * stride];
  }
  return cell.all;
}

constant REAL coefficients[] = {COEFFICIENTS};

typedef union {
  VECTOR_OF(REAL, POLYNOMIALS) all;
  REAL each[POLYNOMIALS];
} weights_t;

// `offset`, from -1 to 1, says where a sample lies between two cells.
INLINE weights_t weights_at(REAL offset) {
  weights_t weights = {0};
  UNROLL for (int power = 0; power <= DEGREE; ++power) {
#if IS_CPU
    weights.all = weights.all * offset + JOIN_EXPANDED(vload, POLYNOMIALS)(power, coefficients);
#else
    UNROLL for (int i = 0; i < WIDTH; ++i) weights.each[i] =
        weights.each[i] * offset + coefficients[power * POLYNOMIALS + i];
#endif
  }
  return weights;
}
