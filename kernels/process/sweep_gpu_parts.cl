// On a GPU a work item has ROWS rows of ELEMENTS positions, and its rings are registers. It gets
// the margins of its planes from its neighbours, through local memory. The work group has GROUP
// items, in rows of `tiling->width`.
#include <ndcl/process/quick_rounding.cl>
#include <ndcl/process/sweep.cl>

// One of an item's rows, at one step.
typedef struct {
  int x, y, z;
  const tile_t* tile;
  attempt_t attempt;
} area_t;

#define AREA(lead, z_before, y_before, y_after) \
  ((area_t){x, y + row, step + lead, &tile, {attempt == 0, &is_sure}}), tiling
#define EACH_POSITION UNROLL for (int i = 0; i < ELEMENTS; ++i)
#define POSITION(axis) wrapped(axis == X ? area.x + i : axis == Y ? area.y : area.z, axis, tiling)

#define ROWS_OF(type) type*
#define STAGE INLINE void
#define IN_AREA area_t area, const tiling_t *tiling
#define RUN                                                                                 \
  is_sure = true;                                                                           \
  UNROLL for (int attempt = 0; attempt < ATTEMPTS; ++attempt) if (attempt == 0 || !is_sure) \
      UNROLL for (int row = 0; row < ROWS; ++row)

#define LOADER(name, type, pack_t, box, is_aligned)                                               \
  STAGE name(IN_AREA, type* values HOOK_PARAMETERS) {                                             \
    EACH_POSITION {                                                                               \
      const INDEX index = row_in_box(POSITION(Y), POSITION(Z), area.tile->layer, box, tiling) +   \
                          index_in_box(POSITION(X), X, is_aligned * (ELEMENTS - 1), box, tiling); \
      if (!is_aligned) name##_element(values + i, 0, index HOOK_ARGUMENTS);                       \
      if (is_aligned && i == 0) name##_elements(values, 0, index HOOK_ARGUMENTS);                 \
    }                                                                                             \
  }

INLINE bool is_own(int position, int axis, const tile_t* tile, int box, const tiling_t* tiling) {
  return position >= tile->from[axis] && position < tile->to[axis] &&
         is_in_box(position, axis, box, tiling);
}

#define STORER(name, type, pack_t, box, is_aligned)                                             \
  STAGE name(IN_AREA, const type* values, global type* to) {                                    \
    const tile_t* const tile = area.tile;                                                       \
    if (!is_own(area.y, Y, tile, box, tiling) || !is_own(area.z, Z, tile, box, tiling)) return; \
    to += row_in_box(area.y, area.z, tile->layer, box, tiling) + (area.x - BOX_FROM(box, X));   \
    pack_t pack;                                                                                \
    EACH_POSITION {                                                                             \
      pack.element[i] = values[i];                                                              \
      if (!is_aligned && is_own(area.x + i, X, tile, box, tiling)) to[i] = values[i];           \
    }                                                                                           \
    if (is_aligned && is_own(area.x, X, tile, box, tiling)) write_##pack_t(&pack, to, false);   \
  }

// Neighbours need all of an item's positions but for an inner box.
#define INNER(length, before, after) MAXIMUM(0, length - before - after)
#define RING(name, type, planes, x_before, x_after, y_before, y_after)         \
  enum {                                                                       \
    name##_planes = planes,                                                    \
    name##_left = x_before,                                                    \
    name##_right = x_after,                                                    \
    name##_top = y_before,                                                     \
    name##_bottom = y_after,                                                   \
    name##_columns = INNER(ELEMENTS, x_before, x_after),                       \
    name##_rows = INNER(ROWS, y_before, y_after),                              \
    name##_edges = ROWS * ELEMENTS - name##_columns * name##_rows              \
  };                                                                           \
  local type name##_shared[MAXIMUM(1, name##_edges * GROUP)];                  \
  type name[planes][y_before + ROWS + y_after][x_before + ELEMENTS + x_after]; \
  UNROLL for (int age = 0; age < planes; ++age) EACH_CELL(name) CELL(name, age, column, row) = 0;

#define CELL(ring, age, column, row) ring[age][ring##_top + (row)][ring##_left + (column)]
#define PLANE(ring, age, x, y) &CELL(ring, age, x, row + y)
#define EACH_CELL(ring)                                                 \
  UNROLL for (int row = -ring##_top; row < ROWS + ring##_bottom; ++row) \
      UNROLL for (int column = -ring##_left; column < ELEMENTS + ring##_right; ++column)

// Counts the positions before this one that are not in the inner box, or gives -1 if it is.
INLINE int edge_number(int column, int row, int left, int top, int columns, int rows) {
  const bool is_beside = row >= top && row < top + rows;
  if (is_beside && column >= left && column < left + columns) return -1;
  const int inner_rows = MINIMUM(MAXIMUM(row - top, 0), rows) + (is_beside && column >= left);
  return row * ELEMENTS + column - inner_rows * columns;
}
#define EDGE(ring, column, row) \
  edge_number(column, row, ring##_right, ring##_bottom, ring##_columns, ring##_rows)

// How many items further on a place is, if each has so many.
INLINE int items_to(int place, int each) {
  return place < 0 ? -((each - 1 - place) / each) : place / each;
}

#define PUBLISH(ring, age)                                                                  \
  EACH_CELL(ring) {                                                                         \
    if (items_to(column, ELEMENTS) == 0 && items_to(row, ROWS) == 0 &&                      \
        EDGE(ring, column, row) >= 0)                                                       \
      ring##_shared[EDGE(ring, column, row) * GROUP + item] = CELL(ring, age, column, row); \
  }
#define SYNCHRONISE barrier(CLK_LOCAL_MEM_FENCE);
#define RECEIVE(ring, age)                                                                 \
  EACH_CELL(ring) {                                                                        \
    const int right = items_to(column, ELEMENTS), down = items_to(row, ROWS);              \
    if (right != 0 || down != 0) {                                                         \
      CELL(ring, age, column, row) =                                                       \
          ring##_shared[EDGE(ring, column - right * ELEMENTS, row - down * ROWS) * GROUP + \
                        ((item + right + down * tiling->width) & (GROUP - 1))];            \
    }                                                                                      \
  }
#define AGE(ring)                                                          \
  UNROLL for (int age = ring##_planes - 1; age > 0; --age) EACH_CELL(ring) \
      CELL(ring, age, column, row) = CELL(ring, age - 1, column, row);
