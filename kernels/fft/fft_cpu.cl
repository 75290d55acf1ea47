// The Fourier kernel for CPUs; see lines.cl. A work item takes a tile, with a line in each vector
// lane. Lengths and radices are arguments, so one program serves every transform of a precision.
//
// `steps` has the slot in the tile at which each element starts; with a chirp, the exchanges that
// take elements there; and then the radices.
// The stages work in place, and leave the frequencies in their order.
// MAY_RUN_ALONG and MAY_RUN_ACROSS leave out the ways to move a tile that a program will not need.
#include <ndcl/fft/hooks.cl>
#include <ndcl/fft/lanes.cl>
#include <ndcl/fft/packed.cl>

// The values of all lines at one place.
typedef union {
  PART half_row[2];
  Pair each[LANES];
} Row;

// A tile's lines in one array.
typedef struct {
  long start[LANES];
  long step;
  int places;
  // Whether those of each half are neighbours.
  bool is_side_by_side;
} Side;

// The first line in half a tile. Where lines lie side by side, no half straddles two such rows. The
// last overlaps the one before instead, which is in the same tile, so that all can work in place.
OUTLINED long first_line(const Lines* lines, long number) {
  const long inner = lines->inner;
  if (inner < HALF_LANES) return min(number * HALF_LANES, lines->count - 1);
  const long needed = (inner + HALF_LANES - 1) / HALF_LANES;
  const long halves = needed + (inner % HALF_LANES != 0 && needed % 2 != 0);
  const long row = number / halves;
  const long place = max(number - row * halves - (halves - needed), 0L) * HALF_LANES;
  return min(row * inner + min(place, inner - HALF_LANES), lines->count - HALF_LANES);
}

// Lanes past the last line repeat it.
OUTLINED void locate(Side* side, const Lines* lines, const long* firsts, long across, int places) {
  side->step = across;
  side->places = places;
  side->is_side_by_side = true;
  ROLLED for (int part = 0; part < 2; ++part) {
    long* const start = side->start + part * HALF_LANES;
    const long count = lines->count - firsts[part];
    long place = firsts[part] % across;
    side->is_side_by_side &= place + HALF_LANES <= across;
    start[0] = line_start(firsts[part], across, places);
    ROLLED for (int lane = 1; lane < HALF_LANES; ++lane) {
      if (++place == across) place = 0;
      const long gap = place == 0 ? across * (places - 1) + 1 : 1;
      start[lane] = start[lane - 1] + (lane < count ? gap : 0);
    }
  }
}

// Values on their way through a hook: from a tile unless they are loaded, and into one unless they
// are stored.
typedef struct {
  local Complex* from;
  Pair scale;
  local Complex* to;
  // Null leaves them in their order.
  global const int* slots;
  REAL sign;
} Move;

INLINE int element_at(int place, int origin, int length) {
  return place >= origin ? place - origin : place - origin + length;
}

INLINE Complex taken(Move move, int n) {
  return (Complex){move.from[n].re * move.scale.x, move.from[n].im * move.scale.y};
}

INLINE void put(Move move, int n, Complex value) {
  move.to[move.slots ? move.slots[n] : n] = (Complex){value.re, value.im * move.sign};
}

// What the next tile will move, if the hook's first array lies as the lines do.
INLINE void prefetch_pair(int hook, long index, MEMORY_PARAMETERS) {
  if (hook == LOAD) PREFETCH(src + index * PARTS_OF(loaded_t));
  if (hook == STORE) PREFETCH(dst + index * PARTS_OF(result_t));
}

#if IS_UNHOOKED
#define UNROLL_UNHOOKED UNROLL
#else
#define UNROLL_UNHOOKED ROLLED
#endif

