// The value of a frame at any point. Macros: those of interpolation.cl; RANK, from 1 to 3; and
// VALUE, the type of an element.
#pragma once
#include <ndcl/engines/interpolation.cl>

#include <ndcl/engines/border.cl>

// A kernel that does not read its frames from plain memory defines these first.
#ifndef VALUE_OF
#define FRAME_PARAMETERS global const VALUE* values
#define FRAME_ARGUMENTS values
#define VALUE_OF(row, i) (values + (row))[i]
#endif

#define TAPS_ON(axis) ((axis) < RANK ? TAPS : 1)

typedef struct {
  int length[3];
} frame_t;

typedef struct {
  int first[3];
  REAL weights[3][TAPS];
} taps_t;

INLINE index_t elements_in(frame_t frame) {
  return (index_t)frame.length[0] * frame.length[1] * frame.length[2];
}

// The matrix has RANK + 1 rows and columns, and its columns are contiguous.
INLINE void map_point(REAL* point, global const REAL* matrix, int x, int y, int z) {
  UNROLL for (int i = 0; i < RANK; ++i) {
    point[i] = matrix[i + RANK * (RANK + 1)] + (RANK > 2 ? matrix[i + 2 * (RANK + 1)] * z : 0) +
               (RANK > 1 ? matrix[i + RANK + 1] * y : 0) + matrix[i] * x;
  }
}

// The point must fit an int.
INLINE taps_t taps_at(const REAL* point) {
  taps_t taps = {{0}, {{1}, {1}, {1}}};
  UNROLL for (int axis = 0; axis < RANK; ++axis) {
    const REAL place = point[axis] + (IS_NEAREST ? (REAL)0.5 : 0);
    const int whole = (int)place - (place < (int)place);
    taps.first[axis] = whole - (TAPS - 1) / 2;
    fill_weights(taps.weights[axis], place - whole);
  }
  return taps;
}

// What has no weight must not bring its NaN along. A spline's has spread already.
INLINE VALUE weighted(VALUE value, REAL weight) {
#if IS_NEAREST
  return value;
#else
  return IS_SPLINE || weight != 0 ? value * weight : (VALUE)0;
#endif
}

// Columns are summed side by side, which makes a vector of each row on a CPU.
#define WEIGHTED_SUM(element)                                                            \
  VALUE columns[TAPS];                                                                   \
  EACH_ROW for (int row = 0; row < TAPS_ON(1) * TAPS_ON(2); ++row) {                     \
    const int j = row % TAPS, k = row / TAPS;                                            \
    const REAL weight = taps.weights[1][j] * taps.weights[2][k];                         \
    UNROLL for (int i = 0; i < TAPS; ++i) columns[i] =                                   \
        row == 0 ? weighted(element, weight) : columns[i] + weighted(element, weight);   \
  }                                                                                      \
  VALUE sum = weighted(columns[0], taps.weights[0][0]);                                  \
  UNROLL for (int i = 1; i < TAPS; ++i) sum += weighted(columns[i], taps.weights[0][i]); \
  return sum

// Few points lie at a border, and they must not decide how many registers the kernel has.
#if HAS_SPARE_REGISTERS || (HAS_MANY_REGISTERS && TAPS <= 2)
#define EACH_ROW UNROLL
#else
#define EACH_ROW ROLLED
#endif
INLINE VALUE sum_at_border(FRAME_PARAMETERS, frame_t frame, taps_t taps, int border, VALUE cval) {
  index_t at[3][TAPS] = {0};
  UNROLL for (int axis = 0; axis < RANK; ++axis) {
    UNROLL_FOR_REGISTERS for (int i = 0; i < TAPS; ++i) at[axis][i] =
        source_index(taps.first[axis] + i, frame.length[axis], border);
  }
  WEIGHTED_SUM(
      (at[0][i] | at[1][j] | at[2][k]) < 0
          ? cval
          : VALUE_OF(at[0][i] + frame.length[0] * (at[1][j] + frame.length[1] * at[2][k]), 0));
}

#undef EACH_ROW
#define EACH_ROW UNROLL
INLINE VALUE value_at(FRAME_PARAMETERS, frame_t frame, const REAL* point, int border, VALUE cval) {
  const taps_t taps = taps_at(point);
  bool is_inside = true;
  UNROLL for (int axis = 0; axis < RANK; ++axis) is_inside &=
      taps.first[axis] >= 0 && taps.first[axis] + TAPS <= frame.length[axis];
  if (!is_inside) return sum_at_border(FRAME_ARGUMENTS, frame, taps, border, cval);
  const index_t down = frame.length[0], deep = down * frame.length[1];
  const index_t corner = taps.first[0] + taps.first[1] * down + taps.first[2] * deep;
  WEIGHTED_SUM(VALUE_OF(corner + j * down + k * deep, i));
}
