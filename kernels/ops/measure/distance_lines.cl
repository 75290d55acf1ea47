// From squared distances g to the least g[j] + (i - j)^2 along the middle axis of inner x length x
// outer. Where zeros are near, elements look outwards until nothing further can win. A line that
// takes too many steps for that gets its lower envelope instead (Maurer et al., 2003). Macros:
// those of vector.cl; STEPS and AT_ONCE, for looking outwards; AHEAD; and PIECE.
#include <ndcl/core/vector.cl>
#include <ndcl/engines/border.cl>

#if IS_CPU
// Which method a line gets depends on the others of its tile, and so on the slab. Both must round
// alike, but only the envelope's scalars would be fused.
#pragma OPENCL FP_CONTRACT OFF
#endif

typedef struct {
  long inner, length, lines, is_last;
} lines_t;

INLINE vector_t finished(vector_t squares, const lines_t* layout) {
  if (!layout->is_last) return squares;
  const vector_t root = sqrt(squares);
  if (IS_CPU) return root;
  // A GPU's root may miss even a whole number.
  return squares > 0 && squares < INFINITY ? root + fma(-root, root, squares) / (2 * root) : root;
}

// `kept` is room for the places whose parabolas make up the envelope.
OUTLINED void follow_envelope(global const real* g, global real* result, global int* kept,
                              index_t stride, real square, const lines_t* layout) {
  int count = 0, u = 0, v = 0;
  real at_u = 0, at_v = 0;
  for (int first = 0; first < layout->length; first += AHEAD) {
    // A GPU has too few lines to hide the wait for one load at a time.
    real ahead[AHEAD];
    UNROLL for (int i = 0; i < AHEAD; ++i) ahead[i] =
        first + i < layout->length ? g[(first + i) * stride] : INFINITY;
    UNROLL for (int i = 0; i < AHEAD; ++i) {
      const int w = first + i;
      const real at_w = ahead[i];
      if (at_w == INFINITY) continue;
      while (count > 1 && (at_v - at_u) * (w - v) - (at_w - at_v) * (v - u) >
                              square * (v - u) * (w - v) * (w - u)) {
        v = u, at_v = at_u;
        if (--count > 1) u = kept[(count - 2) * stride], at_u = g[u * stride];
      }
      kept[count++ * stride] = w;
      u = v, at_u = at_v, v = w, at_v = at_w;
    }
  }
  if (count == 0) at_v = INFINITY;
  for (int i = layout->length; i-- > 0;) {
#define HEIGHT(place, at) (at + (real)(i - place) * (i - place) * square)
    while (count > 1 && HEIGHT(u, at_u) <= HEIGHT(v, at_v)) {
      v = u, at_v = at_u;
      if (--count > 1) u = kept[(count - 2) * stride], at_u = g[u * stride];
    }
#if IS_CPU
    result[i * stride] = HEIGHT(v, at_v);
#else
    result[i * stride] = finished(HEIGHT(v, at_v), layout);
#endif
  }
}

INLINE index_t start_of(index_t line, const lines_t* layout) {
  const index_t place = next_digit(&line, layout->inner);
  return place + line * (index_t)(layout->inner * layout->length);
}

#if IS_CPU

INLINE real greatest_lane(vector_t vector) {
  const lanes_t lanes = {vector};
  real greatest = lanes.lane[0];
  UNROLL for (int i = 1; i < LANES; ++i) greatest =
      greatest > lanes.lane[i] ? greatest : lanes.lane[i];
  return greatest;
}

// Each lane has a line. False if the places take more than STEPS on average.
INLINE bool look_outwards(global const vector_t* g, global vector_t* result, int length,
                          real square) {
  const int last = length - 1;
  long allowed = 16 * STEPS;
  for (int i = 0; i < length; ++i, allowed += STEPS) {
    vector_t best = g[i];
    for (int k = 1; k <= max(i, last - i) && greatest_lane(best) > (real)k * k * square;
         k += AT_ONCE) {
      if ((allowed -= AT_ONCE) < 0) return false;
      UNROLL for (int n = k; n < k + AT_ONCE; ++n) {
        const vector_t before = g[max(i - n, 0)], after = g[min(i + n, last)];
        const vector_t other = (before < after ? before : after) + (real)n * n * square;
        best = other < best ? other : best;
      }
    }
    result[i] = best;
  }
  return true;
}

