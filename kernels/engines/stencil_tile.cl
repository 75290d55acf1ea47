// Stages a work group's tile in local memory, with all that its windows see around it. A CPU's
// group is one item. See StencilTiles.
//
// Macros: PITCH, from row to row, or 0 to take it from the argument; IS_STRIDED, unless X is
// contiguous in memory; HAS_OUTSIDE, if a border shrinks or is constant; and PACK, the elements
// that a GPU loads at once, which have STAGED_LANES components in the
// tile.
#pragma once

#include <ndcl/core/parts.cl>
#include <ndcl/engines/hooked_vector.cl>
#include <ndcl/engines/walk.cl>

typedef struct {
  int rank;
  int pitch;
  // The places in a row before the tile's own.
  int lead;
  // Those that are staged.
  int rows;
} tiling_t;

typedef struct {
  constant axis_t* axes;
  int rank, pitch, lead, rows;
  // The window along X.
  int before, size;
  index_t x;
  int width;
  index_t row;
  // Its number among the tiles on the further axes.
  index_t rest;
} tile_t;

typedef VECTOR_OF(REAL, STAGED_LANES) staged_t;

#define PITCH_OF(tile) (PITCH > 0 ? PITCH : (tile)->pitch)

// Where X takes in the short axis before it, the places of a window lie this far apart.
#ifndef X_STEP
#define X_STEP 1
#endif

// `source_offset` and `count_along` for X.
INLINE index_t x_offset(constant axis_t* x, index_t i) {
  if (X_STEP == 1) return source_offset(x, i);
  const index_t source = source_index((i / X_STEP) + (index_t)x->start / X_STEP,
                                      (index_t)x->source_length / X_STEP, x->border);
  return source != OUTSIDE ? source * X_STEP + i % X_STEP : x->border == SHRINK ? MISSING : OUTSIDE;
}

INLINE int count_along_x(constant axis_t* x, index_t i) {
  return window_count(i / X_STEP, x->length / X_STEP, x->border, x->before / X_STEP,
                      (x->size - 1) / X_STEP + 1);
}

INLINE int span_of(constant axis_t* axis) {
  return axis->tile + axis->size - 1;
}

INLINE tile_t tile_at(index_t number, constant axis_t* axes, tiling_t tiling) {
  tile_t tile = {axes,        tiling.rank,  tiling.pitch, tiling.lead,
                 tiling.rows, axes->before, axes->size};
  tile.rest = number;
  tile.x = next_digit(&tile.rest, axes[0].tiles) * (index_t)axes[0].tile;
  tile.row = next_digit(&tile.rest, axes[1].tiles) * (index_t)axes[1].tile;
  tile.width = min((index_t)axes[0].tile, (index_t)axes[0].length - tile.x);
  return tile;
}

INLINE tile_t own_tile(constant axis_t* axes, tiling_t tiling) {
  return tile_at(group_number(), axes, tiling);
}

// Finds the tile's nth set of ROWS rows, whose `source` is its first window's corner in the tile.
// False if it lies beyond the array.
INLINE bool find_strip(piece_t* strip, index_t n, const tile_t* tile) {
  constant axis_t* const axes = tile->axes;
  const int row = next_digit(&n, (int)axes[1].tile / ROWS) * ROWS;
  *strip = (piece_t){tile->x, tile->x + tile->width, tile->row + row};
  strip->rows = min((index_t)ROWS, (index_t)axes[1].length - strip->row);
  strip->source = row * PITCH_OF(tile) + tile->lead - tile->before;
  strip->count = 1;
  int stride = PITCH_OF(tile) * span_of(axes + 1);
  index_t rest = tile->rest;
  ROLLED for (constant axis_t* axis = axes + 2; axis < axes + tile->rank;
              stride *= span_of(axis++)) {
    const int own = next_digit(&n, axis->tile);
    const index_t i = next_digit(&rest, axis->tiles) * (index_t)axis->tile + own;
    if (i >= axis->length) return false;
    strip->source += own * stride;
    strip->target += i * (index_t)axis->stride;
    strip->count *= count_along(axis, i);
  }
  return strip->rows > 0;
}

