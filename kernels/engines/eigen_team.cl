// The eigensystem of a Hermitian matrix with dozens of rows, which a work group shares.
// Householder's reflections make it real and tridiagonal, and the QL method with Wilkinson's shifts
// diagonalises that. A number holds LANES neighbouring rows of a column, and each item owns some
// such bands. Macros: those of matrices.cl.
#include <ndcl/core/parts.cl>
#include <ndcl/engines/matrix_stack.cl>

#define HAS_VECTORS (TASK == EIGENSYSTEM)
#define BANDS (ROWS / LANES)
// Squares below this are taken for 0.
#define LEAST_SQUARE (EPSILON * EPSILON * EPSILON * EPSILON * EPSILON)
// Far more than any eigenvalue takes.
#define MOST_SWEEPS 60

#define FROM(j, first) SEVERAL_AT_ONCE for (int j = first; j < n; ++j)
#define OWN_ROWS(i) ROLLED for (int i = ITEM; i < n; i += ITEMS)
#define OWN_BANDS(band, first_row)               \
  ROLLED for (int band = ITEM; band * LANES < n; \
              band += ITEMS) if ((band + 1) * LANES > (first_row))

#define BAND(matrix, band, j) (matrix)[(j)*BANDS + (band)].all
// One entry of a column, as a VALUE or in all lanes of a number.
#define ENTRY(column, i) TAKE((column)[(uint)(i) / LANES], (uint)(i) % LANES)
#define SET_ENTRY(column, i, value) PUT((column)[(uint)(i) / LANES], (uint)(i) % LANES, value)

#if IS_COMPLEX
#define SPREAD(value) ((Complex){(value).x, (value).y})
#define VALUE_OF(re, im) (VALUE)(re, im)
#define RE(value) (value).x
#define IM(value) (value).y
#else
#define SPREAD(value) (PART)(value)
#define VALUE_OF(re, im) (re)
#define RE(value) (value)
#define IM(value) (REAL)0
#endif

// The real part of the inner product of two columns, from a row on.
INLINE REAL inner_product(ROOM const numbers_t* a, ROOM const numbers_t* b, int first, int n) {
  REAL sum = 0;
  FROM(i, first) sum += RE(ENTRY(a, i)) * RE(ENTRY(b, i)) + IM(ENTRY(a, i)) * IM(ENTRY(b, i));
  return sum;
}

// A band of the matrix times a column that is 0 before the row `first`.
INLINE number_t band_times(ROOM const numbers_t* matrix, int band, ROOM const numbers_t* column,
                           int first, int n) {
  number_t sum = NUMBER(0);
  FROM(j, first) sum = PLUS_PRODUCT(sum, BAND(matrix, band, j), SPREAD(ENTRY(column, j)));
  return sum;
}

// Scales the matrix to a size near 1, and gives what undoes that, or NaN unless all is finite.
INLINE REAL load(ROOM numbers_t* a, ROOM numbers_t* sizes, int n, global const VALUE* src,
                 const strides_t* strides) {
  ROLLED for (int i = ITEM; i < ROWS; i += ITEMS) {
    REAL size = 0, nothing = 0;
    FROM(j, 0) {
      VALUE own = i < n ? src[max(i, j) * strides->row + min(i, j) * strides->column] : 0;
      own = VALUE_OF(RE(own), i > j ? IM(own) : i < j ? -IM(own) : 0);
      SET_ENTRY(a + j * BANDS, i, own);
      const REAL parts = fabs(RE(own)) / 2 + fabs(IM(own)) / 2;
      size = parts > size ? parts : size, nothing += parts * 0;
    }
    SET_ENTRY(sizes, i, VALUE_OF(size + nothing, 0));
  }
  MEET;
  REAL size = 0;
  FROM(i, 0) size = RE(ENTRY(sizes, i)) <= size || size != size ? size : RE(ENTRY(sizes, i));
  const bits_t exponent = exponent_of(size);
  OWN_BANDS(band, 0)
  FROM(j, 0)
  BAND(a, band, j) = size == size ? SCALED(BAND(a, band, j), two_to(-exponent)) : NUMBER(0);
  MEET;
  const numbers_t unit = {NUMBER(two_to(exponent))};
  return unit.each[0][0] + size * 0;
}

