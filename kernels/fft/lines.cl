// What both shapes of the Fourier kernel share. It transforms each line of an array that it reads
// as inner x rest x length x outer, and writes as inner x length x rest x outer. A `rest` above 1
// makes that one step of a transform of rest * length elements, which further launches complete.
//
// A length with a large prime factor is transformed as a convolution of a larger `size`; see
// `chirp` in src/fft/tables.hpp. The table `chirp` then holds the chirp and its filter's spectrum.
//
// A real line is transformed as `length` pairs of values, and its spectrum has one more; see
// packed.cl. The table `turns` then holds the roots for that.
//
// With IS_TWICE a second transform follows in the same tile, after the middle hook.
#pragma once
#include <ndcl/core/complex.cl>

// See LineTables.
typedef struct {
  long inner, rest, count;
  int length, size;
  // Where element 0 lies in a line, on both sides.
  int origin;
  int turn_bits;
  // How many places of a line are written.
  int kept;
  int is_real;
} Lines;

INLINE int place_in_line(int n, int origin, int length) {
  return n + origin < length ? n + origin : n + origin - length;
}

// Where a line starts, if `across` lines lie side by side.
INLINE INDEX line_start(INDEX line, INDEX across, int length) {
  return line + line / across * across * (length - 1);
}

// Root number `step` of rest * length; see `split_roots`.
INLINE Pair long_root(global const Pair* turns, int bits, INDEX step) {
  const Pair a = turns[step & ((1 << bits) - 1)];
  const Pair b = turns[(1 << bits) + (step >> bits)];
  return JOIN_EXPANDED(multiply_, REAL)(a, b);
}