// What the further axes add to the offset of a staged plane in the input.
INLINE index_t plane_offset(const tile_t* tile, index_t plane) {
  index_t offset = 0;
  index_t rest = tile->rest;
  ROLLED for (constant axis_t* axis = tile->axes + 2; axis < tile->axes + tile->rank; ++axis) {
    const index_t first = next_digit(&rest, axis->tiles) * (index_t)axis->tile;
    offset = add_offsets(offset, source_offset(axis, first + next_digit(&plane, span_of(axis))));
  }
  return offset;
}

INLINE value_t value_outside(index_t offset, real cval) {
  lanes_t outside = {0};
  outside.lane[0] = cval;
  return offset == OUTSIDE ? outside.value[0] : (value_t)(MISSING_VALUE);
}

INLINE value_t value_at(global const input_t* src, index_t offset, real cval HOOK_PARAMETERS) {
  return offset >= 0 ? load_value(src, offset HOOK_ARGUMENTS) : value_outside(offset, cval);
}

#if IS_CPU

// Of the kth place that a row's windows see before and after it, counted from the first of them.
#define MARGIN_PLACE(k) ((k) < tile->before ? (k) : (k) + width)

OUTLINED void stage_tile(local value_t* row, local index_t* margins, const tile_t* tile,
                         global const input_t* src, real cval HOOK_PARAMETERS) {
  constant axis_t* const axes = tile->axes;
  const int width = tile->width;
  const long step = axes->source_stride;
  ROLLED for (int k = 0; k < tile->size - 1; ++k) margins[k] =
      x_offset(axes, tile->x + MARGIN_PLACE(k));
  row += tile->lead;
  ROLLED for (int plane = 0; plane < tile->rows / span_of(axes + 1); ++plane) {
    const long offset = plane_offset(tile, plane);
    ROLLED for (int y = 0; y < span_of(axes + 1); ++y, row += tile->pitch) {
      const long start = add_offsets(offset, source_offset(axes + 1, tile->row + y));
      const long first = start + tile->x * step;
      if (start < 0) {
        ROLLED for (int x = 0; x < width; x += ELEMENTS)
            VSTORE_TO(local, REAL, LANES, repeat(value_outside(start, cval)), row + x);
      } else if (IS_STRIDED || width < ELEMENTS) {
        ROLLED for (int x = 0; x < width; ++x) row[x] =
            load_value(src, first + x * step HOOK_ARGUMENTS);
      } else {
        ROLLED for (int next = 0; next < width; next += ELEMENTS) {
          const long x = min(next, width - ELEMENTS);
          PREFETCH(src + first + x + 2 * axes[1].source_stride);
          VSTORE_TO(local, REAL, LANES, load_vector(src, first + x HOOK_ARGUMENTS), row + x);
        }
      }
      ROLLED for (int k = 0; k < tile->size - 1; ++k) row[MARGIN_PLACE(k) - tile->before] =
          value_at(src, add_offsets(start, margins[k]), cval HOOK_ARGUMENTS);
    }
  }
}

#else

// Loads that an item has under way at once.
#if HAS_MANY_REGISTERS
#define BATCH (PACK > 1 ? 6 : 16)
#else
#define BATCH 2
#endif

OUTLINED void find_rows(local index_t* starts, const tile_t* tile) {
  ROLLED for (int row = get_local_id(0); row < tile->rows; row += get_local_size(0)) {
    index_t plane = row;
    const index_t y = tile->row + next_digit(&plane, span_of(tile->axes + 1));
    starts[row] = add_offsets(plane_offset(tile, plane), source_offset(tile->axes + 1, y));
  }
}

