// The median of a large window. A tile is sorted once. For each position on an axis, a mask has a
// bit for each sorted value, which is set if the windows there hold it along that axis. A window's
// values are those in all its masks, so its median is found by counting bits.
//
// The first WINDOW_AXES axes have masks, and on the others the tile has one place. A value's place
// has a field of bits for each. What is left out is given the highest value, and not counted.
#include <ndcl/engines/stencil_tile.cl>
#include <ndcl/ops/filter/tile_sort.cl>

typedef VECTOR_OF(uint, ELEMENTS) bits_t;
typedef VECTOR_OF(int, ELEMENTS) counts_t;
typedef union {
  counts_t vector;
  int lane[ELEMENTS];
} count_lanes_t;

// See add_median_by_ranks.
typedef struct {
  // The values, and the entries with their padding.
  int count, room;
  // The positions on all axes, which is the distance from a word of one mask to its next.
  int positions;
  int strips;
  // The entries that a GPU sorts in local memory at once.
  int block;
} ranking_t;

INLINE int field_bits(constant axis_t* axis) {
  return 32 - clz(span_of(axis));
}

// The values come from the staged tile, or else from the array itself.
#if IS_LOCAL
typedef local const value_t* source_t;
INLINE index_t row_start(const tile_t* tile, index_t row) {
  return row * tile->pitch + tile->lead - tile->before;
}
#define VALUE_IN(start, x) source[(start) + (x)]
#else
typedef global const input_t* source_t;
INLINE index_t row_start(const tile_t* tile, index_t row) {
  const index_t y = tile->row + next_digit(&row, span_of(tile->axes + 1));
  return add_offsets(plane_offset(tile, row), source_offset(tile->axes + 1, y));
}
#define VALUE_IN(start, i) \
  value_at(source, add_offsets(start, x_offset(axes, tile->x + (i))), cval HOOK_ARGUMENTS)
#endif

OUTLINED void make_entries(TILE_SPACE entry_t* entries, source_t source, const tile_t* tile,
                           const ranking_t* ranking, real cval HOOK_PARAMETERS) {
  constant axis_t* const axes = tile->axes;
  const int span = span_of(axes);
  const int sharers = min(32, (int)get_local_size(0));
  const int item = get_local_id(0);
  ROLLED for (int row = item / sharers; row < tile->rows; row += get_local_size(0) / sharers) {
    uint place = 0;
    index_t rest = row;
    UNROLL for (int axis = 1, shift = field_bits(axes); axis < WINDOW_AXES;
                shift += field_bits(axes + axis++)) {
      place |= next_digit(&rest, span_of(axes + axis)) << shift;
    }
    const index_t start = row_start(tile, row);
    ROLLED for (int x = item % sharers; x < span; x += sharers) {
      // A tile at the end of a row has not staged the rest.
      const real value = x < tile->width + axes->size - 1 ? VALUE_IN(start, x) : 0;
      entries[SLOT(row * span + x)] = ENTRY(KEY_OF(value, 1), place | x);
    }
  }
  ROLLED for (int n = ranking->count + item; n < ranking->room; n += get_local_size(0))
      entries[SLOT(n)] = PADDING;
}

#if !IS_LOCAL && !IS_CPU

// Neighbouring items write neighbouring masks, as global memory wants it.
OUTLINED void make_masks(global uint* masks, global const entry_t* entries, constant axis_t* axes,
                         const ranking_t* ranking) {
  const int all = ranking->room / 32 * ranking->positions;
  ROLLED for (int n = get_local_id(0); n < all; n += get_local_size(0)) {
    index_t word = n;
    int position = next_digit(&word, ranking->positions), shift = 0;
    constant axis_t* axis = axes;
    ROLLED for (; axis + 1 < axes + WINDOW_AXES && position > axis->tile;
                position -= axis++->tile + 1) shift += field_bits(axis);
    const uint field = ((1 << field_bits(axis)) - 1) << shift, size = (uint)axis->size << shift;
    uint mask = 0;
    // The fields of padding lie beyond all windows.
    UNROLL_FOR_REGISTERS for (int bit = 0; bit < 32; ++bit) {
      const uint place = PLACE_IN(entries[32 * word + bit]);
      mask |= (uint)((place & field) - (position << shift) < size) << bit;
    }
    masks[n] = mask;
  }
}

#else

