// The line kernel for CPUs; see lines.cl. A work item takes a tile, with a line in each vector
// lane. One program serves all lengths and kinds of work. Macros: CAPACITY, for the slots of all
// of a work item's tiles.
#include <ndcl/fft/lanes.cl>
#include <ndcl/mri/stages_cpu.cl>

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

// How a tile's lines lie on one side.
typedef struct {
  Side side;
  long step;
  int lines, length;
  // The slot in a tile of each element in memory.
  global const int* slots;
} Lines;

// Each takes the volume with that number in an array.
OUTLINED void load_tile(Complex* restrict tile, global const Pair* array, long volume,
                        const Lines* restrict at) {
  global const REAL* const start =
      (global const REAL*)(array + volume * at->side.volume + at->side.start);
  const int length = at->length, lines = at->lines;
  if (at->step != 1) {
    ROLLED for (int place = 0; place < length; ++place) {
      global const REAL* const row = start + place * 2 * at->step;
      PREFETCH(row + 16 * at->step);  // A CPU does not foresee the jump from one row to the next.
      tile[at->slots[place]] = unzipped(load(row, 2 * lines), load(row + LANES, 2 * lines - LANES));
    }
    return;
  }
  ROLLED for (int place = 0; place < length; place += HALF_LANES) {
    PART rows[LANES];
    UNROLL for (int line = 0; line < LANES; ++line) rows[line] =
        load(start + 2 * (min(line, lines - 1) * length + place), 2 * (length - place));
    transpose(rows);
    UNROLL for (int i = 0; i < HALF_LANES; ++i) {
      if (place + i < length) tile[at->slots[place + i]] = (Complex){rows[2 * i], rows[2 * i + 1]};
    }
  }
}

OUTLINED void store_tile(const Complex* restrict tile, global Pair* array, long volume,
                         const Lines* restrict at) {
  global REAL* const start = (global REAL*)(array + volume * at->side.volume + at->side.start);
  const int length = at->length, lines = at->lines;
  if (at->step != 1) {
    ROLLED for (int place = 0; place < length; ++place) {
      const Complex value = tile[at->slots[place]];
      global REAL* const row = start + place * 2 * at->step;
      store(zipped(value.re.lo, value.im.lo), row, 2 * lines);
      store(zipped(value.re.hi, value.im.hi), row + LANES, 2 * lines - LANES);
    }
    return;
  }
  ROLLED for (int place = 0; place < length; place += HALF_LANES) {
    PART rows[LANES];
    UNROLL for (int i = 0; i < HALF_LANES; ++i) {
      const Complex value = tile[at->slots[min(place + i, length - 1)]];
      rows[2 * i] = value.re;
      rows[2 * i + 1] = value.im;
    }
    transpose(rows);
    UNROLL for (int line = 0; line < LANES; ++line) {
      if (line < lines)
        store(rows[line], start + 2 * (line * length + place), 2 * (length - place));
    }
  }
}

OUTLINED void clear(Complex* values, int count) {
  ROLLED for (int i = 0; i < count; ++i) values[i] = (Complex){0, 0};
}

// `images`, `maps` and `sums` have a tile for each set.
INLINE void expand(Complex* tile, const Complex* images, const Complex* maps, Work work) {
  ROLLED for (int i = 0; i < work.length; ++i) tile[i] = product(images[i], maps[i]);
  ROLLED for (int first = work.length; first < work.sets * work.length; first += work.length) {
    ROLLED for (int i = 0; i < work.length; ++i) tile[i] =
        add_product(tile[i], images[first + i], maps[first + i]);
  }
}

INLINE void combine(Complex* sums, const Complex* tile, const Complex* maps, Work work) {
  ROLLED for (int first = 0; first < work.sets * work.length; first += work.length) {
    ROLLED for (int i = 0; i < work.length; ++i) sums[first + i] =
        add_product(sums[first + i], tile[i], conjugate(maps[first + i]));
  }
}

INLINE void weigh(Complex* tile, global const REAL* weights, global const int* slots, Work work) {
  ROLLED for (int place = 0; place < work.length; ++place) {
    const PART weight =
        work.weights_vary ? VLOAD(REAL, LANES, weights + place * LANES) : (PART)weights[place];
    tile[slots[place]] = scaled(tile[slots[place]], weight);
  }
}

// `table` has the slots of the frequencies, those of the side of space, and the radices.
OUTLINED void transform_tile(const Tile* at, global const Pair* src, global Pair* dst,
                             global const Pair* all_maps, global const REAL* weights,
                             global const Pair* roots, int coils, Work work,
                             global const int* table) {
  const Lines frequency = {at->frequency, at->step, at->lines, work.length, table};
  const Lines space = {at->space, at->step, at->lines, work.space_length, table + work.length};
  const Transform transform = {work.length, space.slots + work.space_length, roots};
  const int length = work.length, sets = work.sets;
  const int zeros = length - work.space_length, first_zero = (work.space_length + 1) / 2;

  Complex tile[CAPACITY];
  Complex* const maps = tile + length;
  Complex* const images = maps + sets * length;
  Complex* const sums = images + (work.expands ? sets * length : 0);
  if (work.combines) clear(sums, sets * length);
  ROLLED for (int set = 0; set < sets && (work.expands || work.combines); ++set) {
    clear(maps + set * length + first_zero, zeros);
    if (!work.expands) continue;
    clear(images + set * length + first_zero, zeros);
    load_tile(images + set * length, src, at->frame * sets + set, &space);
  }

  ROLLED for (int coil = at->first_coil; coil < at->end_coil; ++coil) {
    const long own = at->frame * coils + coil;
    ROLLED for (int set = 0; set < sets && (work.expands || work.combines); ++set)
        load_tile(maps + set * length, all_maps + at->maps, set * coils + coil, &space);
    if (work.expands) {
      expand(tile, images, maps, work);
    } else {
      clear(tile + first_zero, zeros);
      load_tile(tile, src, own, work.forward ? &space : &frequency);
    }
    if (work.forward) forward_stages(tile, &transform);
    if (work.weighs) weigh(tile, weights + at->weights, frequency.slots, work);
    if (work.inverse) inverse_stages(tile, &transform);
    if (work.combines) {
      combine(sums, tile, maps, work);
    } else {
      store_tile(tile, dst, own, work.inverse ? &space : &frequency);
    }
  }
  ROLLED for (int set = 0; work.combines && set < sets; ++set)
      store_tile(sums + set * length, dst, at->frame * sets + set, &space);
}

// Neighbouring work items take neighbouring tiles, whose rows the cache has fetched together.
kernel void lines(global const Pair* src, global Pair* dst, global const Pair* maps,
                  global const REAL* weights, global const Pair* roots, global const uint2* frames,
                  long inner, long outer, int coils, long tiles, Work work,
                  global const int* table) {
  const Tile at = locate(work, get_global_id(0), tiles, inner, outer, coils, frames);
  transform_tile(&at, src, dst, maps, weights, roots, coils, work, table);
}
