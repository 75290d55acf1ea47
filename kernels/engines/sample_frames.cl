// Resamples frames at the points that matrices or a field of displacements give; see sample.cl.
// Further macros: HAS_FIELD, and SHARERS, the items that take a row in turns.
#include <ndcl/engines/sample.cl>

// See Sampling.
typedef struct {
  frame_t from, to;
  // `from` has this many elements of its border on each side.
  int margin, border, has_fill, sharing_frames;
  long rows;
} sampling_t;

// `constants` are the border's value, the fill, and the value at a point that is no number.
OUTLINED void sample_row(global const VALUE* restrict values, global VALUE* restrict result,
                         global const REAL* restrict motion, global const VALUE* restrict constants,
                         sampling_t layout, index_t row, int first) {
  result += row * layout.to.length[0];
  const int y = next_digit(&row, layout.to.length[1]), z = next_digit(&row, layout.to.length[2]);
  const index_t size = elements_in(layout.to);
  values += row * elements_in(layout.from);
  motion += row / layout.sharing_frames * (HAS_FIELD ? size * RANK : (RANK + 1) * (RANK + 1));
  if (HAS_FIELD) motion += ((index_t)z * layout.to.length[1] + y) * layout.to.length[0];
  const VALUE cval = constants[0];
  ROLLED for (int x = first; x < layout.to.length[0]; x += SHARERS) {
    REAL point[3] = {x, y, z};
    if (!HAS_FIELD) map_point(point, motion, x, y, z);
    bool is_number = true, is_within = true;
    UNROLL for (int axis = 0; axis < RANK; ++axis) {
      if (HAS_FIELD) point[axis] += motion[x + axis * size];
      is_number &= fabs(point[axis]) < (REAL)1e9;
      is_within &=
          point[axis] >= 0 && point[axis] <= layout.from.length[axis] - 2 * layout.margin - 1;
      point[axis] += layout.margin;
    }
    result[x] = !is_number ? constants[2]
                : layout.has_fill && !is_within
                    ? constants[1]
                    : value_at(values, layout.from, point, layout.border, cval);
  }
}

kernel void sample_frames(global const VALUE* restrict values, global VALUE* restrict result,
                          global const REAL* restrict motion,
                          global const VALUE* restrict constants, sampling_t layout) {
  const long row = get_global_id(0) / SHARERS;
  if (row < layout.rows)
    sample_row(values, result, motion, constants, layout, row, get_global_id(0) % SHARERS);
}
