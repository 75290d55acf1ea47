// A work item takes one element; see truncated.cl.
#include <ndcl/engines/truncated.cl>

#pragma OPENCL FP_CONTRACT OFF

INLINE double value_or(double outside, index_t place, global const input_t* src, index_t line,
                       index_t inner HOOK_PARAMETERS) {
  return place == OUTSIDE ? outside : load_value(src, line + place * inner HOOK_ARGUMENTS);
}

kernel void truncated_gpu(global const input_t* restrict src, global output_t* restrict dst,
                          lines_t lines, double cval,
                          global const double* restrict weights HOOK_PARAMETERS) {
  const index_t index = get_global_id(0), inner = lines.inner, length = lines.length;
  index_t rest = index;
  next_digit(&rest, inner);
  const index_t place = next_digit(&rest, length), line = index - place * inner;
  if (rest >= lines.outer) return;
  const index_t first = place - lines.before;
  const int size = lines.size, terms = FIRST_PLACE(size);
  double sum;
#define SUM(AT)                     \
  sum = AT(terms) * weights[terms]; \
  SEVERAL_AT_ONCE for (int k = 0; k < terms; ++k) sum += TERM(AT, size, k) * weights[k]
#define INSIDE(k) load_value(src, line + (first + (k)) * inner HOOK_ARGUMENTS)
#define ANYWHERE(k) \
  value_or(cval, source_index(first + (k), length, lines.border), src, line, inner HOOK_ARGUMENTS)
  if (first >= 0 && first + size <= length) {
    SUM(INSIDE);
  } else {
    SUM(ANYWHERE);
  }
  store_value(sum, dst, index HOOK_ARGUMENTS);
}
