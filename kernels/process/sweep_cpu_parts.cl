// On a CPU a work item has a whole tile, and its rings lie in the cache. Their planes have
// `tiling->height` rows of `tiling->width` positions. Macro: X_REACH, the halo after a tile.
#include <ndcl/process/sweep.cl>

#ifdef __clang__
// Not every formula can run on vectors.
#pragma clang diagnostic ignored "-Wpass-failed"
#define ON_VECTORS \
  LOOP_HINT(clang loop vectorize_width(ELEMENTS) interleave_count(1) unroll(disable))
#else
#define ON_VECTORS
#endif

// The rows of a plane that a stage must give at one step, counted from the halo's first.
typedef struct {
  int first_row, end_row, z;
  const tile_t* tile;
} area_t;

INLINE area_t area_of(const tile_t* tile, int z, int z_before, int z_after, int y_before,
                      int y_after) {
  const bool is_needed = z >= tile->from[Z] - z_before && z < tile->to[Z] + z_after;
  const int end = is_needed ? Y_HALO + tile->to[Y] - tile->from[Y] + y_after : 0;
  return (area_t){Y_HALO - y_before, end, z, tile};
}

#define AREA(lead, z_before, y_before, y_after) \
  area_of(&tile, step + lead, z_before, lead, y_before, y_after), tiling
#define EACH_ROW for (int row = area.first_row; row < area.end_row; ++row)
#define EACH_POSITION                                                              \
  const int width = tiling->width & -ELEMENTS, left = area.tile->from[X] - X_HALO, \
            top = area.tile->from[Y] - Y_HALO;                                     \
  EACH_ROW ON_VECTORS for (int column = 0, i = row * width; column < width; ++column, ++i)
#define POSITION(axis) \
  wrapped(axis == X ? left + column : axis == Y ? top + row : area.z, axis, tiling)

#define ROWS_OF(type) global type* restrict
#define STAGE OUTLINED void
#define IN_AREA area_t area, const tiling_t *restrict tiling
#define RUN

// It copies each stretch of a row that lies in the box, and leaves the rest as it is.
#define LOADER(name, type, pack_t, box, is_aligned)                                 \
  STAGE name(IN_AREA, ROWS_OF(type) values HOOK_PARAMETERS) {                       \
    const int left = area.tile->from[X] - X_HALO, z = wrapped(area.z, Z, tiling);   \
    const int width = min(tiling->width, area.tile->to[X] + X_REACH - left);        \
    EACH_ROW {                                                                      \
      const int y = wrapped(area.tile->from[Y] - Y_HALO + row, Y, tiling);          \
      if (!is_in_box(y, Y, box, tiling) || !is_in_box(z, Z, box, tiling)) continue; \
      const long start = row_in_box(y, z, area.tile->layer, box, tiling);           \
      ROLLED for (int column = 0, run; column < width; column += run) {             \
        const int x = wrapped(left + column, X, tiling);                            \
        run = 1;                                                                    \
        if (!is_in_box(x, X, box, tiling)) continue;                                \
        run = min(width - column, BOX_FROM(box, X) + BOX_LENGTH(box, X) - x);       \
        global type* const to = values + row * tiling->width + column;              \
        const long index = start + x - BOX_FROM(box, X);                            \
        pack_t pack;                                                                \
        ROLLED for (int i = 0; i < run && run < ELEMENTS; ++i) {                    \
          name##_element(pack.element, 0, index + i HOOK_ARGUMENTS);                \
          to[i] = pack.element[0];                                                  \
        }                                                                           \
        ROLLED for (int i = 0; i < run && run >= ELEMENTS; i += ELEMENTS) {         \
          const int first = min(i, run - ELEMENTS);                                 \
          name##_elements(pack.element, 0, index + first HOOK_ARGUMENTS);           \
          write_##pack_t(&pack, to + first, false);                                 \
        }                                                                           \
      }                                                                             \
    }                                                                               \
  }

// Between the first and the last pack of a row, which may overlap others, the packs are aligned.
#define STORER(name, type, pack_t, box, is_aligned)                                          \
  STAGE name(IN_AREA, ROWS_OF(const type) values, global type* restrict array) {             \
    const tile_t* const tile = area.tile;                                                    \
    const int left = max(tile->from[X], BOX_FROM(box, X));                                   \
    const int run = min(tile->to[X], BOX_FROM(box, X) + BOX_LENGTH(box, X)) - left;          \
    if (area.z >= tile->to[Z] || !is_in_box(area.z, Z, box, tiling)) return;                 \
    EACH_ROW {                                                                               \
      const int y = tile->from[Y] - Y_HALO + row;                                            \
      if (!is_in_box(y, Y, box, tiling)) continue;                                           \
      global const type* const from =                                                        \
          values + row * tiling->width + X_HALO + left - tile->from[X];                      \
      global type* const to =                                                                \
          array + row_in_box(y, area.z, tile->layer, box, tiling) + left - BOX_FROM(box, X); \
      ROLLED for (int i = 0; i < run && run < ELEMENTS; ++i) to[i] = from[i];                \
      ROLLED for (int i = 0; i < run && run >= ELEMENTS;                                     \
                  i += ELEMENTS - (size_t)(to + i) / sizeof(type) % ELEMENTS) {              \
        const int first = min(i, run - ELEMENTS);                                            \
        const pack_t pack = read_##pack_t(from + first);                                     \
        write_##pack_t(&pack, to + first, tiling->streams && can_stream(to + first));        \
      }                                                                                      \
    }                                                                                        \
  }

#define RING(name, type, planes, x_before, x_after, y_before, y_after) \
  enum { name##_planes = planes };                                     \
  global type* const name = (global type*)unused;                      \
  unused += planes * plane * sizeof(type);
#define PLANE(ring, age, x, y) \
  ring + (turn + ring##_planes - age) % ring##_planes* plane + y * tiling->width + x

#define PUBLISH(ring, age)
#define SYNCHRONISE
#define RECEIVE(ring, age)
#define AGE(ring)
