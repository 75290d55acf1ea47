// The line kernel for GPUs; see lines.cl. A work group takes a tile, and a work item one butterfly
// of a line's first stage, whose values go between memory and its registers directly. Work items
// are numbered along whichever is contiguous, the tile's rows or its lines. Macros: each field of
// Work in capitals, and the stages' radices FIRST, MIDDLE and LAST.

#define DFT(radix) JOIN_EXPANDED(dft_, radix)

// Multiplies the rth value by the root of unity number r * step.
#define TWIDDLE(v, radix, step)            \
  UNROLL for (int r = 1; r < radix; ++r) { \
    const Pair root = roots[r * (step)];   \
    v[r] = turned(v[r], root.x, root.y);   \
  }

// A stage on the values of a tile, whose blocks have `span` slots.
#define BUTTERFLY(radix, span, number, is_inverse)                          \
  {                                                                         \
    const int gap = (span) / radix;                                         \
    const int first = (number) / gap * (span) + (number) % gap;             \
    Complex v[radix];                                                       \
    UNROLL for (int r = 0; r < radix; ++r) v[r] = TILE(first + r * gap);    \
    if (is_inverse) TWIDDLE(v, radix, (number) % gap * (LENGTH / (span)));  \
    DFT(radix)(v);                                                          \
    if (!is_inverse) TWIDDLE(v, radix, (number) % gap * (LENGTH / (span))); \
    UNROLL for (int r = 0; r < radix; ++r) TILE(first + r * gap) = v[r];    \
  }

INLINE int place_of(int n) {
  return n < LENGTH - LENGTH / 2 ? n + LENGTH / 2 : n - (LENGTH - LENGTH / 2);
}

#define MARGIN (LENGTH / 2 - SPACE_LENGTH / 2)

// The lowest frequency that a butterfly of the last stage holds. The others follow LENGTH / LAST
// apart.
INLINE int first_frequency(int number) {
  return number / MIDDLE + number % MIDDLE * FIRST;
}

#define ITEMS (LENGTH / FIRST)

#if IS_CONTIGUOUS
// The gaps spread the butterflies of the last stage over the banks.
#define PADDED(slot) ((slot) + (LAST % 2 == 0 ? (slot) / LAST : 0))
#define TILE(slot) tile[line * PADDED(LENGTH) + PADDED(slot)]
#define WEIGHT(place) weights[WEIGHTS_VARY ? line * LENGTH + place : place]
#else
#define PADDED(slot) ((slot) + (LANES < 16 && LAST % 2 == 0 ? (slot) / LAST : 0))
#define TILE(slot) tile[PADDED(slot) * LANES + line]
#define WEIGHT(place) weights[WEIGHTS_VARY ? place * LANES + line : place]
#endif

#define FOR_BUTTERFLIES(radix)                                        \
  UNROLL for (int turn = 0; turn < LENGTH / radix;                    \
              turn += ITEMS) for (int number = turn + item, once = 1; \
                                  once && number < LENGTH / radix; once = 0)

// Each takes a line that has `length` elements in memory.
INLINE Complex load(global const Pair* line, int length, int n, int step) {
  const int place = place_of(n) - (length < LENGTH ? MARGIN : 0);
  const Pair value = length == LENGTH || (uint)place < length ? line[place * step] : (Pair)0;
  return (Complex){value.x, value.y};
}

INLINE void store(Complex value, global Pair* line, int length, int n, int step) {
  const int place = place_of(n) - (length < LENGTH ? MARGIN : 0);
  if (length == LENGTH || (uint)place < length) line[place * step] = (Pair)(value.re, value.im);
}

#define FIRST_SLOT(r) (item + (r)*ITEMS)