// A bit is flipped where its value comes into the windows and where it leaves them.
OUTLINED void make_masks(TILE_SPACE uint* masks, TILE_SPACE const entry_t* entries,
                         constant axis_t* axes, const ranking_t* ranking) {
  const int words = ranking->room / 32;
  ROLLED for (int n = get_local_id(0); n < words * WINDOW_AXES; n += get_local_size(0)) {
    const int word = n / WINDOW_AXES;
    TILE_SPACE uint* own = masks + word * ranking->positions;
    int shift = 0;
    constant axis_t* axis = axes;
    ROLLED for (; axis < axes + n % WINDOW_AXES; own += axis++->tile + 1) shift += field_bits(axis);
    const int length = axis->tile;
    const int size = axis->size;
    const uint field = (1 << field_bits(axis)) - 1;

    ROLLED for (int i = 0; i <= length; ++i) own[i] = 0;
    ROLLED for (int bit = 0; bit < 32; ++bit) {
      // Padding comes in and leaves at the end.
      const uint place = PLACE_IN(entries[SLOT(32 * word + bit)]);
      const int at = place == NOWHERE ? length + size : place >> shift & field;
      own[clamp(at - size + 1, 0, length)] ^= 1u << bit;
      own[min(at + 1, length)] ^= 1u << bit;
    }
    uint held = 0;
    ROLLED for (int i = 0; i < length; ++i) own[i] = held ^= own[i];
  }
}

#endif

// A vector of windows: where their masks start.
typedef struct {
  TILE_SPACE const uint* masks[WINDOW_AXES];
  int positions;
} members_t;

INLINE bits_t members_in(const members_t* members, int word) {
  const int at = word * members->positions;
  uint shared = members->masks[1][at];
  UNROLL for (int axis = 2; axis < WINDOW_AXES; ++axis) shared &= members->masks[axis][at];
  return VLOAD_FROM(TILE_SPACE, uint, ELEMENTS, members->masks[0] + at) & shared;
}

#define COUNT_BITS(bits) JOIN_EXPANDED(as_, VECTOR_OF(int, ELEMENTS))(popcount(bits))
#if ELEMENTS == 1
#define ALL(mask) (mask)
#else
#define ALL(mask) all(mask)
#endif

// The number of the sorted value that has `rank` of its window's before it.
INLINE counts_t find_rank(const members_t* members, int words, counts_t rank) {
  counts_t found = 0, rest = rank;
  bits_t bits = 0;
  ROLLED for (int first = 0; first < words && !ALL(rank < 0); first += 4) {
    UNROLL for (int word = first; word < first + 4; ++word) {
      const bits_t own = members_in(members, word);
      const counts_t is_open = rank >= 0;
      bits = is_open ? own : bits;
      found = is_open ? (counts_t)(32 * word) : found;
      rest = is_open ? rank : rest;
      rank -= COUNT_BITS(own);
    }
  }
  UNROLL for (int width = 16; width > 0; width /= 2) {
    const counts_t lower = COUNT_BITS(bits & ((1u << width) - 1));
    const counts_t is_above = rest >= lower;
    bits = is_above ? bits >> width : bits;
    found = is_above ? found + width : found;
    rest = is_above ? rest - lower : rest;
  }
  return found;
}

// NaNs and the padding are last.
INLINE int find_first_nan(TILE_SPACE const entry_t* entries, int room) {
  int low = IS_FLOATING ? 0 : room;
  ROLLED for (int high = room; low < high;) {
    const int middle = (low + high) / 2;
    const bool is_number = KEY_IN(entries[SLOT(middle)]) != LAST_KEY;
    low = is_number ? middle + 1 : low;
    high = is_number ? high : middle;
  }
  return low;
}

INLINE counts_t count_nans(const members_t* members, int first, int count) {
  counts_t nans = 0;
  ROLLED for (int word = first / 32; IS_FLOATING && first < count && 32 * word < count; ++word) {
    nans += COUNT_BITS(members_in(members, word) & (UINT_MAX << max(first - 32 * word, 0)));
  }
  return nans;
}

