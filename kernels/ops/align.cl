// The parts of `align` that are not other steps. A stack's shape is a frame's axes and one more.
#include <ndcl/core/prelude.cl>
#include <ndcl/core/shape.cl>
#include <ndcl/process/complex.cl>

typedef REAL real;
typedef VECTOR_OF(REAL, 2) complex_t;

// Position i of a cyclic axis, as the signed distance from 0.
INLINE long signed_place(long i, long length) {
  return 2 * i < length ? i : i - length;
}

// One work item for each axis of each frame. A peak is a Gaussian, so the logarithms of three of
// its values lie on a parabola. `highest` is out of range for a frame with NaN.
kernel void locate_peaks(global const complex_t* correlation, global const long* highest,
                         ndcl_shape stack, global real* shifts, global real* totals, int adds) {
  const int rank = stack.rank - 1;
  const int axis = get_global_id(0) % rank;
  const long frame = get_global_id(0) / rank;
  real shift = NAN;
  if (highest[frame] < stack.stride[rank]) {
    const long length = stack.length[axis];
    const long place = ndcl_coordinate(&stack, highest[frame], axis);
    const long line = frame * stack.stride[rank] + highest[frame] - place * stack.stride[axis];
    real height[3];
    ROLLED for (int i = 0; i < 3; ++i) {
      height[i] = log(correlation[line + (place + length + i - 1) % length * stack.stride[axis]].x);
    }
    const real fraction = (height[0] - height[2]) / (2 * (height[0] - 2 * height[1] + height[2]));
    shift = signed_place(place, length) + (fabs(fraction) <= 1 ? fraction : 0);
  }
  shifts[get_global_id(0)] = shift;
  totals[get_global_id(0)] = adds ? totals[get_global_id(0)] + shift : shift;
}

// Moves each frame back by its shift, in the spectrum.
kernel void unshift(global const complex_t* spectrum, global complex_t* moved, ndcl_shape stack,
                    global const real* shifts) {
  if (get_global_id(0) >= stack.count) return;
  const int rank = stack.rank - 1;
  long position[NDCL_MAX_RANK];
  ndcl_position(&stack, get_global_id(0), position);
  real turns = 0;
  for (int axis = 0; axis < rank; ++axis) {
    turns += signed_place(position[axis], stack.length[axis]) *
             shifts[position[rank] * rank + axis] / stack.length[axis];
  }
  const complex_t ramp = (complex_t)(cospi(2 * turns), sinpi(2 * turns));
  moved[get_global_id(0)] = JOIN_EXPANDED(multiply_, REAL)(spectrum[get_global_id(0)], ramp);
}
