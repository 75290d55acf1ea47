// One level of Daubechies' orthogonal wavelet of four taps, periodic, on up to three axes at once.
// A work item makes a block of two along each from the four round it. Coefficients lie interleaved,
// the coarse one first, and an odd length gets a zero. Macros: REAL, ELEMENT, and SIDE_X, SIDE_Y
// and SIDE_Z, which are 2 for an axis that is transformed and 1 otherwise.
#include <ndcl/core/prelude.cl>

#define SIDES ((int4)(SIDE_X, SIDE_Y, SIDE_Z, 1))
#define TAPS(side) (side * side)
#define BLOCK (SIDE_X * SIDE_Y * SIDE_Z)

constant REAL coarse_taps[4] = {0.48296291314453414, 0.83651630373780790, 0.22414386804201339,
                                -0.12940952255126037};

INLINE REAL analysing_tap(int side, int out, int in) {
  if (side == 1) return 1;
  return out == 0 ? coarse_taps[in] : in % 2 == 0 ? coarse_taps[3 - in] : -coarse_taps[3 - in];
}

// Its inputs are the coefficients of the block before and of its own.
INLINE REAL synthesising_tap(int side, int out, int in) {
  return analysing_tap(side, in % 2, in < 2 ? out + 2 : out);
}

INLINE int wrapped(int at, int period) {
  return at < 0 ? at + period : at >= period ? at - period : at;
}

// Combines one axis after another. `read` is an expression in x, y and z, the taps' places.
#define TRANSFORM(block, tap, read)                                                   \
  UNROLL for (int z = 0; z < TAPS(SIDE_Z); ++z) {                                     \
    ELEMENT plane[SIDE_X * SIDE_Y] = {0};                                             \
    UNROLL for (int y = 0; y < TAPS(SIDE_Y); ++y) {                                   \
      ELEMENT line[SIDE_X] = {0};                                                     \
      UNROLL for (int x = 0; x < TAPS(SIDE_X); ++x) {                                 \
        const ELEMENT value = read;                                                   \
        UNROLL for (int i = 0; i < SIDE_X; ++i) line[i] += tap(SIDE_X, i, x) * value; \
      }                                                                               \
      UNROLL for (int i = 0; i < SIDE_X * SIDE_Y; ++i) plane[i] +=                    \
          tap(SIDE_Y, i / SIDE_X, y) * line[i % SIDE_X];                              \
    }                                                                                 \
    UNROLL for (int i = 0; i < BLOCK; ++i) block[i] +=                                \
        tap(SIDE_Z, i / (SIDE_X * SIDE_Y), z) * plane[i % (SIDE_X * SIDE_Y)];         \
  }

// A place in a volume, and which volume.
typedef struct {
  int x, y, z;
  long volume;
} Place;

INLINE long index_of(Place p, int4 lengths) {
  return p.x + lengths.x * (p.y + lengths.y * (p.z + lengths.z * p.volume));
}

INLINE Place own_block(int4 blocks) {
  const int row = get_global_id(1);
  return (Place){get_global_id(0), row % blocks.y, row / blocks.y, get_global_id(2)};
}

// The element at some distance from a block's first.
INLINE Place element_of(Place block, int x, int y, int z, int4 shift, int4 blocks) {
  return (Place){wrapped(block.x * SIDE_X + x + shift.x, blocks.x * SIDE_X),
                 wrapped(block.y * SIDE_Y + y + shift.y, blocks.y * SIDE_Y),
                 wrapped(block.z * SIDE_Z + z + shift.z, blocks.z * SIDE_Z), block.volume};
}

INLINE bool is_inside(Place p, int4 lengths) {
  return p.x < lengths.x && p.y < lengths.y && p.z < lengths.z;
}

INLINE ELEMENT sample(global const ELEMENT* fine, Place p, int4 lengths) {
  return is_inside(p, lengths) ? fine[index_of(p, lengths)] : 0;
}

INLINE ELEMENT shrunk(ELEMENT value, REAL threshold) {
  const ELEMENT relative = value * (1 / threshold);
  const REAL square = dot(relative, relative);
  return square > 1 ? value * (1 - 1 / sqrt(square)) : 0;
}

kernel void analyse(global const ELEMENT* fine, global ELEMENT* details, global ELEMENT* coarse,
                    int4 lengths, int4 shift, REAL threshold) {
  const int4 blocks = (lengths + SIDES - 1) / SIDES;
  const Place own = own_block(blocks);
  if (own.x >= blocks.x) return;
  ELEMENT block[BLOCK] = {0};
  TRANSFORM(block, analysing_tap, sample(fine, element_of(own, x, y, z, shift, blocks), lengths))
  const long at = index_of(own, blocks);
  coarse[at] = block[0];
  UNROLL for (int i = 1; i < BLOCK; ++i) details[at * BLOCK + i] = shrunk(block[i], threshold);
}

INLINE ELEMENT coefficient(global const ELEMENT* details, global const ELEMENT* coarse, Place own,
                           int x, int y, int z, int4 blocks) {
  const Place block = {wrapped(own.x + x / 2 + 1 - SIDE_X, blocks.x),
                       wrapped(own.y + y / 2 + 1 - SIDE_Y, blocks.y),
                       wrapped(own.z + z / 2 + 1 - SIDE_Z, blocks.z), own.volume};
  const int i = x % 2 + SIDE_X * (y % 2 + SIDE_Y * (z % 2));
  const long at = index_of(block, blocks);
  return i == 0 ? coarse[at] : details[at * BLOCK + i];
}

kernel void synthesise(global ELEMENT* fine, global const ELEMENT* details,
                       global const ELEMENT* coarse, int4 lengths, int4 shift) {
  const int4 blocks = (lengths + SIDES - 1) / SIDES;
  const Place own = own_block(blocks);
  if (own.x >= blocks.x) return;
  ELEMENT block[BLOCK] = {0};
  TRANSFORM(block, synthesising_tap, coefficient(details, coarse, own, x, y, z, blocks))
  UNROLL for (int i = 0; i < BLOCK; ++i) {
    const Place p =
        element_of(own, i % SIDE_X, i / SIDE_X % SIDE_Y, i / (SIDE_X * SIDE_Y), shift, blocks);
    if (is_inside(p, lengths)) fine[index_of(p, lengths)] = block[i];
  }
}
