// The Fourier kernel for CPUs; see lines.cl. A work item takes a tile, with a line in each vector
// lane. Lengths and radices are arguments, so one program serves every transform of a precision.
//
// `steps` has the slot in the tile at which each element starts; with a chirp, the exchanges that
// take elements there; and then the radices.
// The stages work in place, and leave the frequencies in their order.
#include <ndcl/fft/lanes.cl>

// The values of all lines at one place.
typedef union {
  PART half_row[2];
  Pair each[LANES];
} Row;

// A tile's lines in one array. Lanes past the last line repeat it.
typedef struct {
  long start[LANES];
  long step;
  bool is_side_by_side;
} Side;

OUTLINED void locate(Side* side, const Lines* lines, long first, long across) {
  const int count = min((long)LANES, lines->count - first);
  long place = first % across;
  side->step = across;
  side->is_side_by_side = place + LANES <= across;
  side->start[0] = line_start(first, across, lines->length);
  ROLLED for (int lane = 1; lane < LANES; ++lane) {
    if (++place == across) place = 0;
    const long gap = place == 0 ? across * (lines->length - 1) + 1 : 1;
    side->start[lane] = side->start[lane - 1] + (lane < count ? gap : 0);
  }
}

INLINE int element_at(int place, const Lines* lines) {
  return place_in_line(place, lines->length - lines->origin, lines->length);
}

OUTLINED void load_tile(local Complex* tile, global const Pair* src, const Side* side,
                        const Lines* lines, global const int* slots, REAL sign) {
  const int length = lines->length;
#define PUT(place, re, im)                            \
  tile[slots[element_at(place, lines)]] = (Complex) { \
    re, (im)*sign                                     \
  }
  if (side->step == 1 && length >= HALF_LANES) {
    ROLLED for (int next = 0; next < length; next += HALF_LANES) {
      const int place = min(next, length - HALF_LANES);
      PART rows[LANES];
      UNROLL for (int i = 0; i < LANES; ++i) rows[i] =
          VLOAD(REAL, LANES, src + side->start[i] + place);
      transpose(rows);
      UNROLL for (int i = 0; i < HALF_LANES; ++i) PUT(place + i, rows[2 * i], rows[2 * i + 1]);
    }
    return;
  }
  ROLLED for (int place = 0; place < length; ++place, src += side->step) {
    Complex value;
    if (side->is_side_by_side) {
      global const Pair* const row = src + side->start[0];
      PREFETCH(row + LANES);
      PREFETCH(row + LANES + HALF_LANES);
      value = unzipped(VLOAD(REAL, LANES, row), VLOAD(REAL, LANES, row + HALF_LANES));
    } else {
      Row row;
      UNROLL for (int i = 0; i < LANES; ++i) row.each[i] = src[side->start[i]];
      value = unzipped(row.half_row[0], row.half_row[1]);
    }
    PUT(place, value.re, value.im);
  }
}

OUTLINED void store_tile(local const Complex* tile, global Pair* dst, const Side* side,
                         const Lines* lines, Pair scale) {
  const int length = lines->length;
  if (side->step == 1 && length >= HALF_LANES) {
    ROLLED for (int next = 0; next < length; next += HALF_LANES) {
      const int place = min(next, length - HALF_LANES);
      PART rows[LANES];
      UNROLL for (int i = 0; i < HALF_LANES; ++i) {
        const Complex value = tile[element_at(place + i, lines)];
        rows[2 * i] = value.re * scale.x;
        rows[2 * i + 1] = value.im * scale.y;
      }
      transpose(rows);
      UNROLL for (int i = 0; i < LANES; ++i)
          VSTORE(REAL, LANES, rows[i], dst + side->start[i] + place);
    }
    return;
  }
  ROLLED for (int place = 0; place < length; ++place, dst += side->step) {
    const Complex value = tile[element_at(place, lines)];
    const PART re = value.re * scale.x;
    const PART im = value.im * scale.y;
    const Row row = {{zipped(re.lo, im.lo), zipped(re.hi, im.hi)}};
    if (side->is_side_by_side) {
      VSTORE(REAL, LANES, row.half_row[0], dst + side->start[0]);
      VSTORE(REAL, LANES, row.half_row[1], dst + side->start[0] + HALF_LANES);
    } else {
      ROLLED for (int i = 0; i < LANES; ++i) dst[side->start[i]] = row.each[i];
    }
  }
}

// A stage joins `radix` transforms of `done` elements each.
#define FOR_EACH_BUTTERFLY(radix)                                                      \
  ROLLED for (local Complex* block = tile; block < tile + size; block += done * radix) \
      ROLLED for (int k = 0; k < done; ++k)
#define VALUE(r) block[k + (r)*done]
#define TURNED(r) times_root(VALUE(r), roots[(r)*done + k - 1])

#define STAGE(radix)                                                                               \
  OUTLINED void stage_##radix(local Complex* tile, int size, int done, global const Pair* roots) { \
    FOR_EACH_BUTTERFLY(radix) {                                                                    \
      Complex v[radix] = {VALUE(0)};                                                               \
      UNROLL for (int r = 1; r < radix; ++r) v[r] = TURNED(r);                                     \
      dft_##radix(v);                                                                              \
      UNROLL for (int r = 0; r < radix; ++r) VALUE(r) = v[r];                                      \
    }                                                                                              \
  }

STAGE(2)
STAGE(3)
STAGE(4)
STAGE(5)
STAGE(6)
STAGE(8)

