// Fourier transforms in place, of a length that is known only at run time. Macros: those of
// complex.cl, EACH_RADIX for the radices that have a butterfly, and MAX_PRIME for the others.
#pragma once
#include <ndcl/core/complex.cl>

typedef struct {
  int length;
  // Their product is the length, and a 0 follows them.
  global const int* radices;
  global const Pair* roots;
} Transform;

// Butterflies whose values lie `gap` slots apart. The inverse has the parts swapped, and its
// twiddles come before the butterfly.
typedef struct {
  PART *re, *im;
  int length, gap;
  bool twiddles_before, twiddles_after;
  global const Pair* roots;
} Stage;

#define SLOT(stage, slot) ((Complex){(stage).re[2 * (slot)], (stage).im[2 * (slot)]})

INLINE void put(Stage stage, long slot, Complex value) {
  stage.re[2 * slot] = value.re;
  stage.im[2 * slot] = value.im;
}

// Defines `first`, a butterfly's first slot, and `step`, that between the roots of its twiddles.
#define EACH_BUTTERFLY(stage, radix)                                               \
  const long gap = (stage).gap, blocks = (stage).length / ((stage).gap * (radix)); \
  ROLLED for (long block = 0; block < (stage).length; block += gap * (radix))      \
      ROLLED for (long first = block, step = 0; first < block + gap; ++first, step += blocks)

#define DEFINE_STAGE(radix)                                                                    \
  OUTLINED void stage_##radix(const Stage* given) {                                            \
    const Stage stage = *given;                                                                \
    EACH_BUTTERFLY(stage, radix) {                                                             \
      Complex v[radix];                                                                        \
      UNROLL for (int r = 0; r < radix; ++r) v[r] = SLOT(stage, first + r * gap);              \
      if (stage.twiddles_before)                                                               \
        UNROLL for (int r = 1; r < radix; ++r) v[r] = times_root(v[r], stage.roots[r * step]); \
      dft_##radix(v);                                                                          \
      if (stage.twiddles_after)                                                                \
        UNROLL for (int r = 1; r < radix; ++r) v[r] = times_root(v[r], stage.roots[r * step]); \
      UNROLL for (int r = 0; r < radix; ++r) put(stage, first + r * gap, v[r]);                \
    }                                                                                          \
  }
EACH_RADIX(DEFINE_STAGE)

OUTLINED void twiddle(const Stage* given, int radix) {
  const Stage stage = *given;
  EACH_BUTTERFLY(stage, radix) {
    ROLLED for (long r = 1, slot = first + gap; r < radix; ++r, slot += gap)
        put(stage, slot, times_root(SLOT(stage, slot), stage.roots[r * step]));
  }
}

// The frequencies k and -k share their sums of cosines and of sines. Two such pairs at a time keep
// a core's adders busy.
OUTLINED void prime_stage(const Stage* given, int prime) {
  const Stage stage = *given;
  const int pairs = prime / 2, turn = stage.length / prime;
  if (stage.twiddles_before) twiddle(given, prime);
  EACH_BUTTERFLY(stage, prime) {
    Complex even[MAX_PRIME / 2], odd[MAX_PRIME / 2];
    const Complex origin = SLOT(stage, first);
    Complex total = origin;
    ROLLED for (int j = 0; j < pairs; ++j) {
      const Complex a = SLOT(stage, first + (j + 1) * gap);
      const Complex b = SLOT(stage, first + (prime - 1 - j) * gap);
      even[j] = sum_of(a, b);
      odd[j] = difference(a, b);
      total = sum_of(total, even[j]);
    }
    put(stage, first, total);
    ROLLED for (int k = 1; k <= pairs; k += 2) {
      Complex cosines[2] = {origin, origin}, sines[2] = {0};
      int angles[2] = {0, 0};
      ROLLED for (int j = 0; j < pairs; ++j) {
        UNROLL for (int i = 0; i < 2; ++i) {
          angles[i] += (k + i) * turn;
          if (angles[i] >= stage.length) angles[i] -= stage.length;
          cosines[i] = add_scaled(cosines[i], even[j], stage.roots[angles[i]].x);
          sines[i] = add_scaled(sines[i], odd[j], stage.roots[angles[i]].y);
        }
      }
      // One beyond the last pair is that pair again.
      UNROLL for (int i = 0; i < 2; ++i) {
        put(stage, first + (k + i) * gap, difference(cosines[i], times_minus_i(sines[i])));
        put(stage, first + (prime - k - i) * gap, sum_of(cosines[i], times_minus_i(sines[i])));
      }
    }
  }
  if (stage.twiddles_after) twiddle(given, prime);
}

#define STAGE_CASE(radix) \
  case radix:             \
    stage_##radix(stage); \
    return;

OUTLINED void run_stage(const Stage* stage, int radix) {
  switch (radix) { EACH_RADIX(STAGE_CASE) }
  prime_stage(stage, radix);
}

INLINE void forward_stages(Complex* tile, const Transform* transform) {
  int gap = transform->length;
  ROLLED for (global const int* radix = transform->radices; *radix != 0; ++radix) {
    gap /= *radix;
    const Stage stage = {&tile->re, &tile->im, transform->length, gap,
                         false,     gap > 1,   transform->roots};
    run_stage(&stage, *radix);
  }
}

INLINE void inverse_stages(Complex* tile, const Transform* transform) {
  global const int* radix = transform->radices;
  while (*radix != 0) ++radix;
  ROLLED for (int gap = 1; gap < transform->length; gap *= *radix) {
    const Stage stage = {&tile->im, &tile->re, transform->length, gap,
                         gap > 1,   false,     transform->roots};
    run_stage(&stage, *--radix);
  }
}
