// The line kernel for CPUs; see lines.cl. A work item takes a tile, with a line in each vector
// lane.
#include <ndcl/fft/lanes.cl>

#define TILE(slot) tile[slot]

OUTLINED PART load_some(global const REAL* values, int count) {
  Lanes some = {0};
  for (int i = 0; i < count; ++i) some.each[i] = values[i];
  return some.all;
}

OUTLINED void store_some(PART value, global REAL* values, int count) {
  const Lanes some = {value};
  for (int i = 0; i < count; ++i) values[i] = some.each[i];
}

INLINE PART load(global const REAL* values, int count) {
  return count >= LANES ? VLOAD(REAL, LANES, values) : load_some(values, count);
}

INLINE void store(PART value, global REAL* values, int count) {
  if (count >= LANES) {
    VSTORE(REAL, LANES, value, values);
  } else {
    store_some(value, values, count);
  }
}

// The slot of the element at a place in memory.
INLINE int slot_of(int place, bool is_frequency) {
  if (!is_frequency) place += MARGIN;
  const int n = place >= LENGTH / 2 ? place - LENGTH / 2 : place + (LENGTH - LENGTH / 2);
  if (!is_frequency) return n;
  return (n % FIRST * MIDDLE + n / FIRST % MIDDLE) * LAST + n / (FIRST * MIDDLE);
}

// Each takes the volume with that number in an array.
OUTLINED void load_tile(Complex* tile, global const Pair* array, long volume, const Tile* at,
                        bool is_frequency) {
  const Side side = is_frequency ? at->frequency : at->space;
  global const REAL* const start = (global const REAL*)(array + volume * side.volume + side.start);
  const int length = is_frequency ? LENGTH : SPACE_LENGTH;
  const int lines = at->lines;
  ROLLED for (int slot = length - length / 2; slot < LENGTH - length / 2; ++slot) tile[slot] =
      (Complex){0, 0};
#if IS_CONTIGUOUS
  for (int place = 0; place < length; place += HALF_LANES) {
    PART rows[LANES];
    UNROLL for (int line = 0; line < LANES; ++line) rows[line] =
        load(start + 2 * (min(line, lines - 1) * length + place), 2 * (length - place));
    transpose(rows);
    UNROLL for (int i = 0; i < HALF_LANES; ++i) {
      if (place + i < length)
        tile[slot_of(place + i, is_frequency)] = (Complex){rows[2 * i], rows[2 * i + 1]};
    }
  }
#else
  const long step = 2 * at->step;
  for (int place = 0; place < length; ++place) {
    global const REAL* const row = start + place * step;
    tile[slot_of(place, is_frequency)] =
        unzipped(load(row, 2 * lines), load(row + LANES, 2 * lines - LANES));
  }
#endif
}

OUTLINED void store_tile(const Complex* tile, global Pair* array, long volume, const Tile* at,
                         bool is_frequency) {
  const Side side = is_frequency ? at->frequency : at->space;
  global REAL* const start = (global REAL*)(array + volume * side.volume + side.start);
  const int length = is_frequency ? LENGTH : SPACE_LENGTH;
  const int lines = at->lines;
#if IS_CONTIGUOUS
  for (int place = 0; place < length; place += HALF_LANES) {
    PART rows[LANES];
    UNROLL for (int i = 0; i < HALF_LANES; ++i) {
      const Complex value = tile[slot_of(min(place + i, length - 1), is_frequency)];
      rows[2 * i] = value.re;
      rows[2 * i + 1] = value.im;
    }
    transpose(rows);
    UNROLL for (int line = 0; line < LANES; ++line) {
      if (line < lines)
        store(rows[line], start + 2 * (line * length + place), 2 * (length - place));
    }
  }
#else
  const long step = 2 * at->step;
  for (int place = 0; place < length; ++place) {
    const Complex value = tile[slot_of(place, is_frequency)];
    global REAL* const row = start + place * step;
    store(zipped(value.re.lo, value.im.lo), row, 2 * lines);
    store(zipped(value.re.hi, value.im.hi), row + LANES, 2 * lines - LANES);
  }
#endif
}

// `images` and `maps` have a tile for each set.
OUTLINED void forward_stages(Complex* tile, const Complex* images, const Complex* maps,
                             global const Pair* roots) {
  ROLLED for (int number = 0; number < LENGTH / FIRST; ++number) {
    Complex v[FIRST];
    UNROLL for (int r = 0; r < FIRST; ++r) {
      const int slot = number + r * (LENGTH / FIRST);
      v[r] = EXPANDS ? product(images[slot], maps[slot]) : tile[slot];
      for (int set = 1; EXPANDS && set < SETS; ++set)
        v[r] = add_product(v[r], images[set * LENGTH + slot], maps[set * LENGTH + slot]);
    }
    DFT(FIRST)(v);
    TWIDDLE(v, FIRST, number);
    UNROLL for (int r = 0; r < FIRST; ++r) tile[number + r * (LENGTH / FIRST)] = v[r];
  }
#if MIDDLE > 1
  ROLLED for (int number = 0; number < LENGTH / MIDDLE; ++number)
      BUTTERFLY(MIDDLE, MIDDLE * LAST, number, false);
#endif
}