// Stages the whole packs of each row that lie inside the array. An item keeps to its place in a
// row, and goes down the rows.
OUTLINED void stage_rows(local value_t* values, local const index_t* starts, const tile_t* tile,
                         global const input_t* src, real cval HOOK_PARAMETERS) {
  const int after = (tile->size - 1 - tile->before + PACK - 1) / PACK * PACK;
  const int begin = -min(tile->x, (index_t)(tile->before + PACK - 1) / PACK * PACK);
  const int end = min((index_t)(tile->width + after), (index_t)tile->axes->length - tile->x);
  const uint sharers = min((uint)(end - begin) / PACK, (uint)get_local_size(0));
  const int step = (uint)get_local_size(0) / sharers;
  const int own_row = (uint)get_local_id(0) / sharers;
  if (own_row >= step) return;
  ROLLED for (int x = begin + (get_local_id(0) - own_row * sharers) * PACK; x < end;
              x += sharers * PACK) {
    const index_t offset = (tile->x + x) * (IS_STRIDED ? (index_t)tile->axes->source_stride : 1);
    ROLLED for (int first = own_row; first < tile->rows; first += BATCH * step) {
      index_t start[BATCH];
      loaded_t packs[BATCH][PACK];
      UNROLL for (int k = 0; k < BATCH; ++k) {
        start[k] = starts[min(first + k * step, tile->rows - 1)];
        const index_t inside = HAS_OUTSIDE ? max(start[k], (index_t)0) : start[k];
        load_elements(packs[k], src, inside + offset HOOK_ARGUMENTS);
      }
      UNROLL for (int k = 0; k < BATCH; ++k) {
        union {
          staged_t all;
          value_t value[PACK];
        } staged;
        UNROLL for (int i = 0; i < PACK; ++i) staged.value[i] =
            HAS_OUTSIDE && start[k] < 0 ? value_outside(start[k], cval) : TO_VALUE(packs[k][i]);
        const int row = first + k * step;
        if (row < tile->rows)
          *(local staged_t*)(values + row * PITCH_OF(tile) + tile->lead + x) = staged.all;
      }
    }
  }
}

// Stages what lies beyond the ends of the rows.
OUTLINED void stage_borders(local value_t* values, local const index_t* starts, const tile_t* tile,
                            global const input_t* src, real cval HOOK_PARAMETERS) {
  const int before = max(tile->before - tile->x, (index_t)0);
  const int inside = min((index_t)(tile->width + tile->size - 1),
                         (index_t)tile->axes->length - tile->x + tile->before) -
                     before;
  const uint outside = tile->width + tile->size - 1 - inside;
  ROLLED for (index_t n = get_local_id(0); n < tile->rows * outside; n += get_local_size(0)) {
    index_t row = n;
    const int k = next_digit(&row, outside);
    const int place = k < before ? k : k + inside;
    const index_t offset = add_offsets(starts[row], x_offset(tile->axes, tile->x + place));
    values[row * PITCH_OF(tile) + tile->lead - tile->before + place] =
        value_at(src, offset, cval HOOK_ARGUMENTS);
  }
}

INLINE void stage_tile(local value_t* values, local index_t* starts, const tile_t* tile,
                       global const input_t* src, real cval HOOK_PARAMETERS) {
  find_rows(starts, tile);
  barrier(CLK_LOCAL_MEM_FENCE);
  stage_rows(values, starts, tile, src, cval HOOK_ARGUMENTS);
  stage_borders(values, starts, tile, src, cval HOOK_ARGUMENTS);
  barrier(CLK_LOCAL_MEM_FENCE);
}

#endif

// Writes the first `count` values of a vector of a row, or all. `may_stream` promises that rows are
// whole vectors, and aligned.
INLINE void give_vector(vector_t vector, global output_t* dst, index_t index, index_t count,
                        constant axis_t* axes, bool may_stream HOOK_PARAMETERS) {
  if (ELEMENTS == 1 || (IS_CPU ? !IS_STRIDED && count >= ELEMENTS : PACK > 1)) {
    store_vector(vector, dst, index, IS_CPU && may_stream HOOK_ARGUMENTS);
    return;
  }
  const lanes_t lanes = {vector};
  UNROLL_ON_GPU for (int i = 0; i < ELEMENTS; ++i, index += axes->stride) {
    if (i >= count) break;
    store_value(lanes.value[i], dst, index HOOK_ARGUMENTS);
  }
}

INLINE index_t target_of(const piece_t* piece, index_t x, int row, constant axis_t* axes) {
  return piece->target + (piece->row + row) * (index_t)axes[1].stride +
         x * (IS_STRIDED ? (index_t)axes->stride : 1);
}
