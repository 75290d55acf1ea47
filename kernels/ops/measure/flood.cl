// A watershed whose result does not depend on any order of work. It finds the level at which the
// flood reaches each element, and then the steps since the flood rose to that level. Each element
// then follows its least neighbours back to a marker. Macros: those of flood_arrays.cl, and MARKER
// and LABEL, the types of the markers and of the result.
#include <ndcl/ops/measure/flood_levels.cl>
#include <ndcl/ops/measure/flood_steps.cl>

// An element of a face.
typedef struct {
  ulong level, steps;
  union {
    ulong bits;
    LABEL label;
  } is;
} faced_t;

INLINE int padded(int i, const flood_t* layout) {
  int place = i + (int)layout->first;
  UNROLL for (int axis = 0; axis < 6; ++axis) {
    if (axis < layout->padded_axes)
      place += (uint)i / (uint)layout->blocks[axis] * (uint)layout->pads[axis];
  }
  return place;
}

// Runs the statement for each given element `i` of the item's chunk, with its `place` among the
// padded. A CPU gets vector code where no padding lies between them.
#define FOR_EACH_GIVEN(statement)                                                   \
  const int first = chunk_start(), last = first + (CHUNK - 1) * GAP;                \
  const int shift = IS_CPU ? padded(first, &layout) - first : 0;                    \
  if (IS_CPU && last < layout.count && padded(last, &layout) == last + shift) {     \
    for (long i = first, place = first + shift; i <= last; ++i, ++place) statement; \
  } else {                                                                          \
    FOR_EACH_OF_CHUNK {                                                             \
      const int i = first + k * GAP, place = padded(i, &layout);                    \
      if (i < layout.count) statement;                                              \
    }                                                                               \
  }

kernel void bar_all(global level_t* restrict levels, global int* restrict links, long all) {
  const long first = chunk_start(), end = min(first + CHUNK * GAP, all);
  for (long i = first; i < end; i += GAP) levels[i] = BARRED, links[i] = SETTLED;
}

INLINE int first_link(level_t level, MARKER marker, int i, int place) {
  return level == BARRED ? SETTLED : marker < 0 || marker > 0 ? MARKER_LINK(i) : place;
}

kernel void start_flood(global const level_t* restrict heights,
                        global const MARKER* restrict markers, global level_t* restrict levels,
                        global int* restrict links, global int* restrict passes,
                        global int* restrict targets, flood_t layout) {
  // What is settled looks these up, to spare a branch.
  if (get_global_id(0) == 0) passes[0] = targets[0] = 0;
  FOR_EACH_GIVEN(links[place] = first_link(levels[place] = heights[i], markers[i], i, place))
}

// The elements of the two faces beyond the array are markers, and count on from its own.
kernel void enter_faces(global const faced_t* faces, global level_t* levels, global uint* steps,
                        global int* links, flood_t layout) {
  const long i = get_global_id(0);
  if (i >= 2 * layout.face) return;
  const long place = (i < layout.face ? layout.first : layout.end) + i - layout.face;
  levels[place] = faces[i].level;
  steps[place] = faces[i].steps;
  links[place] = MARKER_LINK(layout.count + i);
}

OUTLINED bool link_chunk(global const level_t* levels, global uint* steps, global int* links,
                         int first, const flood_t* layout, global const neighbour_t* neighbours) {
  least_t least;
  if (!find_least(&least, levels + first, steps + first, BY_STEPS, layout, neighbours))
    return false;
  FOR_EACH_OF_CHUNK {
    const long i = first + k * GAP;
    if (levels[i] != BARRED && !IS_MARKER(links[i])) links[i] = i + least.offsets[k];
  }
  return true;
}

kernel void link_elements(global const level_t* restrict levels, global uint* restrict steps,
                          global int* restrict links, global uchar* restrict is_open,
                          flood_t layout, global const neighbour_t* restrict neighbours) {
  if (get_global_id(0) >= layout.chunks) return;
  is_open[get_global_id(0)] =
      link_chunk(levels, steps, links, own_chunk(&layout), &layout, neighbours);
}

INLINE LABEL label_at(int link, global const MARKER* markers, global const faced_t* faces,
                      const flood_t* layout) {
  const int i = MARKER_LINK(link);
  return i < 0 ? 0 : i < layout->count ? markers[i] : faces[i - layout->count].is.label;
}

kernel void take_labels(global const int* restrict links, global const MARKER* restrict markers,
                        global const faced_t* restrict faces, global LABEL* restrict result,
                        flood_t layout){
    FOR_EACH_GIVEN(result[i] = label_at(links[place], markers, faces, &layout))}

kernel void leave_faces(global const level_t* levels, global const uint* steps,
                        global const int* links, global const MARKER* markers,
                        global const faced_t* faces, global faced_t* own, flood_t layout) {
  const long i = get_global_id(0);
  if (i >= 2 * layout.face) return;
  const long place = i + (i < layout.face ? layout.first : layout.end - 2 * layout.face);
  own[i].level = levels[place];
  own[i].steps = levels[place] == BARRED ? 0 : steps[place];
  own[i].is.bits = 0;
  own[i].is.label = label_at(links[place], markers, faces, &layout);
}
