// Inverts or factorises small square matrices, with one in each lane, or with a work group for
// each. Macros: those of matrix_stack.cl; VALUE, the type of the elements; TASK; and for a group
// ROWS, which is at least the order.
#include <ndcl/core/parts.cl>
#include <ndcl/engines/matrix_stack.cl>

#if HAS_SPARE_REGISTERS
#define DOWN_A_COLUMN SEVERAL_AT_ONCE
#else
#define DOWN_A_COLUMN ROLLED
#endif

#if defined(ORDER) && ORDER <= 4
#define ORDER_LOOP UNROLL
#else
#define ORDER_LOOP ROLLED
#endif

#include <ndcl/engines/jacobi.cl>

#define EACH_OWN(i) ORDER_LOOP for (int i = ITEM; i < n; i += ITEMS)

// Far more than any matrix takes, since the last sweeps each double the digits.
#define MOST_SWEEPS 60

// NaN wins.
INLINE PART greater(PART a, PART b) {
  return a > b || a != a ? a : b;
}

GROUP_REDUCTION(greatest_in_group, PART, greater)

// That of 0 is 0.
INLINE number_t inverse_of(number_t a) {
  const PART unit = two_to(-exponent_of(SIZE(a)));
  const number_t own = SCALED(a, unit);
  const PART square = SQUARE(own);
  return SCALED(SCALED(CONJ(own), square > 0 ? 1 / square : 0), unit);
}

INLINE void swap_where(bits_t mask, ROOM number_t* a, ROOM number_t* b) {
  const number_t first = *a, second = *b;
  *a = CHOSEN(mask, second, first);
  *b = CHOSEN(mask, first, second);
}

// Brings the largest entry of column k, from the diagonal down, onto the diagonal. Gives the sign
// that this lends the determinant.
INLINE PART raise_pivot(ROOM number_t* a, ROOM number_t* b, int n, int k) {
#if GROUP > 1
  int best = k;
  PART most = 0;
  DOWN_A_COLUMN for (int i = k; i < n; ++i) if (SIZE(CELL(a, i, k)) > most) most =
      SIZE(CELL(a, best = i, k));
  MEET;
  EACH_OWN(j) {
    swap_where(true, &CELL(a, best, j), &CELL(a, k, j));
    if (TASK == INVERSE) swap_where(true, &CELL(b, best, j), &CELL(b, k, j));
  }
  MEET;
  return best == k ? 1 : -1;
#else
  PART sign = 1;
  EACH(i, 0) {
    if (i <= k) continue;
    const bits_t is_larger = SIZE(CELL(a, i, k)) > SIZE(CELL(a, k, k));
    if (!IN_ANY_LANE(is_larger)) continue;
    sign = is_larger ? -sign : sign;
    EACH(j, 0) {
      swap_where(is_larger, &CELL(a, i, j), &CELL(a, k, j));
      if (TASK == INVERSE) swap_where(is_larger, &CELL(b, i, j), &CELL(b, k, j));
    }
  }
  return sign;
#endif
}

// Takes a multiple of row k from row i, from a column on.
INLINE void subtract_row(ROOM number_t* a, int i, int k, number_t factor, int first, int n) {
#define REDUCED(j) MINUS_PRODUCT(CELL(a, i, j), factor, CELL(a, k, j))
#if GROUP > 1
  // No compiler moves a load ahead of a store to the same matrix.
  ROLLED for (; first + 8 <= n; first += 8) {
    number_t eight[8];
    UNROLL for (int j = 0; j < 8; ++j) eight[j] = REDUCED(first + j);
    UNROLL for (int j = 0; j < 8; ++j) CELL(a, i, first + j) = eight[j];
  }
#endif
#ifdef ORDER
  EACH(j, 0) if (j >= first) CELL(a, i, j) = REDUCED(j);
#else
  EACH(j, first) CELL(a, i, j) = REDUCED(j);
#endif
}

// Gauss's elimination with row pivoting, which leaves the pivots on the diagonal. For an inverse it
// goes on above the diagonal, and does the same to `b`. Gives the sign of the exchanges.
INLINE PART eliminate(ROOM number_t* a, ROOM number_t* b, int n) {
  PART sign = 1;
  EACH(k, 0) {
    sign *= raise_pivot(a, b, n, k);
    const number_t inverse = inverse_of(CELL(a, k, k));
    EACH_OWN(i) {
      if (i == k || (TASK != INVERSE && i < k)) continue;
      const number_t factor = TIMES(CELL(a, i, k), inverse);
      subtract_row(a, i, k, factor, k + 1, n);
      if (TASK == INVERSE) subtract_row(b, i, k, factor, 0, n);
    }
    MEET;
  }
  return sign;
}

// The exponent is kept apart, so that only the result can overflow or vanish.
INLINE number_t determinant(ROOM number_t* a, int n) {
  number_t product = NUMBER(eliminate(a, a, n));
  bits_t exponent = 0;
  EACH(k, 0) {
    const bits_t own = exponent_of(SIZE(CELL(a, k, k)));
    product = TIMES(product, SCALED(CELL(a, k, k), two_to(-own)));
    exponent += own;
  }
  UNROLL for (int i = 0; i < 3; ++i) {
    const bits_t share = clamp(exponent, (bits_t)(1 - BIAS), (bits_t)(BIAS - 1));
    product = SCALED(product, two_to(share));
    exponent -= share;
  }
  return product;
}