INLINE void move_tile(int hook, Move move, const Side* side, const Lines* lines,
                      MEMORY_PARAMETERS) {
  const int places = side->places, origin = lines->origin, length = lines->length;
  const long step = side->step;
#define ELEMENT(place) element_at(place, origin, length)
#if PAIRS == LANES
  // Every row is one pack, and the compiler may keep the parts apart on their way through the hook.
  ROLLED for (long place = 0, index = side->start[0]; place < places; ++place, index += step) {
    const Complex value = hook == LOAD ? (Complex){0, 0} : taken(move, ELEMENT(place));
    Lanes re = {value.re}, im = {value.im};
    Pack pack;
    UNROLL for (int i = 0; i < LANES; ++i) pack.pair[i] = (Pair)(re.each[i], im.each[i]);
    prefetch_pair(hook, index + LANES, MEMORY);
    hook_pack(hook, &pack, index, MEMORY);
    UNROLL for (int i = 0; i < LANES; ++i) re.each[i] = pack.pair[i].x, im.each[i] = pack.pair[i].y;
    if (hook != STORE) put(move, ELEMENT(place), (Complex){re.all, im.all});
  }
#else
  if (MAY_RUN_ALONG && step == 1 && places >= HALF_LANES) {
    ROLLED for (int next = 0; next < places; next += HALF_LANES) {
      const int place = min(next, places - HALF_LANES);
      PART rows[LANES];
      if (hook != LOAD) {
        UNROLL for (int i = 0; i < HALF_LANES; ++i) {
          const Complex value = taken(move, ELEMENT(place + i));
          rows[2 * i] = value.re;
          rows[2 * i + 1] = value.im;
        }
        transpose(rows);
      }
      UNROLL_UNHOOKED for (int i = 0; i < LANES; ++i) {
        Pack pack = {hook == LOAD ? 0 : rows[i]};
        prefetch_pair(hook, side->start[0] + (places + next) * LANES + i * HALF_LANES, MEMORY);
        hook_pack(hook, &pack, side->start[i] + place, MEMORY);
        rows[i] = pack.all;
      }
      if (hook == STORE) continue;
      transpose(rows);
      UNROLL for (int i = 0; i < HALF_LANES; ++i)
          put(move, ELEMENT(place + i), (Complex){rows[2 * i], rows[2 * i + 1]});
    }
    return;
  }
  const bool is_side_by_side = MAY_RUN_ACROSS && side->is_side_by_side;
  const long starts[2] = {side->start[0], side->start[HALF_LANES]};
  ROLLED for (int place = 0; place < places; ++place) {
    Complex value = hook == LOAD ? (Complex){0, 0} : taken(move, ELEMENT(place));
    PART row[2] = {zipped(value.re.lo, value.im.lo), zipped(value.re.hi, value.im.hi)};
    if (is_side_by_side) {
      UNROLL for (int i = 0; i < 2; ++i) {
        Pack pack = {row[i]};
        prefetch_pair(hook, starts[i] + place * step + LANES, MEMORY);
        hook_pack(hook, &pack, starts[i] + place * step, MEMORY);
        row[i] = pack.all;
      }
    } else {
      Pack packs[2] = {{row[0]}, {row[1]}};
      UNROLL_UNHOOKED for (int i = 0; i < LANES; ++i) hook_pair(
          hook, packs + i / HALF_LANES, i % HALF_LANES, side->start[i] + place * step, MEMORY);
      row[0] = packs[0].all;
      row[1] = packs[1].all;
    }
    if (hook != STORE) put(move, ELEMENT(place), unzipped(row[0], row[1]));
  }
#endif
}

#define MOVER(name, hook)                                                                         \
  OUTLINED void name(const Move* move, const Side* side, const Lines* lines, MEMORY_PARAMETERS) { \
    move_tile(hook, *move, side, lines, MEMORY);                                                  \
  }

MOVER(load_tile, LOAD)
MOVER(pass_tile_on, MIDDLE)
MOVER(store_tile, STORE)

// A stage joins `radix` transforms of `done` elements each.
#define FOR_EACH_BUTTERFLY(radix)                                                      \
  ROLLED for (local Complex* block = tile; block < tile + size; block += done * radix) \
      ROLLED for (int k = 0; k < done; ++k)
#define VALUE(r) block[k + (r)*done]
#define TURNED(r) times_root(VALUE(r), roots[(r)*done + k - 1])

