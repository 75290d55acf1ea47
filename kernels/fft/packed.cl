// A real line of 2m values is transformed as m complex ones, with the even values as real parts and
// the odd ones as imaginary parts. These go between that packed spectrum and the line's own.
// `root` is exp(-2 pi i k / 2m).
#pragma once

#include <ndcl/core/complex.cl>

typedef struct {
  // The frequencies k and k + m.
  Complex low, high;
} Halves;

// From the packed values at k, and at minus that on every axis.
INLINE Halves unpacked(Complex own, Complex opposite, Complex root) {
  const Complex even = scaled(sum_of(own, conjugate(opposite)), (REAL)0.5f);
  const Complex odd =
      product(times_minus_i(difference(own, conjugate(opposite))), scaled(root, (REAL)0.5f));
  return (Halves){sum_of(even, odd), difference(even, odd)};
}

// Twice the packed value at k, so that both inverse transforms have the same scale.
INLINE Complex repacked(Halves halves, Complex root) {
  const Complex odd = product(difference(halves.low, halves.high), conjugate(root));
  return difference(sum_of(halves.low, halves.high), times_minus_i(odd));
}

// The same at minus k on every axis.
INLINE Complex repacked_opposite(Halves halves, Complex root) {
  return conjugate(repacked((Halves){halves.high, halves.low}, root));
}

// Both ways for a single line, in place of its values at k and m - k.
INLINE void unpack_both(Complex* own, Complex* opposite, Pair root) {
  const Halves halves = unpacked(*own, *opposite, (Complex){root.x, root.y});
  *own = halves.low;
  *opposite = conjugate(halves.high);
}

// Only the real parts of the frequencies 0 and m count.
INLINE void pack_both(Complex* own, Complex* opposite, Pair root, bool are_ends) {
  if (are_ends) own->im = opposite->im = 0;
  const Halves halves = {*own, conjugate(*opposite)};
  *own = repacked(halves, (Complex){root.x, root.y});
  *opposite = repacked_opposite(halves, (Complex){root.x, root.y});
}