// Scales each row or each column to a size near 1, and keeps the factors.
INLINE void equilibrate(ROOM number_t* a, ROOM number_t* factors, int n, bool takes_rows) {
#define IN_LINE(k) (*(takes_rows ? &CELL(a, line, k) : &CELL(a, k, line)))
  EACH_OWN(line) {
    PART size = 0;
    EACH(k, 0) size = greater(size, SIZE(IN_LINE(k)));
    const PART factor = two_to(-exponent_of(size));
    EACH(k, 0) IN_LINE(k) = SCALED(IN_LINE(k), factor);
    AT(factors, line) = NUMBER(factor);
  }
  MEET;
}

INLINE PART column_norm(ROOM const number_t* a, int n, local PART* shared) {
  PART norm = 0;
  EACH_OWN(j) {
    PART sum = 0;
    EACH(i, 0) sum += SIZE(CELL(a, i, j));
    norm = greater(norm, sum);
  }
  return greatest_in_group(norm, shared);
}

// Rounding seldom leaves a singular matrix a pivot of 0, so it is told by its condition, once the
// units of its rows and columns are out of the way. Gives the lanes that have an inverse.
INLINE bits_t invert(ROOM number_t* a, ROOM number_t* inverse, int n, local PART* shared) {
  ROOM number_t *const of_rows = &CELL(inverse, 0, n), *const of_columns = &CELL(inverse, 0, n + 1);
  equilibrate(a, of_rows, n, true);
  equilibrate(a, of_columns, n, false);
  const PART norm = column_norm(a, n, shared);
  EACH(j, 0) EACH_OWN(i) CELL(inverse, i, j) = NUMBER((REAL)(i == j));
  MEET;
  eliminate(a, inverse, n);
  bits_t is_regular = norm > 0;
  EACH(i, 0) is_regular &= SIZE(CELL(a, i, i)) > 0;
  EACH_OWN(i) {
    const number_t factor = inverse_of(CELL(a, i, i));
    EACH(j, 0) CELL(inverse, i, j) = TIMES(CELL(inverse, i, j), factor);
  }
  MEET;
  is_regular &= norm * column_norm(inverse, n, shared) < 1 / (4 * EPSILON);
  EACH(j, 0)
  EACH_OWN(i)
  CELL(inverse, i, j) =
      SCALED(SCALED(CELL(inverse, i, j), REAL_PART(AT(of_columns, i))), REAL_PART(AT(of_rows, j)));
  return is_regular;
}

// Gives the lanes that are positive definite.
INLINE bits_t factorise(ROOM number_t* a, int n) {
  bits_t is_definite = -1;
  EACH(j, 0) {
    EACH(k, 0) {
      if (k >= j) continue;
      const number_t factor = CONJ(CELL(a, j, k));
      EACH_OWN(i) if (i >= j) CELL(a, i, j) = MINUS_PRODUCT(CELL(a, i, j), CELL(a, i, k), factor);
    }
    MEET;
    is_definite &= REAL_PART(CELL(a, j, j)) > 0;
    const PART root = sqrt(REAL_PART(CELL(a, j, j)));
    MEET;
    EACH_OWN(i) CELL(a, i, j) = i > j ? SCALED(CELL(a, i, j), 1 / root) : NUMBER(i == j ? root : 0);
    MEET;
  }
  return is_definite;
}

// Where the lanes' matrices are.
typedef struct {
  long from[LANES], to[LANES];
  int count;
} places_t;

INLINE places_t locate(const matrices_t* layout, long first) {
  places_t places;
  places.count = min((long)LANES, layout->count - first);
  const long planes = layout->before == 1 ? first : first / layout->before;
  long before = first - planes * layout->before;
  long after = layout->between == 1 ? planes : planes / layout->between;
  long between = planes - after * layout->between;
  UNROLL for (int lane = 0; lane < LANES; ++lane) {
    places.from[lane] = before + between * layout->from.between + after * layout->from.after;
    places.to[lane] = before + between * layout->to.between + after * layout->to.after;
    // Those beyond the end repeat the last.
    if (lane + 1 >= places.count || ++before < layout->before) continue;
    before = 0;
    if (++between == layout->between) between = 0, ++after;
  }
  return places;
}

// Gives the size of the largest entry, or NaN unless all are finite.
INLINE PART load(ROOM number_t* a, int n, global const VALUE* src, const places_t* places,
                 const strides_t* strides, local PART* shared) {
  const bool is_hermitian = TASK >= CHOLESKY;
  PART size = 0, nothing = 0;
  EACH(j, 0) EACH_OWN(i) {
    if (is_hermitian && i < j) continue;
    global const VALUE* const entry = src + i * strides->row + j * strides->column;
    numbers_t own;
    UNROLL for (int lane = 0; lane < LANES; ++lane) PUT(own, lane, entry[places->from[lane]]);
    if (is_hermitian && i == j) own.all = NUMBER(REAL_PART(own.all));
    CELL(a, i, j) = own.all;
    if (is_hermitian && i != j) CELL(a, j, i) = CONJ(own.all);
    size = greater(size, SIZE(own.all));
    nothing += SIZE(SCALED(own.all, 0));
  }
  MEET;
  return greatest_in_group(size + nothing, shared);
}

