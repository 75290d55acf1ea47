// The Fourier kernel for GPUs; see lines.cl. A work group takes a tile of LINES lines, which its
// items hold in their registers. The stages are Stockham's, which keep the frequencies in order,
// and between them the values change hands in local memory.
//
// The host writes STEPS, as calls of WITH and BARRIER. Further macros: LENGTH, SIZE, ORIGIN, KEPT,
// GROUP, HELD (the most values of an item), PITCH (from line to line in the tile), SKIP (see SLOT),
// HEIGHT (see FOLD), HAS_REST, GOES_BACK (from the last tile to the first), and IS_SPLIT, with
// which the tile has room for only one part of each value at a time.
#include <ndcl/fft/hooks.cl>
#include <ndcl/fft/packed.cl>

// How items are numbered, which is along whatever is contiguous in memory. Half a real line's
// spectrum is held FROM_BOTH_ENDS, as the frequencies k and LENGTH - k.
enum { ACROSS, ALONG, FROM_BOTH_ENDS };

// Does `action` for each of this item's butterflies, whose values are x, if a line has `each` of
// them. It has the same one of TOGETHER lines in successive turns.
#define WITH(radix, each, order, action)                                                       \
  {                                                                                            \
    enum { RADIX = radix, EACH = each, ORDER = order };                                        \
    enum { TOGETHER = HEIGHT > 0 && order == FROM_BOTH_ENDS ? 4 : 1 };                         \
    enum { ALL = LINES / TOGETHER * EACH };                                                    \
    UNROLL for (int turn = 0; turn / TOGETHER * GROUP < ALL; ++turn) {                         \
      const uint own = get_local_id(0) + turn / TOGETHER * GROUP;                              \
      const uint lane =                                                                        \
          order == ACROSS ? get_local_id(0) % LINES : own / EACH * TOGETHER + turn % TOGETHER; \
      const uint number = order == ACROSS ? own / LINES : own % EACH;                          \
      Complex* const x = held + turn * RADIX;                                                  \
      if ((turn / TOGETHER + 1) * GROUP <= ALL || own < ALL) {                                 \
        action;                                                                                \
      }                                                                                        \
    }                                                                                          \
  }
#define IS(order) ((int)ORDER == order)
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE);
// In place, a line must have been read before it is written.
#define FIRST_BARRIER barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

// Before a stage, and after the last, x[r] is element n of its line.
#define FOR_EACH_VALUE                           \
  UNROLL for (uint r = 0, n = number; r < RADIX; \
              ++r, n = IS(FROM_BOTH_ENDS) ? LENGTH - n : n + EACH)

// Joins `radix` transforms of `done` elements each.
#define STAGE(radix, done, first_root)                                    \
  UNROLL for (int r = 1; r < (done > 1 ? radix : 0); ++r) x[r] =          \
      times_root(x[r], roots[first_root + r * done + number % done - 1]); \
  dft_##radix(x)

// A slot left out after every SKIP spreads the results of an even radix over the banks.
#define SLOT(n) tile[lane * PITCH + (n) + (SKIP > 0 ? (n) / MAXIMUM(SKIP, 1) : 0)]
#define PUT(done, part)                  \
  UNROLL for (int r = 0; r < RADIX; ++r) \
      SLOT((number - number % done) * RADIX + number % done + r * done) = x[r] part
#define GET(part) FOR_EACH_VALUE x[r] part = SLOT(n)

#define PACK_AND_PUT                               \
  pack_both(x, x + 1, turns[number], number == 0); \
  FOR_EACH_VALUE SLOT(n) = x[r]
#define GET_AND_UNPACK                            \
  FOR_EACH_VALUE x[r] = SLOT(n < LENGTH ? n : 0); \
  unpack_both(x, x + 1, turns[number])

// Real rows of planes of a HEIGHT come in fours that lie a quarter of it apart. A butterfly across
// their spectra is the first stage down the columns, and leaves four rows that lie together.
#define PLACE_OF_ROW(line) ((line) % MAXIMUM(HEIGHT, 1))
#define REAL_ROW(line) \
  ((line)-PLACE_OF_ROW(line) + PLACE_OF_ROW(line) / 4 + PLACE_OF_ROW(line) % 4 * (HEIGHT / 4))
#define ACROSS_FOUR(is_inverse)                                \
  UNROLL for (int r = 0; r < (turn % 4 == 0 ? RADIX : 0); ++r) \
      fold(x + r, turns + LENGTH + 1 + PLACE_OF_ROW(first + lane), is_inverse)
#define FOLD ACROSS_FOUR(false)
#define UNFOLD ACROSS_FOUR(true)

