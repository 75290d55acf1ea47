// Resamples frames at the points that matrices or a field of displacements give; see sample.cl.
// Further macros: HAS_FIELD; HAS_FILL and FILL_MARGIN; PLACE, the type of the motion; SHARERS, the
// items that take a row in turns; ELEMENTS, the points that an item takes at once, 1 or 8;
// LOADED, the type that the load hook gives; and WORD, a type as large as TAPS of those.
#ifndef HOOK_PARAMETERS
#include <ndcl/engines/plain_hooks.cl>
#endif

INLINE VALUE element_of(global const input_t* src, ulong index HOOK_PARAMETERS) {
  LOADED value;
  load_element(&value, src, index HOOK_ARGUMENTS);
  return value;
}

#define FRAME_PARAMETERS global const input_t *src, INDEX start HOOK_PARAMETERS
#define FRAME_ARGUMENTS src, start HOOK_ARGUMENTS
#define VALUE_OF(row, i) element_of(src, (ulong)(start + (row)) + (i)HOOK_ARGUMENTS)
#include <ndcl/engines/sample.cl>

// See Sampling.
typedef struct {
  frame_t from, to;
  // `from` has this many elements of its border on each side.
  int margin, border, sharing_frames;
  // The rows of an item.
  int band;
  long rows;
} sampling_t;

#define STRIP 512
#define MOST_VECTORS (STRIP / ELEMENTS)
#define FAR ((REAL)1e9)
// Such a fill may hang on a point's last bit, so the terms of a point are rounded as SciPy's are.
#define IS_STRICT (HAS_FILL && FILL_MARGIN == 0)

// Sets the point, and says whether it lies between the outermost elements. Floats get the benefit
// of the doubt.
INLINE bool place_point(REAL* point, global const PLACE* motion, const int* at, index_t size,
                        const sampling_t* layout) {
#pragma OPENCL FP_CONTRACT OFF
  bool is_within = true;
  UNROLL for (int axis = 0; axis < RANK; ++axis) {
    PLACE place =
        HAS_FIELD ? at[axis] + motion[at[0] + axis * size] : motion[axis + RANK * (RANK + 1)];
    PLACE doubt = 0;
    UNROLL for (int i = HAS_FIELD ? -1 : RANK - 1; i >= 0; --i) {
      const PLACE term = motion[axis + i * (RANK + 1)] * at[i];
      if (sizeof(PLACE) == 4) doubt += (fabs(place) + fabs(term)) * FLT_EPSILON;
      place += term;
    }
    const int last = layout->from.length[axis] - 2 * layout->margin - 1;
    is_within &= doubt < 1 && place >= -doubt && place - doubt <= last;
    point[axis] = place;
  }
  return is_within;
}

// A place that fits an int, and has the same value as one that is too far. NaN if there is none.
OUTLINED REAL brought_near(REAL place, int length, int border) {
  if (border == CONSTANT || border == NEAREST) return place > 0 ? FAR : place < 0 ? -FAR : place;
  return fmod(place, (REAL)(border == WRAP ? length : max(1, 2 * length - 2 * (border == MIRROR))));
}

// `constants` are the border's value, the fill, and the value at a point that is no number.
INLINE VALUE sample_point(FRAME_PARAMETERS, global const PLACE* motion,
                          global const VALUE* constants, const sampling_t* layout, int x, int y,
                          int z) {
  const index_t size = elements_in(layout->to);
  REAL point[3] = {x, y, z};
  bool is_sampled = true;
  if (IS_STRICT) {
    const int at[3] = {x, y, z};
    is_sampled = place_point(point, motion, at, size, layout);
  } else {
    if (!HAS_FIELD) map_point(point, (global const REAL*)motion, x, y, z);
    UNROLL for (int axis = 0; axis < RANK; ++axis) {
      if (HAS_FIELD) point[axis] += motion[x + axis * size];
      // A point on the edge of a margin belongs to it, however it is rounded.
      const REAL middle = (REAL)0.5 * (layout->from.length[axis] - 2 * layout->margin - 1),
                 reach = (middle + FILL_MARGIN) * (1 + 8 * FLT_EPSILON);
      is_sampled &= HAS_FILL ? fabs(point[axis] - middle) <= reach : fabs(point[axis]) <= FAR;
    }
  }
  if (!HAS_FILL && !is_sampled) {
    is_sampled = true;
    UNROLL for (int axis = 0; axis < RANK; ++axis) {
      if (fabs(point[axis]) > FAR)
        point[axis] = brought_near(point[axis], layout->from.length[axis], layout->border);
      is_sampled &= !isnan(point[axis]);
    }
  }
  UNROLL for (int axis = 0; axis < RANK; ++axis) point[axis] += layout->margin;
  if (is_sampled) return value_at(FRAME_ARGUMENTS, layout->from, point, layout->border, *constants);
  // A fill without a margin takes every such point, as SciPy's does.
  return constants[HAS_FILL && (IS_STRICT || !isnan(point[0] + point[1] + point[2])) ? 1 : 2];
}