// Each lane has its own column and row.
INLINE void store(number_t value, bits_t is_valid, bits_t row, bits_t column, global VALUE* dst,
                  const places_t* places, const strides_t* strides) {
  const numbers_t own = {SCALED(value, is_valid ? (PART)1 : (PART)NAN)};
  const union {
    bits_t all;
    BITS each[LANES];
  } rows = {row}, columns = {column};
  UNROLL for (int lane = 0; lane < LANES; ++lane) {
    dst[places->to[lane] + rows.each[lane] * strides->row + columns.each[lane] * strides->column] =
        TAKE(own, lane);
  }
}

// The eigenvalues are the result's last column.
INLINE void store_eigensystem(ROOM number_t* a, ROOM number_t* vectors, int n, PART size,
                              global VALUE* dst, const places_t* places, const strides_t* strides) {
  const bits_t exponent = exponent_of(size);
  EACH(j, 0) EACH(i, 0) CELL(a, i, j) = SCALED(CELL(a, i, j), size == size ? two_to(-exponent) : 0);
  diagonalise(a, vectors, TASK == EIGENSYSTEM, n, MOST_SWEEPS);
  EACH(j, 0) {
    const PART value = REAL_PART(CELL(a, j, j));
    bits_t rank = 0;
    EACH(k, 0) {
      const PART other = REAL_PART(CELL(a, k, k));
      rank += (k < j ? other <= value : other < value) ? (bits_t)1 : (bits_t)0;
    }
    rank = size == size ? rank : (bits_t)j;
    store(NUMBER(value * two_to(exponent)), size == size, rank, TASK == EIGENSYSTEM ? n : 0, dst,
          places, strides);
    if (TASK == EIGENSYSTEM)
      EACH(i, 0) store(CELL(vectors, i, j), size == size, i, rank, dst, places, strides);
  }
}

// `a` and `b` are matrices to work in, and `b` has two more columns.
INLINE void work_in(ROOM number_t* a, ROOM number_t* b, int n, global const VALUE* src,
                    global VALUE* dst, const matrices_t* layout, long first, local PART* shared) {
  const places_t places = locate(layout, first);
  const PART size = load(a, n, src, &places, &layout->from, shared);
  if (TASK >= EIGENVALUES) {
    store_eigensystem(a, b, n, size, dst, &places, &layout->to);
  } else if (TASK == DETERMINANT) {
    const number_t product = determinant(a, n);
    if (ITEM == 0) store(product, size == size, 0, 0, dst, &places, &layout->to);
  } else {
    const bits_t is_valid =
        (TASK == INVERSE ? invert(a, b, n, shared) : factorise(a, n)) & (size == size);
    EACH(j, 0)
    EACH_OWN(i)
    store(TASK == INVERSE ? CELL(b, i, j) : CELL(a, i, j), is_valid, i, j, dst, &places,
          &layout->to);
  }
}

#if GROUP > 1

// As in eigen_team.cl, which has the other tasks.
kernel void matrices(global const VALUE* restrict src, global VALUE* restrict dst,
                     global REAL* scratch, long room, matrices_t layout) {
  local PART shared[GROUP];
#if IS_LOCAL
  local number_t a[ROWS * ROWS], b[TASK == INVERSE ? ROWS * (ROWS + 2) : 1];
#else
  global number_t *const a = (global number_t*)scratch + get_group_id(0) * room, *const b =
                                                                                     a +
                                                                                     ROWS * ROWS;
#endif
  work_in(a, b, layout.order, src, dst, &layout, group_number(), shared);
}

#else

OUTLINED void work_on(global const VALUE* src, global VALUE* dst, global number_t* scratch,
                      const matrices_t* layout, long first) {
#ifdef ORDER
  number_t a[ORDER * ORDER], b[ORDER * (ORDER + 2)];
  work_in(a, b, ORDER, src, dst, layout, first, 0);
#else
  const int n = layout->order;
  work_in(scratch, &CELL(scratch, 0, n), n, src, dst, layout, first, 0);
#endif
}

// The items of a launch take its `share` of the matrices in turns. Each has `room` numbers of the
// scratch.
kernel void matrices(global const VALUE* restrict src, global VALUE* restrict dst,
                     global REAL* scratch, long room, matrices_t layout, long share) {
  const long item = get_global_id(0) - get_global_offset(0);
  const long start = part_number() * share, end = min(start + share, (long)layout.count);
  global number_t* const own =
      (global number_t*)scratch + item / STRIDE * STRIDE * room + item % STRIDE;
  for (long first = start + item * LANES; first < end; first += get_global_size(0) * LANES)
    work_on(src, dst, own, &layout, first);
}

#endif