// The values are every other one.
INLINE void fold(Complex* x, global const Pair* roots, bool is_inverse) {
#define EACH_ROW(from) UNROLL for (int row = from; row < 4; ++row)
  Complex four[4];
  EACH_ROW(0) four[row] = is_inverse ? swapped(x[2 * row]) : x[2 * row];
  if (is_inverse) EACH_ROW(1) four[row] = times_root(four[row], roots[row]);
  dft_4(four);
  if (!is_inverse) EACH_ROW(1) four[row] = times_root(four[row], roots[row]);
  EACH_ROW(0) x[2 * row] = is_inverse ? swapped(four[row]) : four[row];
}

#define SIGN(sign) FOR_EACH_VALUE x[r].im *= sign
#define SCALE(sign, scale)                  \
  FOR_EACH_VALUE x[r] = (Complex) {         \
    x[r].re *scale, x[r].im *(scale * sign) \
  }
#define CHIRP                                                                 \
  FOR_EACH_VALUE x[r] = n < LENGTH ? times_root(x[r], chirp[n]) : (Complex) { \
    0, 0                                                                      \
  }
#define FILTER FOR_EACH_VALUE x[r] = conjugate(times_root(x[r], chirp[LENGTH + n]))
#define TURN_FOR_REST                         \
  FOR_EACH_VALUE x[r] = times_root(           \
      x[r], long_root(turns, lines.turn_bits, \
                      (IS(ACROSS) ? own_line / inner : first + lane) % (INDEX)lines.rest * n))

// Where element n lies, in lines of `places` of which `across` lie side by side. Lanes past the
// last line read that again, so that no load waits for a branch.
#define PLACE(n) (ORIGIN > 0 ? place_in_line(n, ORIGIN, LENGTH) : (int)(n))
#define ROW(line) (HEIGHT > 0 && !IS(FROM_BOTH_ENDS) ? REAL_ROW(line) : (line))
#define INDEX_IN(places, across)                                                \
  widened(IS(ACROSS) ? line_start(own_line, across, places) + PLACE(n) * across \
                     : ROW(first + (INDEX)min(lane, lanes - 1)) * places + PLACE(n))
#define FOR_EACH_PLACE(places)                                               \
  FOR_EACH_VALUE if ((SIZE == LENGTH || IS(FROM_BOTH_ENDS) || n < LENGTH) && \
                     (places >= LENGTH + IS(FROM_BOTH_ENDS) || PLACE(n) < places))

INLINE ulong widened(INDEX index) {
  return sizeof(INDEX) == 4 ? (ulong)(uint)index : (ulong)index;
}

#define THROUGH(hook_call)                    \
  {                                           \
    Pack pack = {(Pair)(x[r].re, x[r].im)};   \
    hook_call;                                \
    x[r] = (Complex){pack.all.x, pack.all.y}; \
  }
#define HOOK(hook, places, across)  \
  if (hook == LOAD || lane < lanes) \
  FOR_EACH_PLACE(places) THROUGH(hook_pair(hook, &pack, 0, INDEX_IN(places, across), MEMORY))

// What the middle hook reads is all under way at once, and early, if registers can hold it.
#define READS_AHEAD (sizeof(middle_reads_t) <= 2 * sizeof(Pair))
#define MIDDLE_INDEX(places) INDEX_IN(places, inner) * PARTS_OF(middle_t)
#define READ_AHEAD(places) \
  if (READS_AHEAD)         \
  FOR_EACH_PLACE(places) read_middle(ahead + turn * RADIX + r, MIDDLE_INDEX(places) HOOK_ARGUMENTS)
#define HOOK_MIDDLE(places)     \
  if (!READS_AHEAD) {           \
    HOOK(MIDDLE, places, inner) \
  } else if (lane < lanes)      \
    FOR_EACH_PLACE(places)      \
  THROUGH(                      \
      middle_elements(pack.middle, MIDDLE_INDEX(places), ahead + turn * RADIX + r HOOK_ARGUMENTS))

// A sign is that of the imaginary parts on the way in and out, and a scale is for the way out.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void fft_gpu(
    global const input_t* src, global output_t* dst, Lines lines, REAL sign, REAL scale,
    REAL second_sign, REAL second_scale, global const Pair* roots, global const Pair* chirp,
    global const Pair* turns HOOK_PARAMETERS) {
#if IS_SPLIT
  local REAL tile[LINES * PITCH];
#else
  local Complex tile[LINES * PITCH];
#endif
#if IS_TWICE
  middle_reads_t ahead[HELD];
#endif
  Complex held[HELD] = {{0, 0}};
  const INDEX first =
      (GOES_BACK ? get_num_groups(0) - 1 - get_group_id(0) : get_group_id(0)) * LINES;
  const uint lanes = min((INDEX)LINES, (INDEX)lines.count - first);
  const INDEX inner = lines.inner;
  const INDEX across = HAS_REST ? lines.inner * lines.rest : inner;
  // Where items are numbered across the lines, each keeps to one.
  const INDEX own_line = first + min((uint)get_local_id(0) % LINES, lanes - 1);
  STEPS
}
