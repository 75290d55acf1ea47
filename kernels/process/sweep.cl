// A sweep computes a chain of small stencils in one trip through memory. It goes along z through a
// tile, and at each step every stage gives one plane, which a ring keeps for the later stages. Near
// the tile's sides the values are wrong, so tiles overlap. Generated code has the stages, and
// defines RINGS and STEP in these, which each kind of device has in its own way:
//
//     RING(name, type, planes, x_before, x_after, y_before, y_after), with the reach of its taps
//     PLANE(ring, age, x, y), a pointer to a plane at that offset
//     STAGE name(IN_AREA, ...), LOADER and STORER, which define what RUN name(AREA(...), ...) calls
//     PUBLISH(ring, age), SYNCHRONISE, RECEIVE(ring, age), and AGE(ring) at the step's end
//
// Macros: INDEX; WRAPS, with a bit for each axis whose ends meet; X_HALO and Y_HALO, before a tile;
// and WARM_UP, the steps before its first plane.
#pragma once

#include <ndcl/core/prelude.cl>

enum { X, Y, Z };

// See SweepTiling. A box is three starts and three lengths among the limits.
typedef struct {
  int length[3], tile[3], tiles[3];
  int stack, width, height, streams;
  int limits[40];
} tiling_t;

typedef struct {
  int from[3], to[3], layer;
} tile_t;

INLINE tile_t tile_at(uint number, const tiling_t* tiling) {
  tile_t tile;
  UNROLL for (int axis = X; axis <= Z; ++axis) {
    tile.from[axis] = number % tiling->tiles[axis] * tiling->tile[axis];
    tile.to[axis] = min(tile.from[axis] + tiling->tile[axis], tiling->length[axis]);
    number /= tiling->tiles[axis];
  }
  tile.layer = number;
  return tile;
}

// A position that is more than the axis's length outside it is of no use to anyone.
INLINE int wrapped(int position, int axis, const tiling_t* tiling) {
  if (!(WRAPS >> axis & 1)) return position;
  const int length = tiling->length[axis];
  return position < 0 ? position + length : position >= length ? position - length : position;
}

#define BOX_FROM(box, axis) tiling->limits[box + (axis)]
#define BOX_LENGTH(box, axis) tiling->limits[box + 3 + (axis)]

INLINE bool is_in_box(int position, int axis, int box, const tiling_t* tiling) {
  return (uint)(position - BOX_FROM(box, axis)) < (uint)BOX_LENGTH(box, axis);
}

// The nearest of the box's indices along an axis that is followed by `more`.
INLINE int index_in_box(int position, int axis, int more, int box, const tiling_t* tiling) {
  return min(max(position - BOX_FROM(box, axis), 0), BOX_LENGTH(box, axis) - 1 - more);
}

INLINE INDEX row_in_box(int y, int z, int layer, int box, const tiling_t* tiling) {
  const INDEX plane = (INDEX)layer * BOX_LENGTH(box, Z) + index_in_box(z, Z, 0, box, tiling);
  return (plane * BOX_LENGTH(box, Y) + index_in_box(y, Y, 0, box, tiling)) * BOX_LENGTH(box, X);
}
