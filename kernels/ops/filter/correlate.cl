// A weighted sum. With COMPLEX_WEIGHTS, each place has a real and an imaginary weight.
#define FILTERS_ROWS
#include <ndcl/engines/stencil.cl>

// A column of the window is taken in pieces, each of whose values serves every row that sees it.
#define PIECE (DEPTH <= 24 ? DEPTH : 16)
#define PIECES (LINES * SIZE_X * ((DEPTH + PIECE - 1) / PIECE))
// Error grows with the number of terms added in a row, so sums are set aside: that of each line if
// it is short, or else of a few pieces.
#define HAS_SHORT_LINES (SIZE_X * DEPTH <= 49)
#define PIECES_IN_SUM (HAS_SHORT_LINES ? PIECES / LINES : 32 / PIECE)
#define SUMS ((PIECES + PIECES_IN_SUM - 1) / PIECES_IN_SUM)

#if HAS_SHORT_LINES && (SIZE_X <= 3 || HAS_MANY_REGISTERS)
#define EACH_PLACE UNROLL
#else
#define EACH_PLACE ROLLED
#endif
#if LINES * SIZE_X * DEPTH <= 32 && HAS_MANY_REGISTERS
#define EACH_LINE UNROLL
#else
#define EACH_LINE ROLLED
#endif

typedef struct {
  vector_t recent[ROWS];
  vector_t total[ROWS];
  vector_t error[ROWS];
  int pieces;
} sums_t;

#define PARTS (COMPLEX_WEIGHTS ? 2 : 1)

INLINE vector_t weigh(vector_t sum, vector_t value, TABLE real* weight) {
  sum += value * weight[0];
#if COMPLEX_WEIGHTS
  sum += partner(value) * repeat((value_t)(-1, 1) * weight[1]);
#endif
  return sum;
}

INLINE void set_aside(sums_t* sums) {
  UNROLL for (int row = 0; row < ROWS; ++row) {
    add_term(sums->total + row, sums->error + row, sums->recent[row], SUMS);
    sums->recent[row] = 0;
  }
}

INLINE void take_piece(sums_t* sums, const window_t* window, int first, int count, int line,
                       int x) {
  if (!HAS_SHORT_LINES && sums->pieces++ == PIECES_IN_SUM) {
    set_aside(sums);
    sums->pieces = 1;
  }
  vector_t values[PIECE + ROWS - 1];
  UNROLL for (int row = 0; row < ROWS - 1; ++row) values[row] =
      read_place(window, first + row, line, x);
  TABLE real* const weights = window->weights + PARTS * number_of_place(window, first, line, x);
  UNROLL for (int plane = 0; plane < PIECE; ++plane) {
    if (plane >= count) continue;
    values[plane + ROWS - 1] = read_place(window, first + plane + ROWS - 1, line, x);
    UNROLL for (int row = 0; row < ROWS; ++row) sums->recent[row] =
        weigh(sums->recent[row], values[plane + row], weights + PARTS * plane * PLANE_NUMBERS);
  }
}

INLINE void filter_rows(const window_t* window, vector_t results[ROWS]) {
  sums_t sums;
  sums.pieces = 0;
  UNROLL for (int row = 0; row < ROWS; ++row) sums.recent[row] = sums.total[row] = sums.error[row] =
      0;
  EACH_LINE for (int line = 0; line < LINES; ++line) {
    EACH_PLACE for (int x = 0; x < SIZE_X; ++x) {
      ROLLED for (int first = 0; first + PIECE <= DEPTH; first += PIECE)
          take_piece(&sums, window, first, PIECE, line, x);
      if (DEPTH % PIECE > 0)
        take_piece(&sums, window, DEPTH - DEPTH % PIECE, DEPTH % PIECE, line, x);
    }
    if (HAS_SHORT_LINES) set_aside(&sums);
  }
  if (!HAS_SHORT_LINES) set_aside(&sums);
  UNROLL for (int row = 0; row < ROWS; ++row) results[row] =
      total_of(sums.total[row], sums.error[row], SUMS);
}
