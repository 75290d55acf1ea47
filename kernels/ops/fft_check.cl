// A signal, and the test of its spectrum. Both are products of one factor for each axis: those of
// the transformed middle axes come from a table, and the first and last axes give an amplitude.
#include <ndcl/core/prelude.cl>
#include <ndcl/core/shape.cl>
#include <ndcl/process/complex.cl>

typedef VECTOR_OF(REAL, 2) complex_t;

OUTLINED complex_t product(ulong index, const ndcl_shape* shape, global const complex_t* factors) {
  long position[NDCL_MAX_RANK];
  ndcl_position(shape, index, position);
  const int last = shape->rank - 1;
  complex_t value = (complex_t)(1 + (REAL)((uint)(position[0] + 7 * position[last]) % 61) / 64, 0);
  for (int axis = 1; axis < last; factors += shape->length[axis++]) {
    value = JOIN_EXPANDED(multiply_, REAL)(value, factors[position[axis]]);
  }
  return value;
}

kernel void make_signal(global complex_t* signal, ndcl_shape shape,
                        global const complex_t* factors) {
  if (get_global_id(0) < shape.count)
    signal[get_global_id(0)] = product(get_global_id(0), &shape, factors);
}

kernel void compare(global const complex_t* spectrum, ndcl_shape shape,
                    global const complex_t* factors, REAL typical, REAL tolerance,
                    global int* is_wrong) {
  if (get_global_id(0) >= shape.count) return;
  const complex_t expected = product(get_global_id(0), &shape, factors);
  const complex_t error = fabs(spectrum[get_global_id(0)] - expected);
  if (!(error.x + error.y <= tolerance * (typical + fabs(expected.x) + fabs(expected.y))))
    *is_wrong = 1;
}
