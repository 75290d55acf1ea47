// Transposes ELEMENTS vectors in a CPU's registers.
#pragma once
#include <ndcl/core/vector.cl>

// Within each `span` lanes, takes every other `unit` lanes of `a` and then those of `b`.
INLINE vector_t every_other(vector_t a, vector_t b, int unit, int span, int parity) {
  const lanes_t first = {a}, second = {b};
  lanes_t taken;
  UNROLL for (int i = 0; i < LANES; ++i) {
    const int within = i % (span / 2);
    const int from = i / span * span + (within / unit * 2 + parity) * unit + within % unit;
    taken.lane[i] = i % span < span / 2 ? first.lane[from] : second.lane[from];
  }
  return taken.vector;
}

// Each round turns the bits of an element's number by one. Shuffles within 16 bytes are the
// quickest, so the first rounds stay there.
INLINE void turn_square(lanes_t rows[ELEMENTS]) {
  const int near = MINIMUM(MAXIMUM(16 / sizeof(real), CHANNELS), LANES);
  UNROLL for (int round = CHANNELS; round < LANES; round *= 2) {
    const int unit = round < near ? CHANNELS : near, span = round < near ? near : LANES;
    lanes_t next[ELEMENTS];
    UNROLL for (int i = 0; i < ELEMENTS; ++i) {
      const int pair = i % (ELEMENTS / 2) * 2;
      next[i].vector =
          every_other(rows[pair].vector, rows[pair + 1].vector, unit, span, i / (ELEMENTS / 2));
    }
    UNROLL for (int i = 0; i < ELEMENTS; ++i) rows[i] = next[i];
  }
}
