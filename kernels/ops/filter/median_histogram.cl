// The median of bytes in a large window, for CPUs, at a cost that does not grow with the window
// (Perreault and Hebert, 2007). Each column of a tile has a histogram that slides down the rows,
// and a window's is the sum of its columns'. A histogram counts the values up to each of 16 ranges,
// and the same within each range; a window's counts within a range are brought up to date only when
// its median lies there.
#include <ndcl/engines/stencil_tile.cl>
#include <ndcl/ops/filter/sort_key.cl>

#define LEVEL(value) ((uchar)(value) ^ ((real)-1 > 0 ? 0 : 128))

// The counts of all columns for the ranges, and then those within each range in turn.
typedef struct {
  local ushort16* counts;
  int pitch;
  // From the corner of a window to each of its lines.
  global const long* lines;
  int line_count;
} columns_t;

// What one value adds to a histogram.
constant ushort steps[32] = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
                             1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
#define STEP_AT(bin) VLOAD_FROM(constant, ushort, 16, steps + 16 - (bin))

OUTLINED void change_columns(const columns_t* columns, local const real* row, int count,
                             ushort sign) {
  local ushort16* const counts = columns->counts;
  const long pitch = columns->pitch;
  ROLLED for (int line = 0; line < columns->line_count; ++line) {
    local const real* const values = row + columns->lines[line];
    ROLLED for (long x = 0; x < count; ++x) {
      const long level = LEVEL(values[x]);
      counts[x] += STEP_AT(level >> 4) * sign;
      counts[(1 + (level >> 4)) * pitch + x] += STEP_AT(level & 15) * sign;
    }
  }
}

// The first bin whose count is above a rank.
INLINE int bin_of(ushort16 counts, ushort rank) {
  const ulong4 bits = as_ulong4(counts <= rank);
  return (popcount(bits.x) + popcount(bits.y) + popcount(bits.z) + popcount(bits.w)) / 16;
}

INLINE ushort16 sum_columns(local const ushort16* counts, int size) {
  ushort16 sum = 0;
  for (int x = 0; x < size; ++x) sum += counts[x];
  return sum;
}

OUTLINED void find_medians(const columns_t* columns, const tile_t* tile, int across,
                           local real* medians) {
  const int size = tile->axes->size;
  const long pitch = columns->pitch;
  local const ushort16* const counts = columns->counts;
  ushort16 within[16];
  // The window that each of those is for.
  int held[16];
  UNROLL for (int range = 0; range < 16; ++range) held[range] = -size;
  union {
    ushort16 vectors[2];
    ushort lane[32];
  } ranges = {{0, sum_columns(counts, size - 1)}};

  ROLLED for (int x = 0; x < tile->width; ++x) {
    ranges.vectors[1] += counts[x + size - 1];
    const int rank =
        RANK_OF(across * (int)(SHRINKS ? count_along(tile->axes, tile->x + x) : size), int);
    const int range = bin_of(ranges.vectors[1], rank);
    local const ushort16* const own = counts + (1 + range) * pitch;
    ushort16 sum;
    if (2 * (x - held[range]) > size) {
      sum = sum_columns(own + x, size);
    } else {
      sum = within[range];
      ROLLED for (int old = held[range]; old < x; ++old) sum += own[old + size] - own[old];
    }
    within[range] = sum;
    held[range] = x;
    medians[x] = LEVEL(16 * range + bin_of(sum, rank - ranges.lane[15 + range]));
    ranges.vectors[1] -= counts[x];
  }
}

OUTLINED void filter_tile(const tile_t* tile, const columns_t* columns, local const real* values,
                          global output_t* dst HOOK_PARAMETERS) {
  constant axis_t* const axes = tile->axes;
  const int span = tile->width + axes->size - 1;
  const int depth = axes[1].size;
  local real* const medians = (local real*)(columns->counts + 17 * columns->pitch);
  ROLLED for (int i = 0; i < 17 * columns->pitch; ++i) columns->counts[i] = 0;
  piece_t piece;
  ROLLED for (int row = 0; row < axes[1].tile && find_strip(&piece, row, tile); ++row) {
    local const real* const corner = values + piece.source;
    ROLLED for (int y = row == 0 ? 0 : depth - 1; y < depth; ++y)
        change_columns(columns, corner + y * tile->pitch, span, 1);
    find_medians(columns, tile, piece.count * count_along(axes + 1, piece.row), medians);
    change_columns(columns, corner, span, -1);
    ROLLED for (int x = 0; x < tile->width; x += ELEMENTS) {
      give_vector(VLOAD_FROM(local, REAL, LANES, medians + x), dst,
                  target_of(&piece, tile->x + x, 0, axes), tile->width - x, axes,
                  false HOOK_ARGUMENTS);
    }
  }
}

// On the further axes, a tile has one place. After the counts is room for a row of results.
kernel void median_histogram(global const input_t* restrict src, global output_t* restrict dst,
                             constant axis_t* axes, tiling_t tiling, real cval,
                             global const long* lines, int line_count, int count_pitch,
                             local staged_t* staged, local index_t* table,
                             local ushort16* counts HOOK_PARAMETERS) {
  const tile_t tile = own_tile(axes, tiling);
  stage_tile((local value_t*)staged, table, &tile, src, cval HOOK_ARGUMENTS);
  const columns_t columns = {counts, count_pitch, lines, line_count};
  filter_tile(&tile, &columns, (local real*)staged, dst HOOK_ARGUMENTS);
}
