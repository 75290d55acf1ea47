// The Fourier kernel for GPUs; see lines.cl. A work group takes a tile of LANES lines, and its
// items share each stage's butterflies. The stages are Stockham's, which keep the frequencies in
// order. The first reads memory and the last writes it, and between them values meet in the tile.
//
// The host writes STAGES. Further macros: LENGTH, SIZE, GROUP, PITCH (from line to line in the
// tile), HAS_REST, SKIPS (see SLOT), and READS_ALONG and WRITES_ALONG, which say that a line's
// elements are neighbours in memory. Work items are numbered along whichever is contiguous.

// A slot left out after every 16 spreads the results of an even first radix over the banks.
#define SLOT(lane, n) tile[(lane)*PITCH + (n) + (SKIPS ? (n) / 16 : 0)]

// Where a stage takes its values, and where it leaves them.
enum { MEMORY, TILE, FILTERED_TILE };

// Defines `lane` and `number` for each of this item's butterflies.
#define FOR_EACH_BUTTERFLY(body)                                                \
  UNROLL for (int turn = 0; turn < TURNS; ++turn) {                             \
    const uint own = get_local_id(0) + turn * GROUP;                            \
    const uint lane = ALONG ? own / EACH : get_local_id(0) % LANES;             \
    const uint number = ALONG ? own % EACH : own / LANES;                       \
    if ((LANES * EACH % GROUP == 0 || own < LANES * EACH) && lane < lanes) body \
  }

// Joins `radix` transforms of `done` elements each.
#define STAGE(radix, done, from, to)                                                              \
  {                                                                                               \
    enum {                                                                                        \
      EACH = SIZE / radix,                                                                        \
      TURNS = (LANES * EACH + GROUP - 1) / GROUP,                                                 \
      ALONG = to == MEMORY ? WRITES_ALONG : READS_ALONG                                           \
    };                                                                                            \
    Complex v[TURNS][radix];                                                                      \
    FOR_EACH_BUTTERFLY({                                                                          \
      UNROLL for (int r = 0; r < radix; ++r) v[turn][r] =                                         \
          from == MEMORY ? READ(lane, number + r * EACH) : SLOT(lane, number + r * EACH);         \
    })                                                                                            \
    if (from != MEMORY && to != MEMORY) barrier(CLK_LOCAL_MEM_FENCE);                             \
    FOR_EACH_BUTTERFLY({                                                                          \
      const uint k = number % done;                                                               \
      UNROLL for (int r = 1; r < (done > 1 ? radix : 0); ++r) v[turn][r] =                        \
          times_root(v[turn][r], roots[r * done + k - 1]);                                        \
      dft_##radix(v[turn]);                                                                       \
      UNROLL for (int r = 0; r < radix; ++r) {                                                    \
        const uint n = (number - k) * radix + k + r * done;                                       \
        if (to == MEMORY) WRITE(lane, n, v[turn][r]);                                             \
        if (to == TILE) SLOT(lane, n) = v[turn][r];                                               \
        if (to == FILTERED_TILE)                                                                  \
          SLOT(lane, n) = conjugate(times_root(v[turn][r], chirp[LENGTH + n]));                   \
      }                                                                                           \
    })                                                                                            \
    if (to != MEMORY) barrier(CLK_LOCAL_MEM_FENCE | (from == MEMORY ? CLK_GLOBAL_MEM_FENCE : 0)); \
  }

INLINE Complex read_element(global const Pair* line, INDEX step, int n, int origin, REAL sign,
                            global const Pair* chirp) {
  if (SIZE > LENGTH && n >= LENGTH) return (Complex){0, 0};
  const Pair pair = line[place_in_line(n, origin, LENGTH) * step];
  const Complex value = {pair.x, pair.y * sign};
  return SIZE > LENGTH ? times_root(value, chirp[n]) : value;
}

INLINE void write_element(Complex value, global Pair* line, INDEX step, int n, int origin,
                          Pair scale, global const Pair* chirp, global const Pair* turns, int bits,
                          INDEX place_in_rest) {
  if (SIZE > LENGTH && n >= LENGTH) return;
  if (SIZE > LENGTH) value = times_root(conjugate(value), chirp[n]);
  if (HAS_REST) value = times_root(value, long_root(turns, bits, place_in_rest * n));
  line[place_in_line(n, origin, LENGTH) * step] = (Pair)(value.re, value.im) * scale;
}

#define READ(lane, n)                                                                            \
  read_element(src + (READS_ALONG ? (first + lane) * LENGTH : source), READS_ALONG ? 1 : across, \
               n, lines.origin, sign, chirp)
#define WRITE(lane, n, value)                                                                  \
  write_element(value, dst + (WRITES_ALONG ? (first + lane) * LENGTH : target),                \
                WRITES_ALONG ? 1 : inner, n, lines.origin, (Pair)(scale, scale * sign), chirp, \
                turns, lines.turn_bits,                                                        \
                (WRITES_ALONG ? first + lane : own_line / inner) % (INDEX)lines.rest)

// `sign` is that of the imaginary parts on the way in, and `scale` is for both on the way out.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void fft_gpu(
    global const Pair* src, global Pair* dst, Lines lines, REAL sign, REAL scale,
    global const Pair* roots, global const Pair* chirp, global const Pair* turns) {
  local Complex tile[LANES * PITCH];
  const INDEX first = get_group_id(0) * LANES;
  const uint lanes = min((INDEX)LANES, (INDEX)lines.count - first);
  const INDEX inner = lines.inner;
  const INDEX across = lines.inner * lines.rest;
  // Where items are numbered across the lines, each keeps to one.
  const INDEX own_line = first + (INDEX)(get_local_id(0) % LANES);
  const INDEX source = line_start(own_line, across, LENGTH);
  const INDEX target = line_start(own_line, inner, LENGTH);
  STAGES
}