// For an odd radix, whose roots of unity are `circle`. The frequencies f and -f share their sums of
// cosines and of sines.
OUTLINED void odd_stage(local Complex* tile, int size, int done, global const Pair* roots,
                        int radix, global const Pair* circle) {
  Complex even[MAX_PRIME / 2 + 1];
  Complex odd[MAX_PRIME / 2 + 1];
  FOR_EACH_BUTTERFLY(radix) {
    const Complex first = VALUE(0);
    Complex total = first;
    ROLLED for (int r = 1; r <= radix / 2; ++r) {
      const Complex a = TURNED(r);
      const Complex b = TURNED(radix - r);
      even[r] = sum_of(a, b);
      odd[r] = difference(b, a);
      total = sum_of(total, even[r]);
    }
    VALUE(0) = total;
    ROLLED for (int f = 1; f <= radix / 2; ++f) {
      Complex cosines = first;
      Complex sines = {0, 0};
      ROLLED for (int r = 1, step = f; r <= radix / 2; ++r, step = place_in_line(step, f, radix)) {
        cosines = add_scaled(cosines, even[r], circle[step].x);
        sines = add_scaled(sines, odd[r], circle[step].y);
      }
      VALUE(f) = sum_of(cosines, times_minus_i(sines));
      VALUE(radix - f) = difference(cosines, times_minus_i(sines));
    }
  }
}

// From transforms of `done` elements to those of `size`. After the stages' roots come those of
// unity for each radix, from `circle` on.
OUTLINED void join_up_to(local Complex* tile, int size, int done, global const int* radices,
                         global const Pair* roots, global const Pair* circle) {
  ROLLED for (; done < size; circle += *radices, done *= *radices++) {
    // clang-format off
    switch (*radices) {
      case 2: stage_2(tile, size, done, roots); break;
      case 3: stage_3(tile, size, done, roots); break;
      case 4: stage_4(tile, size, done, roots); break;
      case 5: stage_5(tile, size, done, roots); break;
      case 6: stage_6(tile, size, done, roots); break;
      case 8: stage_8(tile, size, done, roots); break;
      default: odd_stage(tile, size, done, roots, *radices, circle);
    }
    // clang-format on
  }
}

// The first stages run on one block at a time, which stays in the first-level cache.
OUTLINED void run_stages(local Complex* tile, int size, global const int* radices,
                         global const Pair* roots) {
  global const Pair* const circles = roots + size - 1;
  int block = 1, stages = 0, circle = 0;
  ROLLED while (block < size && block * radices[stages] * sizeof(Complex) <= 32 << 10) {
    block *= radices[stages];
    circle += radices[stages++];
  }
  ROLLED for (int first = 0; first < size; first += block)
      join_up_to(tile + first, block, 1, radices, roots, circles);
  join_up_to(tile, size, block, radices + stages, roots, circles + circle);
}

OUTLINED void convolve_with_chirp(local Complex* tile, const Lines* lines, global const int* steps,
                                  global const Pair* roots, global const Pair* chirp) {
  const int length = lines->length;
  const int size = lines->size;
  ROLLED for (int n = 0; n < length; ++n) tile[steps[n]] = times_root(tile[steps[n]], chirp[n]);
  ROLLED for (int n = length; n < size; ++n) tile[steps[n]] = (Complex){0, 0};
  run_stages(tile, size, steps + 2 * size, roots);
  ROLLED for (int n = 0; n < size; ++n) tile[n] = conjugate(times_root(tile[n], chirp[length + n]));
  ROLLED for (int n = 0; n < size; ++n) {
    const Complex own = tile[n];
    tile[n] = tile[steps[size + n]];
    tile[steps[size + n]] = own;
  }
  run_stages(tile, size, steps + 2 * size, roots);
  ROLLED for (int n = 0; n < length; ++n) tile[n] = times_root(conjugate(tile[n]), chirp[n]);
}

// For each lane, root number `power` times its line's place in the rest.
OUTLINED Complex lane_roots(global const Pair* turns, int bits, const long* places, int power) {
  Row row;
  ROLLED for (int i = 0; i < LANES; ++i) row.each[i] = long_root(turns, bits, places[i] * power);
  return unzipped(row.half_row[0], row.half_row[1]);
}

// Roots are gathered lane by lane, so most are made as the product of two that have been.
OUTLINED void turn_for_rest(local Complex* tile, const Lines* lines, long first,
                            global const Pair* turns) {
  enum { RUN = 32 };
  long places[LANES];
  ROLLED for (int i = 0; i < LANES; ++i) places[i] =
      min(first + i, lines->count - 1) / lines->inner % lines->rest;
  Complex low[RUN];
  Complex high;
  ROLLED for (int n = 0; n < lines->length; ++n) {
    if (n < RUN) low[n] = lane_roots(turns, lines->turn_bits, places, n);
    if (n % RUN == 0) high = lane_roots(turns, lines->turn_bits, places, n);
    tile[n] = product(tile[n], product(high, low[n % RUN]));
  }
}

// `sign` is that of the imaginary parts on the way in, and `scale` is for both on the way out.
kernel void fft_cpu(global const Pair* src, global Pair* dst, Lines lines, REAL sign, REAL scale,
                    global const Pair* roots, global const Pair* chirp, global const Pair* turns,
                    global const int* steps, local PART* memory) {
  local Complex* const tile = (local Complex*)memory;
  const long first = get_global_id(0) * LANES;
  Side side;
  locate(&side, &lines, first, lines.inner * lines.rest);
  load_tile(tile, src, &side, &lines, steps, sign);
  if (lines.size == lines.length) {
    run_stages(tile, lines.size, steps + lines.size, roots);
  } else {
    convolve_with_chirp(tile, &lines, steps, roots, chirp);
  }
  if (lines.rest > 1) {
    turn_for_rest(tile, &lines, first, turns);
    locate(&side, &lines, first, lines.inner);
  }
  store_tile(tile, dst, &side, &lines, (Pair)(scale, scale * sign));
}
