// A wide method spreads a NaN far beyond its place. This finds the values that it has spoilt from
// fewer elements. Macros: those of sample.cl, for the linear method.
#include <ndcl/engines/sample.cl>

INLINE bool is_number(VALUE value) {
  return dot(value - value, value - value) == 0;
}

// Each matrix holds for `sharing` frames.
kernel void mend_frames(global const VALUE* frames, global VALUE* result,
                        global const REAL* matrices, frame_t from, frame_t to, int sharing,
                        long count) {
  index_t frame = get_global_id(0);
  if (frame >= count || is_number(result[frame])) return;
  const int x = next_digit(&frame, to.length[0]), y = next_digit(&frame, to.length[1]),
            z = next_digit(&frame, to.length[2]);
  REAL point[3] = {0}, nearest[3] = {0};
  map_point(point, matrices + frame / sharing * (RANK + 1) * (RANK + 1), x, y, z);
  UNROLL for (int axis = 0; axis < RANK; ++axis) {
    if (!(fabs(point[axis]) < 1e9f)) return;
    nearest[axis] = rint(point[axis]);
  }
  frames += frame * elements_in(from);
  const VALUE value = value_at(frames, from, point, NEAREST, 0);
  result[get_global_id(0)] = is_number(value) ? value : value_at(frames, from, nearest, NEAREST, 0);
}
