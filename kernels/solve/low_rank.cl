// Shrinks the singular values of blocks of an image, each a matrix of pixels x frames. They follow
// from the eigenvalues of its product with itself. On a CPU, each lane of a
// vector has a block. Macros: those of complex.cl, LANES, and FRAMES, the most in a block.
#define IS_COMPLEX 1
#define STRIDE 1
#define ROOM private
#define ORDER_LOOP ROLLED
#include <ndcl/engines/jacobi.cl>

#define SWEEPS 5

// The array is inner x frames x outer, and `inner` starts with the three axes of space. Blocks
// start `shift` before their places on each of those four, and are cut off at the array's ends.
typedef struct {
  int size[4], block[4], shift[4], blocks[4];
  long inner, count;
} blocking_t;

typedef struct {
  // Of the first pixel, and of its place on each axis.
  long start[LANES];
  int first[LANES][4];
} blocks_t;

INLINE void locate_blocks(blocks_t* own, const blocking_t* layout, long first_block) {
  const long volume = (long)layout->size[0] * layout->size[1] * layout->size[2];
  for (int lane = 0; lane < LANES; ++lane) {
    long rest = first_block + lane;
    ROLLED for (int axis = 0; axis < 4; rest /= layout->blocks[axis++]) own->first[lane][axis] =
        rest % layout->blocks[axis] * layout->block[axis] - layout->shift[axis];
    const long between = layout->inner / volume;
    own->start[lane] = rest % between * volume + rest / between * layout->inner * layout->size[3];
    if (first_block + lane >= layout->count) own->first[lane][0] = layout->size[0];
  }
}

// Negative outside the array.
INLINE long index_in_block(const blocks_t* own, const blocking_t* layout, int lane, int pixel,
                           int frame) {
  const int x = own->first[lane][0] + pixel % layout->block[0];
  const int y = own->first[lane][1] + pixel / layout->block[0] % layout->block[1];
  const int z = own->first[lane][2] + pixel / layout->block[0] / layout->block[1];
  const int t = own->first[lane][3] + frame;
  if ((uint)x >= layout->size[0] || (uint)y >= layout->size[1] || (uint)z >= layout->size[2] ||
      (uint)t >= layout->size[3])
    return -1;
  return own->start[lane] + x + layout->size[0] * (y + (long)layout->size[1] * z) +
         t * layout->inner;
}

OUTLINED void load_pixel(Complex* row, global const Pair* image, const blocks_t* own,
                         const blocking_t* layout, int pixel, REAL scale) {
  ROLLED for (int frame = 0; frame < FRAMES; ++frame) {
    Lanes re, im;
    ROLLED for (int lane = 0; lane < LANES; ++lane) {
      const long index = index_in_block(own, layout, lane, pixel, frame);
      const Pair value = index < 0 ? (Pair)0 : image[index] * scale;
      re.each[lane] = value.x, im.each[lane] = value.y;
    }
    row[frame] = (Complex){re.all, im.all};
  }
}

OUTLINED void shrink_blocks(global Pair* image, const blocking_t* layout, long first_block,
                            REAL threshold) {
  blocks_t own;
  locate_blocks(&own, layout, first_block);
  const int pixels = layout->block[0] * layout->block[1] * layout->block[2];
  Complex gram[FRAMES * FRAMES], vectors[FRAMES * FRAMES], row[FRAMES], shares[FRAMES];
  ROLLED for (int i = 0; i < FRAMES * FRAMES; ++i) gram[i] = (Complex){0, 0};
  // In units of the threshold, so that squares neither vanish nor overflow.
  ROLLED for (int pixel = 0; pixel < pixels; ++pixel) {
    load_pixel(row, image, &own, layout, pixel, 1 / threshold);
    ROLLED for (int i = 0; i < FRAMES * FRAMES; ++i) gram[i] =
        add_product(gram[i], conjugate(row[i % FRAMES]), row[i / FRAMES]);
  }
  diagonalise(gram, vectors, true, FRAMES, SWEEPS);

  ROLLED for (int pixel = 0; pixel < pixels; ++pixel) {
    load_pixel(row, image, &own, layout, pixel, 1);
    ROLLED for (int k = 0; k < FRAMES; ++k) {
      Complex sum = {0, 0};
      ROLLED for (int t = 0; t < FRAMES; ++t) sum =
          add_product(sum, row[t], vectors[k * FRAMES + t]);
      const PART power = gram[k * FRAMES + k].re;
      shares[k] = scaled(sum, 1 - 1 / sqrt(power > 1 ? power : (PART)1));
    }
    ROLLED for (int t = 0; t < FRAMES; ++t) {
      Complex sum = {0, 0};
      ROLLED for (int k = 0; k < FRAMES; ++k) sum =
          add_product(sum, shares[k], conjugate(vectors[k * FRAMES + t]));
      const Lanes re = {sum.re}, im = {sum.im};
      ROLLED for (int lane = 0; lane < LANES; ++lane) {
        const long index = index_in_block(&own, layout, lane, pixel, t);
        if (index >= 0) image[index] = (Pair)(re.each[lane], im.each[lane]);
      }
    }
  }
}

kernel void low_rank(global Pair* image, blocking_t layout, REAL threshold) {
  const long first_block = get_global_id(0) * LANES;
  if (first_block < layout.count) shrink_blocks(image, &layout, first_block, threshold);
}