OUTLINED void last_stage(Complex* tile, global const REAL* weights) {
  ROLLED for (int number = 0; number < LENGTH / LAST; ++number) {
    Complex v[LAST];
    UNROLL for (int r = 0; r < LAST; ++r) v[r] = tile[number * LAST + r];
    if (FORWARD) DFT(LAST)(v);
    UNROLL for (int r = 0; r < LAST; ++r) {
      const int place = place_of(first_frequency(number) + r * (LENGTH / LAST));
      if (WEIGHS)
        v[r] = scaled(v[r], WEIGHTS_VARY ? VLOAD(REAL, LANES, weights + place * LANES)
                                         : (PART)weights[place]);
      if (INVERSE) v[r] = swapped(v[r]);
    }
    if (INVERSE) DFT(LAST)(v);
    UNROLL for (int r = 0; r < LAST; ++r) tile[number * LAST + r] = v[r];
  }
}

OUTLINED void inverse_stages(Complex* tile, Complex* sums, const Complex* maps,
                             global const Pair* roots) {
#if MIDDLE > 1
  ROLLED for (int number = 0; number < LENGTH / MIDDLE; ++number)
      BUTTERFLY(MIDDLE, MIDDLE * LAST, number, true);
#endif
  ROLLED for (int number = 0; number < LENGTH / FIRST; ++number) {
    Complex v[FIRST];
    UNROLL for (int r = 0; r < FIRST; ++r) v[r] = tile[number + r * (LENGTH / FIRST)];
    TWIDDLE(v, FIRST, number);
    DFT(FIRST)(v);
    UNROLL for (int r = 0; r < FIRST; ++r) {
      const int slot = number + r * (LENGTH / FIRST);
      if (!COMBINES) tile[slot] = swapped(v[r]);
      for (int i = slot; COMBINES && i < slot + SETS * LENGTH; i += LENGTH)
        sums[i] = add_product(sums[i], swapped(v[r]), conjugate(maps[i]));
    }
  }
}

OUTLINED void transform_tile(const Tile* at, global const Pair* src, global Pair* dst,
                             global const Pair* all_maps, global const REAL* weights,
                             global const Pair* roots, int coils) {
  Complex tile[LENGTH];
  Complex images[EXPANDS ? SETS * LENGTH : 1];
  Complex maps[EXPANDS || COMBINES ? SETS * LENGTH : 1];
  Complex sums[COMBINES ? SETS * LENGTH : 1];
  for (int i = 0; COMBINES && i < SETS * LENGTH; ++i) sums[i] = (Complex){0, 0};
  for (int set = 0; EXPANDS && set < SETS; ++set)
    load_tile(images + set * LENGTH, src, at->frame * SETS + set, at, false);

  for (int coil = at->first_coil; coil < at->end_coil; ++coil) {
    const long own = at->frame * coils + coil;
    for (int set = 0; (EXPANDS || COMBINES) && set < SETS; ++set)
      load_tile(maps + set * LENGTH, all_maps + at->maps, set * coils + coil, at, false);
    if (!EXPANDS) load_tile(tile, src, own, at, !FORWARD);
    if (FORWARD) forward_stages(tile, images, maps, roots);
    last_stage(tile, weights + at->weights);
    if (INVERSE) inverse_stages(tile, sums, maps, roots);
    if (!COMBINES) store_tile(tile, dst, own, at, !INVERSE);
  }
  for (int set = 0; COMBINES && set < SETS; ++set)
    store_tile(sums + set * LENGTH, dst, at->frame * SETS + set, at, false);
}

// Neighbouring work items take neighbouring tiles, whose rows the cache has fetched together.
kernel void NAME(global const Pair* src, global Pair* dst, global const Pair* maps,
                 global const REAL* weights, global const Pair* roots, global const uint2* frames,
                 long inner, long outer, int coils, long tiles) {
  const long volume = get_global_id(0) / tiles;
  const int shares = COMBINES ? 1 : coils;
  const Tile at = locate(get_global_id(0) % tiles, volume % shares, volume / shares, inner, outer,
                         coils, frames);
  transform_tile(&at, src, dst, maps, weights, roots, coils);
}
