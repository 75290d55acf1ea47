// Compares two scans in small blocks, each with a brightness and a contrast of its own. A value
// that takes no part is NaN. Macros: those of sample.cl, with the RANK 3 for any frame, and of
// group.cl; LANES, the blocks that an item takes side by side, which is 1 or 8; HAS_ROWS, whether
// the outer image's first axis is longer than 1; and DEGREE, that of a contrast's polynomial.
#include <ndcl/core/group.cl>
#include <ndcl/motion/cut.cl>

// The inner image is cut into blocks, which a trial moves over the outer one. Places count from the
// inner one's centre, and each trial has `parts` work groups.
typedef struct {
  cutting_t inner;
  frame_t outer;
  int tiles, parts;
  // From a place to an index of the outer image.
  float to_outer[16];
} matching_t;

#define MOST_ELEMENTS 64
// No block may outweigh all others by a perfect correlation.
#define MOST_EXPLAINED 0.98f

// A number for each block of a tile.
typedef VECTOR_OF(float, LANES) each_t;
typedef VECTOR_OF(INDEX, LANES) indices_t;
#define CONVERTED(type, x) JOIN_EXPANDED(convert_, VECTOR_OF(type, LANES))(x)
#if LANES == 1
typedef float2 pairs_t;
#else
typedef float16 pairs_t;
#endif

INLINE float lane_of(each_t all, int lane) {
  const union {
    each_t all;
    float each[LANES];
  } lanes = {all};
  return lanes.each[lane];
}

INLINE float4 times(float16 matrix, float4 v) {
  return matrix.lo.lo * v.x + matrix.lo.hi * v.y + matrix.hi.lo * v.z + matrix.hi.hi * v.w;
}

// The linear value between the element at each index and the next in its row.
INLINE each_t along_row(global const float* image, indices_t at, each_t share) {
  const union {
    indices_t all;
    index_t each[LANES];
  } indices = {at};
  union {
    float2 each[LANES];
    pairs_t all;
  } pairs;
  UNROLL for (int i = 0; i < LANES; ++i) pairs.each[i] =
      HAS_ROWS ? VLOAD(float, 2, image + indices.each[i]) : (float2)image[indices.each[i]];
  return pairs.all.even + (pairs.all.odd - pairs.all.even) * share;
}

// The outer image's linear values under a tile, without their mean, and their weights, which fall
// to 0 at the edge of its field of view.
typedef struct {
  each_t values[MOST_ELEMENTS], weights[MOST_ELEMENTS];
} under_t;

OUTLINED void look_under(under_t* under, global const each_t* tile, global const float* outer,
                         const matching_t* layout, global const float16* movement) {
  const float16 to_outer = vload16(0, layout->to_outer);
  float steps[4][3], last[3], last_cell[3], rim[3];
  UNROLL for (int i = 0; i < 4; ++i)
      vstore3(times(to_outer, ((global const float4*)movement)[i]).xyz, 0, steps[i]);
  each_t corner[3];
  UNROLL for (int axis = 0; axis < 3; ++axis) {
    corner[axis] = steps[3][axis];
    UNROLL for (int i = 0; i < 3; ++i) {
      corner[axis] += steps[i][axis] * tile[i];
      steps[i][axis] *= layout->inner.spacing[i];
    }
    last[axis] = layout->outer.length[axis] - 1;
    last_cell[axis] = last[axis] > 0 ? last[axis] - 1 : 0;
    rim[axis] = last[axis] > 0 ? 0.5f : 1;
  }
  const index_t row = layout->outer.length[0], plane = row * layout->outer.length[1],
                down = last[1] > 0 ? row : 0, deep = last[2] > 0 ? plane : 0;
  each_t sum = 0, count = 1e-9f;
  FOR_BLOCK(layout->inner.block) {
    each_t weight = 1, shares[3];
    indices_t at = 0;
    UNROLL for (int axis = 0; axis < 3; ++axis) {
      each_t point = corner[axis] + (steps[2][axis] * z + steps[1][axis] * y + steps[0][axis] * x);
      const each_t rest = last[axis] - point, depth = (point < rest ? point : rest) + rim[axis],
                   inside = depth > 0 ? depth : 0;
      weight *= inside < 1 ? inside : 1;
      point = point > 0 ? point : 0;
      point = point < last[axis] ? point : last[axis];
      const indices_t cell = CONVERTED(INDEX, point < last_cell[axis] ? point : last_cell[axis]);
      shares[axis] = point - CONVERTED(float, cell);
      at += cell * (axis == 0 ? 1 : axis == 1 ? row : plane);
    }
    each_t planes[2];
    UNROLL for (int k = 0; k < 2; ++k) {
      const each_t first = along_row(outer + k * deep, at, shares[0]);
      planes[k] = first + (along_row(outer + k * deep + down, at, shares[0]) - first) * shares[1];
    }
    each_t value = planes[0] + (planes[1] - planes[0]) * shares[2];
    const each_t both = value + tile[4 * element + 7];
    value = both == both ? value : 0, weight = both == both ? weight : 0;
    under->values[element] = value, under->weights[element] = weight;
    sum += value * weight, count += weight;
  }
  const each_t mean = sum / count;
  ROLLED for (int i = 0; i < elements_in(layout->inner.block); ++i) under->values[i] -= mean;
}

#include <ndcl/motion/curves.cl>

typedef struct {
  under_t under;
  // Of the inner image and the outer one.
  curve_t curves[2];
  // Their elements in the overlap, and the share of the variance that is not explained.
  each_t weight, left;
} match_t;

