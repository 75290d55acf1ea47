// Hooks for the first launch of a long transform, or its last. The array on the far side has lines
// of a `length` with an `origin`, and the launch's own have a `size`, with zeros in the rest. On
// the way, each element is multiplied by its factor. Macros: MODULATES, which is the hook;
// HAS_FACTORS; and the divisors INNER and LINE, which are constants for a GPU.
#pragma once
#include <ndcl/fft/lines.cl>

// See LineTransform::run. The sign is that of the factors' imaginary parts.
typedef struct {
  long inner, size, length, origin, sign;
} Modulation;

#define HOOK_PARAMETERS , Modulation modulation, global const Pair *restrict factors
#define HOOK_ARGUMENTS , modulation, factors

OUTLINED void modulate(Pair* value, bool loads, INDEX index, global const Pair* src,
                       global Pair* dst HOOK_PARAMETERS) {
  const INDEX length = modulation.length, origin = modulation.origin;
  const INDEX row = index / INNER, line = row / LINE;
  const INDEX own = row - line * LINE, n = min(own, length - 1);
  const INDEX place = n + origin < length ? n + origin : n + origin - length;
  index += (line * length + place - row) * INNER;
  if (loads) *value = src[index];
  if (HAS_FACTORS)
    *value = JOIN_EXPANDED(multiply_, REAL)(*value, factors[n] * (Pair)(1, (int)modulation.sign));
  if (own > n) *value = 0;
  if (!loads && own == n) dst[index] = *value;
}
