// A core stages a tile with its borders, so that a window's places lie `pitch` apart on any axis;
// see truncated.cl. If REAL is float, the values are whole, and only a sum so near a whole number
// that it might lie on either side is found in doubles.
#include <ndcl/engines/truncated.cl>
// This needs what that has defined.
#include <ndcl/engines/rows.cl>

// See TruncatedTiles.
typedef struct {
  int pitch, places, together;
  float relative_doubt, absolute_doubt;
} tiles_t;

typedef VECTOR_OF(double, LANES) doubles_t;

// Takes `columns` values at each of the places from `first` up to `end`.
OUTLINED void stage(global value_t* restrict row, const lines_t* lines, int pitch, int columns,
                    long first, long end, global const input_t* restrict src, long start,
                    real cval HOOK_PARAMETERS) {
  const long inner = lines->inner, length = lines->length;
  ROLLED for (long place = first, taken; place < end; place += taken, row += taken * pitch) {
    const long source = source_index(place, length, lines->border);
    taken = pitch == inner && source == place && place >= 0 ? min(end, length) - place : 1;
    if (source == OUTSIDE) {
      ROLLED for (int i = 0; i < columns; ++i) row[i] = cval;
      continue;
    }
    if (pitch < inner) prefetch_row(src + start + (source + 8) * inner, columns * sizeof(input_t));
    load_row(row, taken * columns, src, start + source * inner HOOK_ARGUMENTS);
  }
}

#if REAL_BITS == 32
#define WHOLE(vector) CONVERT(int, vector)

INLINE mask_t in_doubt(vector_t sums, float relative, float absolute) {
  return WHOLE(sums * (1 + relative) + absolute) ^ WHOLE(sums * (1 - relative) - absolute);
}

OUTLINED void settle_doubts(global value_t* sums, global const value_t* from, long pitch, int size,
                            const tiles_t* tiles, constant double* weights) {
#pragma OPENCL FP_CONTRACT OFF
  ROLLED for (int i = 0; i < RUN; ++i, sums += ELEMENTS, from += ELEMENTS) {
    if (!any_bit(in_doubt(read_values(sums), tiles->relative_doubt, tiles->absolute_doubt)))
      continue;
#define AT(k) read_values(from + (k)*pitch)
    doubles_t sum = CONVERT(double, AT(FIRST_PLACE(size))) * weights[FIRST_PLACE(size)];
    ROLLED for (int k = 0; k < FIRST_PLACE(size); ++k) sum +=
        CONVERT(double, TERM(AT, size, k)) * weights[k];
#undef AT
    write_values(CONVERT(float, WHOLE(sum)), sums);
  }
}
#endif

OUTLINED void weigh(global value_t* restrict to, global const value_t* restrict from, int count,
                    long pitch, int size, const tiles_t* tiles, constant real* weights,
                    constant double* exact_weights) {
#if REAL_BITS == 64
#pragma OPENCL FP_CONTRACT OFF
#endif
  const long terms = FIRST_PLACE(size);
  const float relative = tiles->relative_doubt, absolute = tiles->absolute_doubt;
  ROLLED for (int x = 0; x < count; x += RUN * ELEMENTS) {
#define AT(k) read_values(from + x + (k)*pitch + i * ELEMENTS)
    vector_t sums[RUN];
    UNROLL for (int i = 0; i < RUN; ++i) sums[i] = AT(terms) * weights[terms];
    ROLLED for (long k = 0; k < terms; ++k) {
      UNROLL for (int i = 0; i < RUN; ++i) sums[i] += TERM(AT, size, k) * weights[k];
    }
    UNROLL for (int i = 0; i < RUN; ++i) write_values(sums[i], to + x + i * ELEMENTS);
#if REAL_BITS == 32
    if (relative + absolute == 0) continue;
    mask_t doubts = 0;
    UNROLL for (int i = 0; i < RUN; ++i) doubts |= in_doubt(sums[i], relative, absolute);
    if (any_bit(doubts)) settle_doubts(to + x, from + x, pitch, size, tiles, exact_weights);
#endif
  }
}

OUTLINED void filter_tile(long number, const lines_t* lines, const tiles_t* tiles, real cval,
                          constant real* weights, constant double* exact_weights,
                          global value_t* memory, global const input_t* src, global output_t* dst,
                          bool may_stream HOOK_PARAMETERS) {
  const long inner = lines->inner, length = lines->length;
  const int pitch = tiles->pitch;
  const long column = next_digit(&number, (inner + pitch - 1) / pitch) * pitch;
  const long first =
      next_digit(&number, (length + tiles->places - 1) / tiles->places) * tiles->places;
  const int columns = min((long)pitch, inner - column),
            places = min((long)tiles->places, length - first);
  // Whole rows follow each other in the array as they do in the tile.
  const int rows = pitch == inner ? 1 : places, count = pitch == inner ? places * pitch : columns;
  global value_t* const staged = memory + FINISHED;
  const long end = min((number + 1) * tiles->together, lines->outer);
  ROLLED for (long line = number * tiles->together; line < end; ++line) {
    const long start = line * length * inner + column;
    stage(staged, lines, pitch, columns, first - lines->before,
          first - lines->before + places + lines->size - 1, src, start, cval HOOK_ARGUMENTS);
    ROLLED for (int row = 0; row < rows; ++row) {
      ROLLED for (int x = 0; x < count; x += FINISHED) {
        const int own = min(count - x, FINISHED);
        const long index = start + (first + row) * inner + x;
        if (rows > 1 && !may_stream) prefetch_row(dst + index + 2 * inner, own * sizeof(output_t));
        weigh(memory, staged + row * pitch + x, own, pitch, lines->size, tiles, weights,
              exact_weights);
        flush(memory, own, dst, index, may_stream HOOK_ARGUMENTS);
      }
    }
  }
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void truncated_cpu(
    global const input_t* src, global output_t* dst, lines_t lines, tiles_t tiles, real cval,
    constant real* weights, constant double* exact_weights, global value_t* memory,
    ulong memory_length, global uint* tickets, uint count, int may_stream HOOK_PARAMETERS) {
  for (uint tile; (tile = next_ticket(tickets, count)) < count;) {
    filter_tile(tile, &lines, &tiles, cval, weights, exact_weights,
                memory + get_global_id(0) * memory_length, src, dst, may_stream HOOK_ARGUMENTS);
  }
}