// Reflects in 1 - tau v v*, so that column k has only a real entry below the diagonal, and gives
// that. `v` and `p` are columns to work in.
INLINE REAL reflect(ROOM numbers_t* a, ROOM numbers_t* vectors, ROOM numbers_t* v,
                    ROOM numbers_t* p, int k, int n) {
  ROOM const numbers_t* const column = a + k * BANDS;
  const VALUE head = ENTRY(column, k + 1);
  const REAL below = inner_product(column, column, k + 2, n) + IM(head) * IM(head);
  const bool is_needed = below > LEAST_SQUARE;
  const REAL entry = is_needed ? -copysign(sqrt(RE(head) * RE(head) + below), RE(head)) : RE(head);
  // v is the column over its length, less a unit vector.
  const REAL scale = is_needed ? 1 / entry : 0;
  const VALUE lead = VALUE_OF(RE(head) * scale - 1, IM(head) * scale);
  const VALUE tau = is_needed ? -lead / (RE(lead) * RE(lead) + IM(lead) * IM(lead)) : 0;
  OWN_BANDS(band, 0) BAND(v, band, 0) = SCALED(BAND(column, band, 0), (PART)scale);
  OWN_ROWS(i) if (i <= k + 1) SET_ENTRY(v, i, (i <= k ? (VALUE)0 : lead));
  MEET;
  OWN_BANDS(band, k + 1) BAND(p, band, 0) = band_times(a, band, v, k + 1, n);
  MEET;
  const REAL share = inner_product(v, p, k + 1, n) * (RE(tau) * RE(tau) + IM(tau) * IM(tau)) / 2;
  MEET;
  OWN_BANDS(band, k + 1)
  BAND(p, band, 0) =
      PLUS_PRODUCT(SCALED(BAND(v, band, 0), (PART)-share), BAND(p, band, 0), SPREAD(tau));
  MEET;
  OWN_BANDS(band, k + 1) {
    const number_t own_v = BAND(v, band, 0), own_p = BAND(p, band, 0);
    FROM(j, k + 1) {
      const number_t less = MINUS_PRODUCT(BAND(a, band, j), own_v, CONJ(SPREAD(ENTRY(p, j))));
      BAND(a, band, j) = MINUS_PRODUCT(less, own_p, CONJ(SPREAD(ENTRY(v, j))));
    }
  }
  if (HAS_VECTORS) OWN_BANDS(band, 0) {
      const number_t factor = TIMES(band_times(vectors, band, v, k + 1, n), SPREAD(tau));
      FROM(j, k + 1)
      BAND(vectors, band, j) =
          MINUS_PRODUCT(BAND(vectors, band, j), factor, CONJ(SPREAD(ENTRY(v, j))));
    }
  MEET;
  return entry;
}

// One of Newton's steps takes the bias out of a GPU's quick estimate.
INLINE REAL inverse_root(REAL x) {
  if (IS_CPU) return 1 / sqrt(x);
  const REAL rough = rsqrt(x);
  return IS_SINGLE ? fma(fma(-x * rough, rough, 1), rough / 2, rough) : rough;
}

INLINE bool is_negligible(REAL side, REAL above, REAL below) {
  return fabs(side) <= EPSILON / 2 * (fabs(above) + fabs(below) + EPSILON);
}