// A core copies tiles of LANES lines into its own part of `tiles`, where they stay in its cache.
kernel void measure_tiles(global const real* squares, global real* result, global real* tiles,
                          lines_t layout, REAL square) {
  const long length = layout.length, inner = layout.inner,
             count = (layout.lines + LANES - 1) / LANES;
  global real* const g = tiles + get_global_id(0) * 3 * length * LANES;
  global real* const own = g + length * LANES;
  for (long tile = count * get_global_id(0) / get_global_size(0);
       tile < count * (get_global_id(0) + 1) / get_global_size(0); ++tile) {
    const int lanes = min(layout.lines - tile * LANES, (long)LANES);
    long starts[LANES];
    ROLLED for (int lane = 0; lane < LANES; ++lane) starts[lane] =
        start_of(tile * LANES + min(lane, lanes - 1), &layout);
    const bool is_side_by_side = lanes == LANES && tile * LANES % inner + LANES <= inner;
    ROLLED for (long i = 0; i < length; ++i) {
      PREFETCH(squares + starts[0] + i * inner + LANES);
      if (is_side_by_side)
        ((global vector_t*)g)[i] = VLOAD(REAL, LANES, squares + starts[0] + i * inner);
      ROLLED for (int lane = 0; lane < LANES && !is_side_by_side; ++lane) g[i * LANES + lane] =
          squares[starts[lane] + i * inner];
    }
    if (!look_outwards((global vector_t*)g, (global vector_t*)own, length, square)) {
      ROLLED for (int lane = 0; lane < LANES; ++lane) follow_envelope(
          g + lane, own + lane, (global int*)(own + length * LANES), LANES, square, &layout);
    }
    const bool streams = is_side_by_side && inner % LANES == 0 &&
                         (size_t)result % sizeof(vector_t) == 0 && layout.lines * length >= 1 << 22;
    ROLLED for (long i = 0; i < length; ++i) {
      const lanes_t values = {finished(((global vector_t*)own)[i], &layout)};
      global real* const first = result + starts[0] + i * inner;
      if (streams) {
        STREAM_STORE(values.vector, (global vector_t*)first);
      } else if (is_side_by_side) {
        VSTORE(REAL, LANES, values.vector, first);
      } else {
        ROLLED for (int lane = 0; lane < lanes; ++lane) result[starts[lane] + i * inner] =
            values.lane[lane];
      }
    }
  }
}

#else

// `other` lies `gap` places beyond the piece's `end`. Unless it wins there, it wins nowhere.
INLINE void offer(real best[PIECE], int end, real other, real gap, real square) {
  if (other + gap * gap * square >= best[end]) return;
  UNROLL for (int i = 0; i < PIECE; ++i) {
    const int place = end == 0 ? i : end - i;
    best[place] = fmin(best[place], other + (gap + i) * (gap + i) * square);
  }
}

// An item keeps PIECE places of a line in registers, so that one load serves them all. It marks
// the line for all if it has to look further than STEPS.
kernel void measure_near(global const real* restrict squares, global real* restrict result,
                         global int* marks, lines_t layout, REAL square) {
  index_t piece = get_global_id(0);
  const index_t line = next_digit(&piece, layout.lines), start = start_of(line, &layout),
                stride = layout.inner;
  if (piece * PIECE >= layout.length || atomic_or(marks + line, 0) != 0) return;
  const int length = layout.length, first = piece * PIECE, last = first + PIECE - 1;
#define SQUARE_AT(place) \
  ((place) >= 0 && (place) < length ? squares[start + (place)*stride] : INFINITY)
  real own[PIECE], best[PIECE];
  UNROLL for (int i = 0; i < PIECE; ++i) best[i] = own[i] = SQUARE_AT(first + i);
  UNROLL for (int i = 0; i < PIECE; ++i) {
    UNROLL for (int j = 0; j < PIECE; ++j) best[i] =
        fmin(best[i], own[j] + (real)((i - j) * (i - j)) * square);
  }
  for (int k = 1;; k += AT_ONCE) {
    const real least = (real)k * k * square;
    const bool looks_before = first - k >= 0 && least < best[0],
               looks_after = last + k < length && least < best[PIECE - 1];
    if (!looks_before && !looks_after) break;
    if (k > STEPS) {
      atomic_or(marks + line, 1);
      return;
    }
    real before[AT_ONCE], after[AT_ONCE];
    UNROLL for (int n = 0; n < AT_ONCE; ++n) {
      before[n] = SQUARE_AT(first - k - n), after[n] = SQUARE_AT(last + k + n);
    }
    UNROLL for (int n = 0; n < AT_ONCE; ++n) {
      offer(best, 0, before[n], k + n, square);
      offer(best, PIECE - 1, after[n], k + n, square);
    }
  }
  UNROLL for (int i = 0; i < PIECE; ++i) {
    if (first + i < length) result[start + (first + i) * stride] = finished(best[i], &layout);
  }
}

kernel void measure_far(global const real* restrict squares, global real* restrict result,
                        global int* marks, global int* restrict kept, lines_t layout, REAL square) {
  if (get_global_id(0) >= layout.lines || marks[get_global_id(0)] == 0) return;
  marks[get_global_id(0)] = 0;
  const index_t start = start_of(get_global_id(0), &layout);
  follow_envelope(squares + start, result + start, kept + start, layout.inner, square, &layout);
}

#endif
