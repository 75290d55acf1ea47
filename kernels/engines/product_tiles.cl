// Multiplies large matrices on a GPU. A group of TEAM x TEAM items has a square of the result, and
// brings TEAM terms of its lines and rows at a time into local memory. Macros: those of product.cl,
// with one element in a vector; EACH, the lines and the rows of an item, which is a multiple of 4;
// and HAS_PLAIN_ROWS, if a row's terms are neighbours.
#include <ndcl/core/parts.cl>
#include <ndcl/engines/product.cl>

#define SIDE (TEAM * EACH)
#define FOR_EACH(i) UNROLL_FOR_REGISTERS for (int i = 0; i < EACH; ++i)

// A GPU reads these at once.
typedef struct __attribute__((aligned(16))) {
  value_t of[4];
} four_t;

// The further four put the terms in different banks.
typedef union {
  value_t each[TEAM][SIDE + 4];
  four_t fours[TEAM][SIDE / 4 + 1];
} panel_t;

// An item's share in filling a panel, so that neighbouring items read neighbouring elements.
typedef struct {
  int place, term;
} share_t;

INLINE share_t share_of(bool has_near_terms) {
  const int fast = get_local_id(0) % TEAM, slow = get_local_id(0) / TEAM;
  return has_near_terms ? (share_t){slow, fast} : (share_t){fast, slow};
}

INLINE int place_in_panel(int item, int i) {
  return (i / 4 * TEAM + item) * 4 + i % 4;
}

INLINE void add_panels(value_t (*sums)[EACH], local const panel_t* lines, local const panel_t* rows,
                       int line_item, int row_item) {
  UNROLL_FOR_REGISTERS for (int term = 0; term < TEAM; ++term) {
    four_t a[EACH / 4], b[EACH / 4];
    UNROLL for (int i = 0; i < EACH / 4; ++i) {
      a[i] = lines->fours[term][i * TEAM + line_item];
      b[i] = rows->fours[term][i * TEAM + row_item];
    }
    FOR_EACH(i)
    FOR_EACH(j) sums[i][j] = plus_product(sums[i][j], a[i / 4].of[i % 4], b[j / 4].of[j % 4]);
  }
}

kernel void product_tiles(global const input_t* restrict src, global output_t* restrict dst,
                          global const value_t* restrict table, product_t shape HOOK_PARAMETERS) {
  local panel_t lines, rows;
  index_t sheet = group_number();
  const index_t row = SIDE * split_off(&sheet, (shape.rows + SIDE - 1) / SIDE);
  const index_t line = SIDE * split_off(&sheet, (shape.lines + SIDE - 1) / SIDE);
  const index_t part = split_off(&sheet, shape.parts);
  const index_t first = part * shape.part_length;
  const index_t end = min(first + shape.part_length, shape.terms);
  table += table_start(&shape, sheet);

  const share_t of_lines = share_of(ALONG_TERMS), of_rows = share_of(HAS_PLAIN_ROWS);
  const int line_item = of_lines.place, row_item = of_lines.term;
  value_t sums[EACH][EACH], next_lines[EACH], next_rows[EACH];
  FOR_EACH(i) FOR_EACH(j) sums[i][j] = 0;
  // The next terms are on their way while those in the panels are multiplied.
  for (index_t term = first;; term += TEAM) {
    FOR_EACH(i) {
      const index_t own_line = line + of_lines.place + i * TEAM, line_term = term + of_lines.term;
      const index_t own_row = row + of_rows.place + i * TEAM, row_term = term + of_rows.term;
      next_lines[i] = next_rows[i] = 0;
      if (own_line < (index_t)shape.lines && line_term < end)
        next_lines[i] =
            load_value(src, source_index(&shape, sheet, own_line, line_term) HOOK_ARGUMENTS);
      if (own_row < (index_t)shape.rows && row_term < end)
        next_rows[i] =
            table[own_row * (index_t)shape.row_stride + row_term * (index_t)shape.term_stride];
    }
    if (term > first) add_panels(sums, &lines, &rows, line_item, row_item);
    if (term >= end) break;
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_EACH(i) {
      lines.each[of_lines.term][of_lines.place + i * TEAM] = next_lines[i];
      rows.each[of_rows.term][of_rows.place + i * TEAM] = next_rows[i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  FOR_EACH(i) FOR_EACH(j) {
    const index_t own_line = line + place_in_panel(line_item, i);
    const index_t own_row = row + place_in_panel(row_item, j);
    if (own_line < (index_t)shape.lines && own_row < (index_t)shape.rows)
      store_value(sums[i][j], dst,
                  result_index(&shape, sheet, own_line, own_row, part) HOOK_ARGUMENTS);
  }
}