// One sweep of rotations, from the row `last` up to `first`. Each item works out all of them, and
// turns its own bands of the vectors. Gives the first later row at which the matrix splits.
INLINE int sweep(REAL* diagonal, REAL* beside, ROOM numbers_t* vectors, int first, int last,
                 int n) {
  const REAL slope = (diagonal[first + 1] - diagonal[first]) / 2, corner = beside[first];
  const REAL shift =
      diagonal[first] -
      corner * corner / (slope + copysign(sqrt(slope * slope + corner * corner), slope));
  REAL lower = diagonal[last], lead = lower - shift, sine = 1, cosine = 1, finished = 0;
  REAL next_side = beside[last - 1], next_upper = diagonal[last - 1];
  int split = last;
  ROLLED for (int i = last - 1; i >= first; --i) {
    // A rotation would wait for its loads.
    const REAL side = next_side, upper = next_upper;
    next_side = beside[max(i - 1, 0)], next_upper = diagonal[max(i - 1, 0)];
    const REAL bulge = sine * side, kept = cosine * side, square = bulge * bulge + lead * lead;
    if (!(square > LEAST_SQUARE)) {
      diagonal[i + 1] = lower, beside[i + 1] = 0;
      return i + 1;
    }
    const REAL inverse = inverse_root(square), length = i + 1 < last ? square * inverse : 0;
    sine = bulge * inverse, cosine = lead * inverse;
    const REAL mixed = (upper - lower) * sine + 2 * kept * cosine, entry = lower + sine * mixed;
    split = is_negligible(length, entry, finished) ? i + 1 : split;
    diagonal[i + 1] = finished = entry, beside[i + 1] = length;
    lower = upper - sine * mixed, lead = cosine * mixed - kept;
    if (HAS_VECTORS) OWN_BANDS(band, 0) {
        const number_t left = BAND(vectors, band, i), right = BAND(vectors, band, i + 1);
        BAND(vectors, band, i) = PLUS(SCALED(left, (PART)cosine), SCALED(right, (PART)-sine));
        BAND(vectors, band, i + 1) = PLUS(SCALED(left, (PART)sine), SCALED(right, (PART)cosine));
      }
  }
  diagonal[first] = lower, beside[first] = lead;
  return split;
}

INLINE void diagonalise(REAL* diagonal, REAL* beside, ROOM numbers_t* vectors, int n) {
#define SPLITS_AT(i) is_negligible(beside[i], diagonal[i], diagonal[(i) + 1])
  ROLLED for (int first = 0, last = 0; first < n - 1; ++first) {
    if (last <= first)
      for (last = first; last < n - 1 && !SPLITS_AT(last);) ++last;
    ROLLED for (int round = 0; round < MOST_SWEEPS && last > first && !SPLITS_AT(first); ++round)
        last = sweep(diagonal, beside, vectors, first, last, n);
  }
}

// In rising order, with the eigenvalues as the last column.
INLINE void store(const REAL* values, ROOM const numbers_t* vectors, REAL unit, int n,
                  global VALUE* dst, const strides_t* strides) {
  OWN_ROWS(j) {
    int rank = 0;
    FROM(k, 0) rank += k < j ? values[k] <= values[j] : values[k] < values[j];
    dst[rank * strides->row + (HAS_VECTORS ? n * strides->column : 0)] =
        VALUE_OF(values[j] * unit, 0);
    if (HAS_VECTORS) FROM(i, 0)
    dst[i * strides->row + rank * strides->column] =
        unit == unit ? ENTRY(vectors + j * BANDS, i) : NAN;
  }
}

// A group takes a matrix. Each has `room` numbers of the scratch, unless they are local.
kernel void matrices(global const VALUE* restrict src, global VALUE* restrict dst,
                     global REAL* scratch, long room, matrices_t layout) {
#if IS_LOCAL
  local numbers_t a[ROWS * BANDS], v[BANDS], p[BANDS], vectors[HAS_VECTORS ? ROWS * BANDS : 1];
#else
  global numbers_t* const a = (global numbers_t*)scratch + get_group_id(0) * room;
  global numbers_t *const v = a + ROWS * BANDS, *const p = v + BANDS, *const vectors = p + BANDS;
#endif
  const int n = layout.order;
  const long number = group_number(), before = number % layout.before;
  const long between = number / layout.before % layout.between,
             after = number / layout.before / layout.between;
#define START(strides) before + between* strides.between + after* strides.after

  if (HAS_VECTORS) {
    OWN_BANDS(band, 0) FROM(j, 0) BAND(vectors, band, j) = NUMBER(0);
    OWN_ROWS(i) SET_ENTRY(vectors + i * BANDS, i, VALUE_OF(1, 0));
  }
  const REAL unit = load(a, p, n, src + START(layout.from), &layout.from);
  REAL diagonal[ROWS], beside[ROWS];
  ROLLED for (int k = 0; k < n - 1; ++k) beside[k] = reflect(a, vectors, v, p, k, n);
  FROM(k, 0) diagonal[k] = RE(ENTRY(a + k * BANDS, k));
  diagonalise(diagonal, beside, vectors, n);
  MEET;
  store(diagonal, vectors, unit, n, dst + START(layout.to), &layout.to);
}