#if ELEMENTS > 1
#include <ndcl/engines/sample_lanes.cl>

typedef VECTOR_OF(PLACE, 8) places_t;

// The points of a row, but for what a field adds.
typedef struct {
  PLACE start[RANK], step[RANK];
  global const PLACE* field;
  index_t field_size;
} line_t;

INLINE line_t line_of(global const PLACE* motion, index_t size, int y, int z) {
#pragma OPENCL FP_CONTRACT OFF
  line_t line = {.field = motion, .field_size = size};
  UNROLL for (int axis = 0; axis < RANK; ++axis) {
    global const PLACE* const row = motion + axis;
    line.step[axis] = HAS_FIELD ? axis == 0 : row[0];
    line.start[axis] = HAS_FIELD
                           ? (axis == 1) * y + (axis == 2) * z
                           : row[RANK * (RANK + 1)] + (RANK > 2 ? row[2 * (RANK + 1)] * z : 0) +
                                 (RANK > 1 ? row[RANK + 1] * y : 0);
  }
  return line;
}

#define ALONG(x) ((places_t)(x) + (places_t)(0, 1, 2, 3, 4, 5, 6, 7))

// Those from x on, rounded as in `place_point`.
INLINE void place_points(reals_t* points, const line_t* line, int x, places_t along) {
#pragma OPENCL FP_CONTRACT OFF
  UNROLL for (int axis = 0; axis < RANK; ++axis) {
    places_t places = line->start[axis] + line->step[axis] * along;
    if (HAS_FIELD) places += VLOAD(PLACE, 8, line->field + x + axis * line->field_size);
    points[axis] = CONVERTED(REAL, places);
  }
}

// Whether they all get the fill, beyond doubt.
INLINE bool are_filled(const reals_t* points, const sampling_t* layout) {
  int8 is_near = -1;
  UNROLL for (int axis = 0; axis < RANK; ++axis) {
    const REAL middle = (REAL)0.5 * (layout->from.length[axis] - 2 * layout->margin - 1),
               reach = (middle + FILL_MARGIN + 1) * (REAL)1.001f;
    const reals_t beyond = points[axis] - middle;
    is_near &= CONVERTED(int, !(beyond > reach || beyond < -reach));
    if (!IS_STRICT && !in_no_lane(CONVERTED(int, beyond != beyond))) return false;
  }
  return HAS_FILL && in_no_lane(is_near);
}

// How many vectors of points from x on are all inside. A matrix puts them on a line, of which
// the ends tell.
INLINE int run_inside_frame(const line_t* line, const sampling_t* layout, int x, int end) {
  const int most = (end - x) / ELEMENTS;
  int inside = 0;
  ROLLED for (int tried = 1, beyond = most + 1; inside + 1 < beyond;) {
    reals_t points[RANK];
    const int last = x + (tried - 1) * ELEMENTS;
    place_points(points, line, last, ALONG(last));
    if (are_inside(points, layout->from, layout->margin)) {
      inside = tried;
    } else {
      beyond = tried;
    }
    tried = HAS_FIELD ? inside + 1 : beyond > most ? most : (inside + beyond) / 2;
  }
  return inside;
}

// From the element of a point to that of one a few rows later.
INLINE long offset_ahead(global const PLACE* motion, frame_t frame) {
  if (HAS_FIELD || RANK == 1) return 0;
  const int x = 8 * clamp((float)motion[RANK + 1], -4.f, 4.f),
            y = 8 * clamp((float)motion[RANK + 2], -4.f, 4.f);
  return x + (long)y * frame.length[0];
}

