// Between images and the middle of their grids, whose origin is the image's n/2; see gridding.cl.
// `corrections` undo the window, with those of each axis after the last one's.
#include <ndcl/fft/gridding.cl>

INLINE REAL correction_of_row(const gridding_t* layout, global const REAL* corrections, int y,
                              int z) {
  return corrections[layout->image[0] + y] * corrections[layout->image[0] + layout->image[1] + z];
}

// Negative for a cell outside the image.
INLINE int place_of_cell(const gridding_t* layout, int axis, int cell) {
  const int length = layout->image[axis];
  return cell + length / 2 - (cell < length - length / 2 ? 0 : layout->grid[axis]);
}

INLINE int cell_of_place(const gridding_t* layout, int axis, int place) {
  const int middle = layout->image[axis] / 2;
  return place - middle + (place < middle ? layout->grid[axis] : 0);
}

// In both, `sharers` items take a row in turns.
kernel void pad_images(global const pair_t* images, global cell_t* grids, gridding_t layout,
                       int first_volume, global const REAL* corrections, int sharers, long rows) {
  const long row = get_global_id(0) / sharers;
  if (row >= rows) return;
  const int plane = row / layout.grid[1];
  const volume_t volume = find_volume(&layout, first_volume, plane / layout.grid[2]);
  const int y = place_of_cell(&layout, 1, row % layout.grid[1]);
  const int z = place_of_cell(&layout, 2, plane % layout.grid[2]);
  const bool is_inside = y >= 0 && z >= 0;
  const REAL factor = is_inside ? correction_of_row(&layout, corrections, y, z) : 0;
  const long size = (long)layout.image[0] * layout.image[1] * layout.image[2];
  const long start = volume.first * size + ((long)z * layout.image[1] + y) * layout.image[0];
  ROLLED for (int cell = get_global_id(0) % sharers; cell < layout.grid[0]; cell += sharers) {
    const int x = place_of_cell(&layout, 0, cell);
    cell_t value = 0;
    if (is_inside && x >= 0)
      value = gather_cell(images + start + x, size, volume.count) * (factor * corrections[x]);
    grids[row * layout.grid[0] + cell] = value;
  }
}

kernel void crop_images(global const cell_t* grids, global pair_t* images, gridding_t layout,
                        int first_volume, global const REAL* corrections, int sharers, long rows) {
  const long row = get_global_id(0) / sharers;
  if (row >= rows) return;
  const int plane = row / layout.image[1];
  const volume_t volume = find_volume(&layout, first_volume, plane / layout.image[2]);
  const int y = row % layout.image[1], z = plane % layout.image[2];
  const REAL factor = correction_of_row(&layout, corrections, y, z);
  const long size = (long)layout.image[0] * layout.image[1] * layout.image[2];
  const long start = volume.first * size + ((long)z * layout.image[1] + y) * layout.image[0];
  grids += volume.start + layout.grid[0] * ((long)cell_of_place(&layout, 2, z) * layout.grid[1] +
                                            cell_of_place(&layout, 1, y));
  ROLLED for (int x = get_global_id(0) % sharers; x < layout.image[0]; x += sharers) {
    const cell_parts_t cell = {grids[cell_of_place(&layout, 0, x)] * (factor * corrections[x])};
    UNROLL for (int i = 0; i < CHUNK; ++i) {
      if (i < volume.count) images[start + x + i * size] = cell.each[i];
    }
  }
}