OUTLINED void find_medians(TILE_SPACE const uint* masks, TILE_SPACE const entry_t* entries,
                           const tile_t* tile, const ranking_t* ranking,
                           global output_t* dst HOOK_PARAMETERS) {
  constant axis_t* const axes = tile->axes;
  const int first_nan = find_first_nan(entries, ranking->room);
  // Doubles may have NaNs among their padding.
  const int nans_end =
      REAL_BITS == 64 && first_nan < ranking->count ? ranking->room : ranking->count;
  const int columns = IS_CPU ? 1 : tile->width;
  ROLLED for (index_t n = get_local_id(0); n < ranking->strips * columns; n += get_local_size(0)) {
    index_t strip = n;
    int x = next_digit(&strip, columns);
    piece_t piece;
    if (!find_strip(&piece, strip, tile)) continue;
    members_t members = {.positions = ranking->positions};
    UNROLL for (int axis = 1, start = 0; axis < WINDOW_AXES; ++axis) {
      start += axes[axis - 1].tile + 1;
      members.masks[axis] = masks + start + next_digit(&strip, axes[axis].tile);
    }
    const int across = piece.count * count_along(axes + 1, piece.row);
    do {
      members.masks[0] = masks + x;
      count_lanes_t counts = {(int)axes->size};
      ROLLED for (int i = 0; i < ELEMENTS && SHRINKS; ++i) counts.lane[i] =
          count_along(axes, tile->x + min(x + i, tile->width - 1));
      const counts_t nans = count_nans(&members, first_nan, nans_end);
      counts.vector = counts.vector * across - nans;
      const count_lanes_t found = {
          find_rank(&members, ranking->room / 32, RANK_OF(counts.vector, counts_t))};
      const count_lanes_t is_void = {OMITS_NAN ? counts.vector == 0 : nans > 0};
      lanes_t medians;
      UNROLL for (int i = 0; i < ELEMENTS; ++i) {
        const KEY key = KEY_IN(entries[SLOT(found.lane[i])]);
        medians.lane[i] = IS_FLOATING && is_void.lane[i] ? REAL_NAN : VALUE_OF(key, 1);
      }
      give_vector(medians.vector, dst, target_of(&piece, tile->x + x, 0, axes), tile->width - x,
                  axes, false HOOK_ARGUMENTS);
      x += ELEMENTS;
    } while (IS_CPU && x < tile->width);
  }
}

INLINE void rank_entries(TILE_SPACE entry_t* entries, local entry_t* block, TILE_SPACE uint* masks,
                         const tile_t* tile, const ranking_t* ranking,
                         global output_t* dst HOOK_PARAMETERS) {
#if IS_CPU
  entries = sort_entries(entries, ranking->count, ranking->room);
#elif IS_LOCAL
  merge_locally(entries, ranking->room, 0, 0);
#else
  sort_in_blocks(entries, ranking->room, block, ranking->block);
#endif
  make_masks(masks, entries, tile->axes, ranking);
  barrier(TILE_FENCE);
  find_medians(masks, entries, tile, ranking, dst HOOK_ARGUMENTS);
}

#if IS_LOCAL

// The masks take the place of the staged tile.
kernel void median_ranks(global const input_t* restrict src, global output_t* restrict dst,
                         constant axis_t* axes, tiling_t tiling, ranking_t ranking, real cval,
                         local ulong2* shared, local index_t* table,
                         local entry_t* entries HOOK_PARAMETERS) {
  const tile_t tile = own_tile(axes, tiling);
  stage_tile((local value_t*)shared, table, &tile, src, cval HOOK_ARGUMENTS);
  make_entries(entries, (local value_t*)shared, &tile, &ranking, cval HOOK_ARGUMENTS);
  rank_entries(entries, entries, (local uint*)shared, &tile, &ranking, dst HOOK_ARGUMENTS);
}

#else

// The work groups of a launch take its `share` of the tiles in turn. Each has its own part of the
// masks and of the entries.
kernel void median_ranks(global const input_t* restrict src, global output_t* restrict dst,
                         constant axis_t* axes, tiling_t tiling, ranking_t ranking, real cval,
                         long tiles, long share, global uint* masks, global entry_t* entries,
                         local entry_t* block HOOK_PARAMETERS) {
  masks += get_group_id(0) * ranking.room / 32 * ranking.positions;
  entries += get_group_id(0) * ranking.room * (IS_CPU ? 2 : 1);
  // No branch may lead round the barriers, so the last launch may repeat some tiles.
  const long end = min(((long)part_number() + 1) * share, tiles);
  long number = min((long)part_number() * share, tiles - (long)get_num_groups(0)) + get_group_id(0);
  ROLLED do {
    RECOMPUTE_FROM(axes);
    const tile_t tile = tile_at(number, axes, tiling);
    make_entries(entries, src, &tile, &ranking, cval HOOK_ARGUMENTS);
    rank_entries(entries, block, masks, &tile, &ranking, dst HOOK_ARGUMENTS);
    barrier(TILE_FENCE);
  }
  while ((number += get_num_groups(0)) < end)
    ;
}

#endif
