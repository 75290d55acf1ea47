// What both shapes of the line kernel share. It transforms lines of LENGTH elements, in an array
// seen as inner x LENGTH x outer x coil x frame, and does those of these that are 1, in this order:
//
//   EXPANDS   multiplies an image by each coil's map
//   FORWARD   the centred Fourier transform
//   WEIGHS    multiplies by a mask, into which all scale is folded
//   INVERSE   the inverse transform
//   COMBINES  sums over coils, times the conjugate maps
//
// LENGTH is FIRST * MIDDLE * LAST, a radix for each stage. The stages work in place, and leave the
// frequencies in an order of their own, which the inverse takes back.
// On the side of space, only the middle SPACE_LENGTH elements are in memory, and the others are 0.
// Further macros: those of complex.cl, LANES (lines to a tile), SETS, IS_CONTIGUOUS
// (inner is 1), and WEIGHTS_VARY (from line to line).
#pragma once
#include <ndcl/core/complex.cl>

#define DFT(radix) JOIN_EXPANDED(dft_, radix)

// Multiplies the rth value by the root of unity number r * step.
#define TWIDDLE(v, radix, step)            \
  UNROLL for (int r = 1; r < radix; ++r) { \
    const Pair root = roots[r * (step)];   \
    v[r] = turned(v[r], root.x, root.y);   \
  }

// A stage on the values of a tile, whose blocks have `span` slots. The kernel defines TILE(slot).
#define BUTTERFLY(radix, span, number, is_inverse)                          \
  {                                                                         \
    const int gap = (span) / radix;                                         \
    const int first = (number) / gap * (span) + (number) % gap;             \
    Complex v[radix];                                                       \
    UNROLL for (int r = 0; r < radix; ++r) v[r] = TILE(first + r * gap);    \
    if (is_inverse) TWIDDLE(v, radix, (number) % gap * (LENGTH / (span)));  \
    DFT(radix)(v);                                                          \
    if (!is_inverse) TWIDDLE(v, radix, (number) % gap * (LENGTH / (span))); \
    UNROLL for (int r = 0; r < radix; ++r) TILE(first + r * gap) = v[r];    \
  }

// The origin of both sides is at LENGTH / 2 in memory.
INLINE int place_of(int n) {
  return n < LENGTH - LENGTH / 2 ? n + LENGTH / 2 : n - (LENGTH - LENGTH / 2);
}

#define MARGIN (LENGTH / 2 - SPACE_LENGTH / 2)

// The lowest frequency that a butterfly of the last stage holds. The others follow LENGTH / LAST
// apart.
INLINE int first_frequency(int number) {
  return number / MIDDLE + number % MIDDLE * FIRST;
}

// A tile's first line in a volume, the distance to the next, and the volume's size.
typedef struct {
  long start, line_step, volume;
} Side;

INLINE Side side_of(long tile, long row_tiles, long inner, long outer, int length) {
  const long first_line = tile % row_tiles * LANES;
  return (Side){
      IS_CONTIGUOUS ? first_line * length : tile / row_tiles * inner * length + first_line,
      IS_CONTIGUOUS ? length : 1, inner * length * outer};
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
INLINE Tile locate(long tile, int coil, long frame, long inner, long outer, int coils,
                   global const uint2* frames) {
  const long across = IS_CONTIGUOUS ? outer : inner;
  const long row_tiles = (across + LANES - 1) / LANES;
  const long first_line = tile % row_tiles * LANES;
  const Side space = side_of(tile, row_tiles, inner, outer, SPACE_LENGTH);
  const long tiles = IS_CONTIGUOUS ? row_tiles : row_tiles * outer;
  const uint2 own = frames[frame];
  return (Tile){
      .space = space,
      .frequency = side_of(tile, row_tiles, inner, outer, LENGTH),
      .step = IS_CONTIGUOUS ? 1 : inner,
      .lines = min((long)LANES, across - first_line),
      .frame = frame,
      .first_coil = coil,
      .end_coil = COMBINES ? coils : coil + 1,
      .maps = own.x * space.volume * coils * SETS,
      .weights = WEIGHTS_VARY ? (own.y * tiles + tile) * LENGTH * LANES : (long)own.y * LENGTH};
}
