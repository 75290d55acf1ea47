// What both shapes of the line kernel share. It transforms the lines of an array that is seen as
// inner x length x outer x coil x frame. Its stages work in place, and leave the frequencies in an
// order of their own, which the inverse takes back. The origin of both sides is at length / 2 in
// memory. Macros: those of complex.cl, and LANES, the lines in a tile.
#pragma once
#include <ndcl/core/complex.cl>

typedef struct {
  // On the side of space, only so many elements in the middle are in memory, and the others are 0.
  int length, space_length;
  int sets;
  // Whether inner is 1, and whether the weights differ from line to line.
  int is_contiguous, weights_vary;
  // What is done, in this order:
  int expands;   // multiplies an image by each coil's map
  int forward;   // the centred Fourier transform
  int weighs;    // multiplies by a mask, into which all scale is folded
  int inverse;   // the inverse transform
  int combines;  // sums over coils, times the conjugate maps
} Work;

// A tile's first line in a volume, the distance to the next, and the volume's size.
typedef struct {
  long start, line_step, volume;
} Side;

INLINE Side side_of(Work work, long tile, long row_tiles, long inner, long outer, int length) {
  const long first_line = tile % row_tiles * LANES;
  return (Side){
      work.is_contiguous ? first_line * length : tile / row_tiles * inner * length + first_line,
      work.is_contiguous ? length : 1, inner * length * outer};
}

// Where a work group's lines are.
typedef struct {
  Side space, frequency;
  // From one element of a line to the next.
  long step;
  int lines;
  long frame;
  int first_coil, end_coil;
  // Of the frame's maps, and of the tile's weights.
  long maps, weights;
} Tile;

// `frames` has for each frame the number of its maps and of its mask.
INLINE Tile locate(Work work, long group, long tiles, long inner, long outer, int coils,
                   global const uint2* frames) {
  const long tile = group % tiles, volume = group / tiles;
  const int shares = work.combines ? 1 : coils;
  const int coil = volume % shares;
  const long frame = volume / shares;
  const long across = work.is_contiguous ? outer : inner;
  const long row_tiles = (across + LANES - 1) / LANES;
  const long first_line = tile % row_tiles * LANES;
  const Side space = side_of(work, tile, row_tiles, inner, outer, work.space_length);
  const uint2 own = frames[frame];
  return (Tile){
      .space = space,
      .frequency = side_of(work, tile, row_tiles, inner, outer, work.length),
      .step = work.is_contiguous ? 1 : inner,
      .lines = min((long)LANES, across - first_line),
      .frame = frame,
      .first_coil = coil,
      .end_coil = work.combines ? coils : coil + 1,
      .maps = own.x * space.volume * coils * work.sets,
      .weights = (work.weights_vary ? (own.y * tiles + tile) * LANES : own.y) * work.length};
}