// With `restrict` on the roots, Intel's CPU runtime gives wrong values after a barrier.
kernel __attribute__((reqd_work_group_size(LANES * ITEMS, 1, 1))) void NAME(
    global const Pair* src, global Pair* dst, global const Pair* restrict all_maps,
    global const REAL* restrict weights, global const Pair* roots,
    global const uint2* restrict frames, long inner, long outer, int coils, long tiles) {
  local Complex tile[LANES * PADDED(LENGTH)];
  const Work work = {LENGTH,  SPACE_LENGTH, SETS,   IS_CONTIGUOUS, WEIGHTS_VARY,
                     EXPANDS, FORWARD,      WEIGHS, INVERSE,       COMBINES};
  const Tile at = locate(work, get_group_id(0), tiles, inner, outer, coils, frames);
  const int line = IS_CONTIGUOUS ? get_local_id(0) / ITEMS : get_local_id(0) % LANES;
  int item = IS_CONTIGUOUS ? get_local_id(0) % ITEMS : get_local_id(0) / LANES;
  const int step = at.step;
  // Lines beyond the array repeat its last, and store nothing.
  const bool is_inside = line < at.lines;
  const long start = at.space.start + min(line, at.lines - 1) * at.space.line_step;
  weights += at.weights;

  Complex sums[SETS][FIRST] = {0};
  for (int coil = at.first_coil; coil < at.end_coil; ++coil) {
    RECOMPUTE_FROM(item);
    const long own = start + (at.frame * coils + coil) * at.space.volume;
    const long spectrum = at.frequency.start + min(line, at.lines - 1) * at.frequency.line_step +
                          (at.frame * coils + coil) * at.frequency.volume;
    global const Pair* const maps = all_maps + start + at.maps + coil * at.space.volume;
    Complex v[FIRST];

#if FORWARD
    UNROLL for (int r = 0; r < FIRST; ++r) {
      v[r] = EXPANDS ? (Complex){0, 0} : load(src + own, SPACE_LENGTH, FIRST_SLOT(r), step);
      UNROLL for (int set = 0; EXPANDS && set < SETS; ++set) {
        const Complex image = load(src + start + (at.frame * SETS + set) * at.space.volume,
                                   SPACE_LENGTH, FIRST_SLOT(r), step);
        const Complex map =
            load(maps + set * coils * at.space.volume, SPACE_LENGTH, FIRST_SLOT(r), step);
        v[r] = set == 0 ? product(image, map) : add_product(v[r], image, map);
      }
    }
    DFT(FIRST)(v);
    TWIDDLE(v, FIRST, item);
    UNROLL for (int r = 0; r < FIRST; ++r) TILE(FIRST_SLOT(r)) = v[r];
#if MIDDLE > 1
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_BUTTERFLIES(MIDDLE) BUTTERFLY(MIDDLE, MIDDLE * LAST, number, false);
#endif
#endif

    // In place, every element of a line is read before this and written after it.
    barrier(CLK_LOCAL_MEM_FENCE | (INVERSE ? 0 : CLK_GLOBAL_MEM_FENCE));
    FOR_BUTTERFLIES(LAST) {
      Complex u[LAST];
      const int lowest = first_frequency(number);
      UNROLL for (int r = 0; r < LAST; ++r) u[r] =
          FORWARD ? TILE(number * LAST + r)
                  : load(src + spectrum, LENGTH, lowest + r * (LENGTH / LAST), step);
      if (FORWARD) DFT(LAST)(u);
      UNROLL for (int r = 0; r < LAST; ++r) {
        const int frequency = lowest + r * (LENGTH / LAST);
        if (WEIGHS) u[r] = scaled(u[r], WEIGHT(place_of(frequency)));
        if (!INVERSE && is_inside) store(u[r], dst + spectrum, LENGTH, frequency, step);
        u[r] = swapped(u[r]);
      }
      if (INVERSE) DFT(LAST)(u);
      UNROLL for (int r = 0; INVERSE && r < LAST; ++r) TILE(number * LAST + r) = u[r];
    }

#if INVERSE
#if MIDDLE > 1
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_BUTTERFLIES(MIDDLE) BUTTERFLY(MIDDLE, MIDDLE * LAST, number, true);
#endif
    barrier(CLK_LOCAL_MEM_FENCE | (COMBINES ? 0 : CLK_GLOBAL_MEM_FENCE));
    UNROLL for (int r = 0; r < FIRST; ++r) v[r] = TILE(FIRST_SLOT(r));
    TWIDDLE(v, FIRST, item);
    DFT(FIRST)(v);
    UNROLL for (int r = 0; r < FIRST; ++r) {
      if (!COMBINES && is_inside)
        store(swapped(v[r]), dst + own, SPACE_LENGTH, FIRST_SLOT(r), step);
      UNROLL for (int set = 0; COMBINES && set < SETS; ++set) {
        const Complex map =
            load(maps + set * coils * at.space.volume, SPACE_LENGTH, FIRST_SLOT(r), step);
        sums[set][r] = add_product(sums[set][r], swapped(v[r]), conjugate(map));
      }
    }
#endif
  }

  UNROLL for (int i = 0; COMBINES && i < SETS * FIRST; ++i) {
    global Pair* const image = dst + start + (at.frame * SETS + i / FIRST) * at.space.volume;
    if (is_inside)
      store(sums[i / FIRST][i % FIRST], image, SPACE_LENGTH, FIRST_SLOT(i % FIRST), step);
  }
}