// Takes one image's values as a curve of the other's, whichever way fits better. A line would
// pull an edge that is brighter than both its sides off to one of them. Gives the information and
// the elements in the overlap: two Gaussian variables with the correlation r have the mutual
// information -log(1 - r^2) / 2.
OUTLINED float2 match_tile(match_t* match, global const each_t* tile, global const float* outer,
                           const matching_t* layout, global const float16* movement) {
  look_under(&match->under, tile, outer, layout, movement);
  sums_t sums;
  sum_terms(&sums, tile, &match->under, layout->inner.block, 0);
  curve_t own, other;
  const each_t by_own = fit_curve(&own, &sums, OWN, OTHER),
               by_other = fit_curve(&other, &sums, OTHER, OWN),
               explained = by_own > by_other ? by_own : by_other;
  UNROLL for (int i = 0; i < DEGREE; ++i) {
    const each_t line = i == 0 ? 1.0f : 0.0f;
    match->curves[0].of[i] = by_own > by_other ? own.of[i] : line;
    match->curves[1].of[i] = by_own > by_other ? line : other.of[i];
  }
  // A few elements correlate with anything.
  const each_t excess = sums.of[0][0] - 0.25f * elements_in(layout->inner.block);
  match->weight = excess > 0 ? excess : 0;
  match->left = 1 - MOST_EXPLAINED * (explained < 1 ? explained : 1);
  const each_t information = -match->weight * log(match->left);
  float2 tally = 0;
  UNROLL for (int i = 0; i < LANES; ++i) tally +=
      (float2)(lane_of(information, i), lane_of(match->weight, i));
  return tally;
}

// The totals are 112 numbers, for which most GPUs have no registers left.
#if HAS_MANY_REGISTERS && !HAS_SPARE_REGISTERS
#define OVER_TOTALS ROLLED
#else
#define OVER_TOTALS UNROLL
#endif

// Adds a tile's gradient and curvature to what `sum_blocks` gives.
OUTLINED void add_slopes(float16* totals, const match_t* match, global const each_t* tile,
                         const cutting_t* layout) {
  sums_t sums;
  sum_terms(&sums, tile, &match->under, layout->block, match->curves);
  const each_t variance = sums.of[OWN][OWN] > 1e-2f * FAINT ? sums.of[OWN][OWN] : 1e-2f * FAINT,
               shared = sums.of[OWN][OTHER],
               force = match->weight * shared /
                       (variance_of(&sums, OWN) * variance_of(&sums, OTHER) * match->left),
               stiffness = force * shared / variance;
  // For a shift of a block. The curvature's entries are xx, yy, zz and xy, yz, zx.
  each_t pull[3], curvature[6];
  UNROLL for (int axis = 0; axis < 3; ++axis) {
    const int i = SLOPES + axis, j = SLOPES + (axis + 1) % 3;
    // What a change of the contrast would do as well is no evidence of a shift.
    const each_t alike = sums.of[OWN][i] / variance;
    pull[axis] = force * (sums.of[OTHER][i] - alike * shared);
    curvature[axis] = stiffness * (sums.of[i][i] - alike * sums.of[OWN][i]);
    curvature[3 + axis] =
        stiffness * (sums.of[MINIMUM(i, j)][MAXIMUM(i, j)] - alike * sums.of[OWN][j]);
  }
  const float3 to_centre =
      convert_float3(vload3(0, layout->block.length) - 1) / 2 * vload3(0, layout->spacing);
  UNROLL for (int i = 0; i < LANES; ++i) {
    const float4 p = (float4)(to_centre + (float3)(lane_of(tile[0], i), lane_of(tile[1], i),
                                                   lane_of(tile[2], i)),
                              1);
    totals[0] += (float16)((float4)0, p * lane_of(pull[0], i), p * lane_of(pull[1], i),
                           p * lane_of(pull[2], i));
    OVER_TOTALS for (int pair = 0; pair < 6; ++pair) totals[1 + pair] +=
        (float16)(p * p.x, p * p.y, p * p.z, p) * lane_of(curvature[pair], i);
  }
}

#define ADD(a, b) ((a) + (b))
GROUP_REDUCTION(group_tally, float2, ADD)
GROUP_REDUCTION(group_sum, float16, ADD)

#define FOR_TILES                                                                    \
  movements += get_group_id(0) / layout.parts;                                       \
  const long part = get_group_id(0) % layout.parts;                                  \
  const index_t size = 4 + 4 * elements_in(layout.inner.block);                      \
  ROLLED for (index_t number = layout.tiles * part / layout.parts + get_local_id(0), \
              end = layout.tiles * (part + 1) / layout.parts;                        \
              number < end; number += ITEMS)

kernel void tally_blocks(global const each_t* tiles, global const float* outer,
                         global const float16* movements, matching_t layout,
                         global float2* tallies) {
  local float2 shared[GROUP];
  float2 tally = 0;
  match_t match;
  FOR_TILES tally += match_tile(&match, tiles + number * size, outer, &layout, movements);
  tally = group_tally(tally, shared);
  if (get_local_id(0) == 0) tallies[get_group_id(0)] = tally;
}

// The tally, and the gradient for each row of an affine map. Then the curvature for each pair of
// rows, in the order of a block's.
kernel void sum_blocks(global const each_t* tiles, global const float* outer,
                       global const float16* movements, matching_t layout, global float16* sums) {
  local float16 shared[GROUP];
  float16 totals[7];
  OVER_TOTALS for (int i = 0; i < 7; ++i) totals[i] = 0;
  match_t match;
  FOR_TILES {
    totals[0].s01 += match_tile(&match, tiles + number * size, outer, &layout, movements);
    add_slopes(totals, &match, tiles + number * size, &layout.inner);
  }
  OVER_TOTALS for (int i = 0; i < 7; ++i) {
    const float16 total = group_sum(totals[i], shared);
    if (get_local_id(0) == 0) sums[7 * get_group_id(0) + i] = total;
  }
}