// Each stage has a loop of its own. In one, a core could not look far enough ahead to be busy.
OUTLINED void sample_run(FRAME_PARAMETERS, global output_t* restrict dst, long first,
                         const line_t* given, const sampling_t* layout, int x, long vectors,
                         long ahead) {
  const line_t line = *given;
  const frame_t from = layout->from;
  const int margin = layout->margin;
#define EACH_VECTOR ROLLED for (long i = 0; i < vectors; ++i)
  spots_t spots[MOST_VECTORS];
  places_t along = ALONG(x);
  EACH_VECTOR {
    reals_t points[RANK];
    place_points(points, &line, x + i * ELEMENTS, along);
    find_spots(spots + i, points, from, margin);
    along += ELEMENTS;
    PREFETCH(dst + first + x + i * ELEMENTS);
  }
  VALUE results[MOST_VECTORS][ELEMENTS] __attribute__((aligned(64)));
  EACH_VECTOR {
    PREFETCH(src + start + spots[i].offsets.each[0] + ahead);
#if IS_NEAREST
    UNROLL for (int lane = 0; lane < ELEMENTS; ++lane) results[i][lane] =
        VALUE_OF(spots[i].offsets.each[lane], 0);
#else
    *(reals_t*)results[i] = values_at(FRAME_ARGUMENTS, from, spots + i);
#endif
  }
  EACH_VECTOR store_elements(results[i], dst, first + x + i * ELEMENTS, false HOOK_ARGUMENTS);
}

OUTLINED void sample_singly(FRAME_PARAMETERS, global output_t* dst, long first,
                            global const PLACE* motion, global const VALUE* constants,
                            const sampling_t* layout, int x, int end, int y, int z) {
  ROLLED for (; x < end; ++x) {
    const VALUE value = sample_point(FRAME_ARGUMENTS, motion, constants, layout, x, y, z);
    store_element(&value, dst, first + x HOOK_ARGUMENTS);
  }
}
#endif

OUTLINED void sample_row(global const PLACE* restrict motion,
                         global const VALUE* restrict constants, const sampling_t* layout,
                         index_t row, int x, int end, global const input_t* restrict src,
                         global output_t* restrict dst HOOK_PARAMETERS) {
  const frame_t from = layout->from, to = layout->to;
  const index_t first = row * to.length[0], size = elements_in(to);
  const int y = next_digit(&row, to.length[1]), z = next_digit(&row, to.length[2]);
  const index_t start = row * elements_in(from);
  motion += row / layout->sharing_frames * (HAS_FIELD ? size * RANK : (RANK + 1) * (RANK + 1));
  if (HAS_FIELD) motion += ((index_t)z * to.length[1] + y) * to.length[0];
#if ELEMENTS > 1
  const long ahead = offset_ahead(motion, from);
  const line_t line = line_of(motion, size, y, z);
  ROLLED while (x + ELEMENTS <= end) {
    const int inside = run_inside_frame(&line, layout, x, end);
    if (inside > 0) {
      sample_run(FRAME_ARGUMENTS, dst, first, &line, layout, x, inside, ahead);
      x += inside * ELEMENTS;
      continue;
    }
    reals_t points[RANK];
    place_points(points, &line, x, ALONG(x));
    if (are_filled(points, layout)) {
      VALUE results[ELEMENTS];
      UNROLL for (int lane = 0; lane < ELEMENTS; ++lane) results[lane] = constants[1];
      store_elements(results, dst, first + x, false HOOK_ARGUMENTS);
    } else {
      sample_singly(FRAME_ARGUMENTS, dst, first, motion, constants, layout, x, x + ELEMENTS, y, z);
    }
    x += ELEMENTS;
  }
  sample_singly(FRAME_ARGUMENTS, dst, first, motion, constants, layout, x, end, y, z);
#else
  ROLLED for (; x < end; x += SHARERS) {
    const VALUE value = sample_point(FRAME_ARGUMENTS, motion, constants, layout, x, y, z);
    store_element(&value, dst, first + x HOOK_ARGUMENTS);
  }
#endif
}

// On a CPU an item takes its rows in strips whose elements stay in the cache.
kernel void sample_frames(global const PLACE* restrict motion,
                          global const VALUE* restrict constants, sampling_t layout,
                          global const input_t* restrict src,
                          global output_t* restrict dst HOOK_PARAMETERS) {
  const int band = IS_CPU ? layout.band : 1;
  const long first = get_global_id(0) / SHARERS * band, end = min(first + band, layout.rows);
  const int width = layout.to.length[0], strip = IS_CPU ? STRIP : width;
  ROLLED for (int x = 0; x < width; x += strip) {
    ROLLED for (long row = first; row < end; ++row) {
      sample_row(motion, constants, &layout, row, x + get_global_id(0) % SHARERS,
                 min(x + strip, width), src, dst HOOK_ARGUMENTS);
    }
  }
}