#define STAGE(radix)                                                                               \
  OUTLINED void stage_##radix(local Complex* tile, int size, int done, global const Pair* roots) { \
    FOR_EACH_BUTTERFLY(radix) {                                                                    \
      Complex v[radix];                                                                            \
      UNROLL for (int r = 0; r < radix; ++r) v[r] = VALUE(r);                                      \
      if (k > 0) UNROLL for (int r = 1; r < radix; ++r) v[r] = TURNED(r);                          \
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
OUTLINED void turn_for_rest(local Complex* tile, const Lines* lines, const long* firsts,
                            global const Pair* turns) {
  enum { RUN = 32 };
  long places[LANES];
  ROLLED for (int i = 0; i < LANES; ++i) places[i] =
      min(firsts[i / HALF_LANES] + i % HALF_LANES, lines->count - 1) / lines->inner % lines->rest;
  Complex low[RUN];
  Complex high;
  ROLLED for (int n = 0; n < lines->length; ++n) {
    if (n < RUN) low[n] = lane_roots(turns, lines->turn_bits, places, n);
    if (n % RUN == 0) high = lane_roots(turns, lines->turn_bits, places, n);
    tile[n] = product(tile[n], product(high, low[n % RUN]));
  }
}

// The conjugates of the packed values go to their slots, for an inverse transform.
OUTLINED void pack_spectrum(local const Complex* from, local Complex* to, int m,
                            global const int* slots, global const Pair* turns) {
  ROLLED for (int k = 0; 2 * k <= m; ++k) {
    Complex own = from[k], opposite = from[m - k];
    pack_both(&own, &opposite, turns[k], k == 0);
    to[slots[k > 0 ? m - k : 0]] = conjugate(opposite);
    to[slots[k]] = conjugate(own);
  }
}

OUTLINED void unpack_spectrum(local Complex* tile, int m, global const Pair* turns) {
  tile[m] = tile[0];
  ROLLED for (int k = 0; 2 * k <= m; ++k) {
    Complex own = tile[k], opposite = tile[m - k];
    unpack_both(&own, &opposite, turns[k]);
    tile[k] = own;
    tile[m - k] = opposite;
  }
}

// Lets a move end where a transform starts.
INLINE void aim(Move* move, local Complex* tile, const Lines* lines, REAL sign,
                global const int* steps) {
  const bool is_spectrum = MAY_BE_REAL && lines->is_real && sign < 0;
  move->to = tile;
  move->slots = is_spectrum ? 0 : steps;
  move->sign = is_spectrum ? 1 : sign;
}

// Transforms what a move has brought, and starts the next one. It returns the tile that is free.
OUTLINED local Complex* transform(Move* move, local Complex* spare, const Lines* lines, REAL sign,
                                  REAL scale, global const int* steps, global const Pair* roots,
                                  global const Pair* chirp, global const Pair* turns) {
  local Complex* tile = move->to;
  if (MAY_BE_REAL && lines->is_real && sign < 0) {
    pack_spectrum(tile, spare, lines->length, steps, turns);
    tile = spare;
    spare = move->to;
  }
  if (MAY_HAVE_CHIRP && lines->size > lines->length) {
    convolve_with_chirp(tile, lines, steps, roots, chirp);
  } else {
    run_stages(tile, lines->size, steps + lines->size, roots);
  }
  if (MAY_BE_REAL && lines->is_real && sign > 0) unpack_spectrum(tile, lines->length, turns);
  move->from = tile;
  move->scale = (Pair)(scale, scale * sign);
  return spare;
}

OUTLINED void transform_tile(long number, const Lines* lines, const REAL* signs, const REAL* scales,
                             global const Pair* roots, global const Pair* chirp,
                             global const Pair* turns, global const int* steps, local Complex* tile,
                             MEMORY_PARAMETERS) {
  const long firsts[2] = {first_line(lines, 2 * number), first_line(lines, 2 * number + 1)};
  Side side;
  Move move;
  locate(&side, lines, firsts, lines->inner * lines->rest,
         lines->length + (lines->is_real && signs[0] < 0));
  aim(&move, tile, lines, signs[0], steps);
  load_tile(&move, &side, lines, MEMORY);
  local Complex* const spare = transform(&move, tile + lines->size + 1, lines, signs[0], scales[0],
                                         steps, roots, chirp, turns);
  if (IS_UNHOOKED && lines->rest > 1) turn_for_rest(tile, lines, firsts, turns);
  if (IS_TWICE) {
    if (lines->is_real) locate(&side, lines, firsts, 1, lines->length + (signs[0] > 0));
    aim(&move, spare, lines, signs[1], steps);
    pass_tile_on(&move, &side, lines, MEMORY);
    transform(&move, move.from, lines, signs[1], scales[1], steps, roots, chirp, turns);
  }
  if (side.step != lines->inner || side.places != lines->kept)
    locate(&side, lines, firsts, lines->inner, lines->kept);
  store_tile(&move, &side, lines, MEMORY);
}

// A sign is that of the imaginary parts on the way in and out, and a scale is for the way out.
kernel void fft_cpu(global const input_t* src, global output_t* dst, Lines lines, REAL sign,
                    REAL scale, REAL second_sign, REAL second_scale, global const Pair* roots,
                    global const Pair* chirp, global const Pair* turns, global const int* steps,
                    local PART* memory HOOK_PARAMETERS) {
  const REAL signs[2] = {sign, second_sign}, scales[2] = {scale, second_scale};
  transform_tile(get_global_id(0), &lines, signs, scales, roots, chirp, turns, steps,
                 (local Complex*)memory, MEMORY);
}
