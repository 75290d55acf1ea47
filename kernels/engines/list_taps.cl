// For each new place of an axis, the old ones that it takes and their weights. Macros: those of
// interpolation.cl.
#include <ndcl/engines/interpolation.cl>

#include <ndcl/engines/border.cl>

// The method's width, in elements, is TAPS times `wider` / `narrower`.
kernel void list_taps(global int* sources, global REAL* weights, long old_length, long length,
                      long wider, long narrower, long taps) {
  const long place = get_global_id(0);
  if (place >= length) return;
  // Its centre among the old places, times twice the length.
  const long centre = (2 * place + 1) * old_length - length;
  const long first = (centre + 2 * length) / (2 * length) - taps / 2;
  sources += place * taps, weights += place * taps;
  REAL sum = 0, lost = 0;
  ROLLED for (long i = 0; i < taps; ++i) {
    sources[i] = source_index(first + i, old_length, REFLECT);
    weights[i] = weight_at((REAL)(2 * length * (first + i) - centre) /
                           (REAL)(2 * length / narrower * wider));
    const REAL term = weights[i] - lost, next = sum + term;
    lost = (next - sum) - term, sum = next;
  }
  ROLLED for (long i = 0; i < taps; ++i) weights[i] /= sum;
}
