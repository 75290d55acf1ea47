// The values of a frame at runs of points, eight at once, for a CPU. It takes only points whose
// elements all lie inside, and so needs no border. The frame has fewer than 2^31 elements, and REAL
// holds its lengths exactly. Macros: those of sample_frames.cl.
#pragma once
#include <ndcl/engines/sample.cl>

typedef VECTOR_OF(REAL, 8) reals_t;
#define CONVERTED(type, vector) JOIN_EXPANDED(convert_, VECTOR_OF(type, 8))(vector)

// Where eight points lie: the offsets of their first elements, and the fractions of their places.
typedef struct {
  reals_t fractions[RANK];
  union {
    int8 all;
    uint each[8];
  } offsets;
} spots_t;

// PoCL's `any` tests one lane after another.
INLINE bool in_no_lane(int8 mask) {
  const long2 folded = as_long2(mask.lo | mask.hi);
  return (folded.x | folded.y) == 0;
}

// Whether the points lie between the outermost elements within the margin, and have all their own.
INLINE bool are_inside(const reals_t* points, frame_t frame, int margin) {
  int8 is_beyond = 0;
  UNROLL for (int axis = 0; axis < RANK; ++axis) {
    const REAL low = max((TAPS - 1) / 2 - margin, 0),
               high = frame.length[axis] - 1 - max(TAPS / 2 - 1, margin);
    is_beyond |= CONVERTED(int, !(points[axis] >= low && points[axis] + (REAL)margin < high));
  }
  return in_no_lane(is_beyond);
}

INLINE void find_spots(spots_t* spots, const reals_t* points, frame_t frame, int margin) {
  int8 offsets = 0;
  UNROLL for (int axis = RANK - 1; axis >= 0; --axis) {
    const reals_t place = IS_SPLINE    ? points[axis] + (REAL)margin
                          : IS_NEAREST ? points[axis] + (REAL)0.5
                                       : points[axis];
    const int8 whole = CONVERTED(int, place);
    offsets = offsets * frame.length[axis] + (whole - (TAPS - 1) / 2);
    spots->fractions[axis] = place - CONVERTED(REAL, whole);
  }
  spots->offsets.all = offsets;
}

#if !IS_NEAREST
// Rows are summed as they are loaded, with the TAPS elements of a point side by side, and only
// their sums are turned. Each half of a vector has its own points, since shuffles within it are
// quickest.
#if TAPS == 2
#define JOINED(own, i) own[2 * i], own[2 * i + 1], own[2 * i + 4], own[2 * i + 5]
#define SPREAD(weights, i) (i == 0 ? weights.s00114455 : weights.s22336677)
#else
#define JOINED(own, i) own[i], own[i + 4]
#define SPREAD(weights, i)      \
  (i == 0   ? weights.s00004444 \
   : i == 1 ? weights.s11115555 \
   : i == 2 ? weights.s22226666 \
            : weights.s33337777)
#endif

// As one WORD, the elements of a point are not taken apart by the compiler.
INLINE void load_taps(reals_t* taps, const uint* offsets, FRAME_PARAMETERS) {
  WORD own[8];
  UNROLL for (int lane = 0; lane < 8; ++lane) {
    load_elements((LOADED*)&own[lane], src, start + offsets[lane] HOOK_ARGUMENTS);
  }
  UNROLL for (int i = 0; i < TAPS; ++i) {
    const union {
      WORD words[8 / TAPS];
      VECTOR_OF(LOADED, 8) all;
    } joined = {{JOINED(own, i)}};
    taps[i] = CONVERTED(REAL, joined.all);
  }
}

// Afterwards `sums[i]` has each point's ith.
INLINE void turn_taps(reals_t* sums) {
#define EVEN(a, b) (reals_t)((a).s02, (b).s02, (a).s46, (b).s46)
#define ODD(a, b) (reals_t)((a).s13, (b).s13, (a).s57, (b).s57)
  const reals_t a = EVEN(sums[0], sums[1]), b = ODD(sums[0], sums[1]);
#if TAPS == 2
  sums[0] = a, sums[1] = b;
#else
  const reals_t c = EVEN(sums[2], sums[3]), d = ODD(sums[2], sums[3]);
  sums[0] = EVEN(a, c), sums[1] = EVEN(b, d), sums[2] = ODD(a, c), sums[3] = ODD(b, d);
#endif
}

// As `weighted`, for an element after the first, which always has a weight. An integer is no NaN.
INLINE reals_t plus_weighted(reals_t sum, reals_t values, reals_t weights) {
  if (IS_SPLINE) return sum + values * weights;
  // Unfused, a tie between two integers is rounded alike here and at the border.
  const reals_t term = values * weights;
  return sum + (sizeof(LOADED) <= 2 ? term : weights != 0 ? term : 0);
}

INLINE reals_t values_at(FRAME_PARAMETERS, frame_t frame, const spots_t* spots) {
  const index_t down = frame.length[0], deep = down * frame.length[1];
  reals_t weights[3][TAPS] = {{1}, {1}, {1}};
  UNROLL for (int axis = 0; axis < RANK; ++axis) {
    FILL_POLYNOMIALS(reals_t, weights[axis], spots->fractions[axis]);
  }
  reals_t columns[TAPS];
  LOOP_HINT(unroll 4) for (int row = 0; row < TAPS_ON(1) * TAPS_ON(2); ++row) {
    const int j = row % TAPS, k = row / TAPS;
    const reals_t weight = weights[1][j] * weights[2][k];
    reals_t taps[TAPS];
    load_taps(taps, spots->offsets.each, src, start + j * down + k * deep HOOK_ARGUMENTS);
    UNROLL for (int i = 0; i < TAPS; ++i) {
      const reals_t own = SPREAD(weight, i);
      columns[i] = row == 0 ? taps[i] * own : plus_weighted(columns[i], taps[i], own);
    }
  }
  turn_taps(columns);
  reals_t sum = columns[0] * weights[0][0];
  UNROLL for (int i = 1; i < TAPS; ++i) sum = plus_weighted(sum, columns[i], weights[0][i]);
  return sum;
}
#endif
