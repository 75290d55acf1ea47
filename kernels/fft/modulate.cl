// Copies lines into lines of another length, which are cut short or filled with zeros. On the way
// it moves their origins, and multiplies each element by its factor if there are any.
#include <ndcl/core/complex.cl>

// See Modulation.
typedef struct {
  long inner, count;
  long from_length, from_origin;
  long to_length, to_origin;
} Modulation;

// The signs are those of the imaginary part before the factor and after it.
kernel void modulate(global const Pair* src, global Pair* dst, Modulation lines,
                     global const Pair* factors, REAL sign_before, REAL sign_after, REAL scale) {
  const long index = get_global_id(0);
  if (index >= lines.count) return;
  const long row = index / lines.inner;
  const long outer = row / lines.to_length;
  long n = row - outer * lines.to_length - lines.to_origin;
  if (n < 0) n += lines.to_length;
  Complex value = {0, 0};
  if (n < lines.from_length) {
    long place = n + lines.from_origin;
    if (place >= lines.from_length) place -= lines.from_length;
    const Pair pair = src[index + (outer * lines.from_length + place - row) * lines.inner];
    value = (Complex){pair.x, pair.y * sign_before};
    if (factors) value = times_root(value, factors[n]);
  }
  dst[index] = (Pair)(value.re, value.im * sign_after) * scale;
}
