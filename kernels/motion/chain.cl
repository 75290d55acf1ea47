// Makes one field of a field and the matrices that follow it. Macros: those of sample.cl.
#include <ndcl/engines/sample.cl>

// `to_elements` turns a displacement of the field into one in its own elements. Each of the
// `frames` has its own field and matrix, or there is one for all.
kernel void chain_field(global const REAL* fields, global const REAL* to_elements,
                        global const REAL* matrices, global REAL* result, frame_t frame, int frames,
                        int field_count, int matrix_count) {
  const index_t size = elements_in(frame), i = get_global_id(0) % size;
  index_t number = get_global_id(0);
  int at[3];
  UNROLL for (int axis = 0; axis < 3; ++axis) at[axis] = next_digit(&number, frame.length[axis]);
  if (number >= frames) return;
  fields += number % field_count * RANK * size + i;
  matrices += number % matrix_count * (RANK + 1) * (RANK + 1);
  REAL point[3];
  map_point(point, matrices, at[0], at[1], at[2]);
  UNROLL for (int axis = 0; axis < RANK; ++axis) {
    REAL shift = 0;
    UNROLL for (int j = 0; j < RANK; ++j) shift +=
        to_elements[axis + j * (RANK + 1)] * fields[j * size];
    UNROLL for (int j = 0; j < RANK; ++j) point[j] += matrices[j + axis * (RANK + 1)] * shift;
  }
  UNROLL for (int axis = 0; axis < RANK; ++axis) result[(number * RANK + axis) * size + i] =
      point[axis] - at[axis];
}
