// A gather on a CPU whose input is contiguous along the rows of its output, and which moves nothing
// on those two axes. An item takes WIDTH x ROWS elements, in squares that it turns in its
// registers. An axis of a few places, as of colours, is taken whole, and not in squares.
#include <ndcl/engines/hooked_vector.cl>
#include <ndcl/engines/walk.cl>

#if CHANNELS == 1
#define EVEN(vector) (vector).even
#define ODD(vector) (vector).odd
#elif LANES == 16
#define EVEN(vector) (vector).s014589cd
#define ODD(vector) (vector).s2367abef
#else
#define EVEN(vector) (vector).s0145
#define ODD(vector) (vector).s2367
#endif

// Each round turns the bits of an element's number by one.
INLINE void turn_square(lanes_t rows[ELEMENTS]) {
  UNROLL for (int round = 1; round < ELEMENTS; round *= 2) {
    lanes_t next[ELEMENTS];
    UNROLL for (int i = 0; i < ELEMENTS / 2; ++i) {
      next[i].vector = (vector_t)(EVEN(rows[2 * i].vector), EVEN(rows[2 * i + 1].vector));
      next[i + ELEMENTS / 2].vector =
          (vector_t)(ODD(rows[2 * i].vector), ODD(rows[2 * i + 1].vector));
    }
    UNROLL for (int i = 0; i < ELEMENTS; ++i) rows[i] = next[i];
  }
}

#ifdef FEW
// FEW vectors of one place each become as many in which the places alternate, or the reverse.
OUTLINED void transpose_piece(index_t item, global const input_t* restrict src,
                              global output_t* restrict dst, constant axis_t* axes, int rank,
                              bool streams HOOK_PARAMETERS) {
  piece_t piece;
  if (!find_piece(&piece, item, axes, rank, WIDTH)) return;
  const long end = INTERLEAVES ? piece.row + piece.rows : piece.x_end;
  ROLLED for (long next = INTERLEAVES ? piece.row : piece.x; next < end; next += ELEMENTS) {
    const long at = min(next, axes[INTERLEAVES].length - ELEMENTS);
    lanes_t from[FEW], to[FEW];
    UNROLL for (int k = 0; k < FEW; ++k) {
      const long offset = INTERLEAVES ? k * axes[0].source_stride + at : at * FEW + k * ELEMENTS;
      from[k].vector = load_vector(src, piece.source + offset HOOK_ARGUMENTS);
    }
    UNROLL for (int n = 0; n < FEW * ELEMENTS; ++n) {
      if (INTERLEAVES) to[n / ELEMENTS].value[n % ELEMENTS] = from[n % FEW].value[n / FEW];
      if (!INTERLEAVES) to[n % FEW].value[n / FEW] = from[n / ELEMENTS].value[n % ELEMENTS];
    }
    UNROLL for (int k = 0; k < FEW; ++k) {
      const long offset = INTERLEAVES ? at * FEW + k * ELEMENTS : k * axes[1].stride + at;
      store_vector(to[k].vector, dst, piece.target + offset, streams HOOK_ARGUMENTS);
    }
  }
}
#else
OUTLINED void transpose_piece(index_t item, global const input_t* restrict src,
                              global output_t* restrict dst, constant axis_t* axes, int rank,
                              bool streams HOOK_PARAMETERS) {
  piece_t piece;
  if (!find_piece(&piece, item, axes, rank, WIDTH)) return;
  const long source_stride = axes[0].source_stride, stride = axes[1].stride;
  // A square at the end of an axis overlaps the one before.
  ROLLED for (long next_x = piece.x; next_x < piece.x_end; next_x += ELEMENTS) {
    ROLLED for (long next_row = piece.row; next_row < piece.row + piece.rows;
                next_row += ELEMENTS) {
      const long x = min(next_x, axes[0].length - ELEMENTS),
                 row = min(next_row, axes[1].length - ELEMENTS);
      lanes_t square[ELEMENTS];
      ROLLED for (int i = 0; i < ELEMENTS; ++i) {
        const long index = piece.source + (x + i) * source_stride + row;
        PREFETCH(src + index + ELEMENTS * source_stride);
        square[i].vector = load_vector(src, index HOOK_ARGUMENTS);
      }
      turn_square(square);
      ROLLED for (int i = 0; i < ELEMENTS; ++i) store_vector(
          square[i].vector, dst, piece.target + (row + i) * stride + x, streams HOOK_ARGUMENTS);
    }
  }
}
#endif

// `may_stream` promises that rows are whole vectors.
kernel void transpose_cpu(global const input_t* restrict src, global output_t* restrict dst,
                          constant axis_t* axes, int rank, int may_stream HOOK_PARAMETERS) {
  transpose_piece(get_global_id(0), src, dst, axes, rank,
                  may_stream && can_stream(dst) HOOK_ARGUMENTS);
}
