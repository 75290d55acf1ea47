// Compares two scans in small blocks, each with a brightness and a contrast of its own. A value
// that takes no part is NaN. Macros: those of sample.cl, with the RANK 3 for any frame, and of
// group.cl.
#include <ndcl/core/group.cl>
#include <ndcl/motion/mask.cl>

INLINE uint scattered(uint i) {
  return i * 2654435761u >> 8;
}

// Scattered elements of an image, one from each of `count` equal runs.
kernel void pick_values(global const float* images, long first, long size, global float* picked,
                        int count) {
  const uint i = get_global_id(0);
  if (i >= count) return;
  picked[i] = images[first + size * i / count + scattered(i) % (size / count)];
}

// See BlockMatch::set. The matrix leads from the result into the mask, if that has any length.
typedef struct {
  frame_t from, to, mask;
  float radius[3], low, gain, blank;
} shrinking_t;

// Averages the finite values under a tent. They are clipped first, or an outlier would spread.
kernel void shrink_image(global const float* images, long first, global const float* mask,
                         global const float* matrix, global float* result, shrinking_t layout) {
  index_t z = get_global_id(0);
  if (z >= elements_in(layout.to)) return;
  const int x = next_digit(&z, layout.to.length[0]), y = next_digit(&z, layout.to.length[1]);
  const float3 lengths = convert_float3(vload3(0, layout.from.length)),
               radius = vload3(0, layout.radius), slope = 1 / radius,
               centre = ((float3)(x, y, z) + 0.5f) * lengths /
                            convert_float3(vload3(0, layout.to.length)) -
                        0.5f;
  const int3 low = convert_int3(fmax(centre - radius + 1, 0.0f)),
             high = convert_int3(fmin(centre + radius - 1e-3f, lengths - 1));
  float sum = 0, known = 0, all = 0;
  ROLLED for (int k = low.z; k <= high.z; ++k) {
    ROLLED for (int j = low.y; j <= high.y; ++j) {
      global const float* const row =
          images + first + layout.from.length[0] * (j + (long)layout.from.length[1] * k);
      const float across = (1 - fabs(k - centre.z) * slope.z) * (1 - fabs(j - centre.y) * slope.y);
      ROLLED for (int i = low.x; i <= high.x; ++i) {
        const float weight = across * (1 - fabs(i - centre.x) * slope.x),
                    value = (row[i] - layout.low) * layout.gain;
        all += weight;
        if (!(fabs(row[i]) <= FLT_MAX) || row[i] == layout.blank) continue;
        sum += weight * (value < -0.5f ? -0.5f : value > 1.5f ? 1.5f : value);
        known += weight;
      }
    }
  }
  const bool counts =
      layout.mask.length[0] == 0 || is_masked_in(mask, layout.mask, matrix, x, y, z);
  result[get_global_id(0)] = counts && known > all / 2 ? sum / known : NAN;
}

// Each element's gradient and value. The ends of an axis have no central slope, and take part only
// if it is short.
kernel void find_slopes(global const float* image, global float4* described, frame_t frame,
                        float4 spacing) {
  const index_t i = get_global_id(0);
  if (i >= elements_in(frame)) return;
  index_t rest = i, stride = 1;
  float slopes[3], value = image[i];
  UNROLL for (int axis = 0; axis < 3; ++axis) {
    const int length = frame.length[axis], own = next_digit(&rest, length);
    const int before = own > 0, after = own + 1 < length;
    slopes[axis] =
        (image[i + after * stride] - image[i - before * stride]) / max(1, before + after);
    if (isnan(slopes[axis]) || (length > 8 && before + after < 2)) value = NAN;
    stride *= length;
  }
  described[i] = (float4)(vload3(0, slopes) / spacing.xyz, value);
}

// The inner image is cut into blocks, which a trial moves over the outer one. Places count from the
// inner one's centre, and each trial has `parts` work groups.
typedef struct {
  frame_t inner, outer, blocks;
  // One block is taken from each run of `stride`.
  int parts, stride;
  // Between the inner image's elements, and from a place to an index of the outer one.
  float spacing[3], to_outer[16];
} matching_t;

// A variance that is as good as none, and the range of a block that is not worth moving.
#define FAINT 3e-5f
#define FLAT 0.01f
// No block may outweigh all others by a perfect correlation.
#define MOST_EXPLAINED 0.95f
// Any two outlines that run side by side are ramps that correlate, so this share of a ramp's
// variance is taken out. Shading goes with it.
#define RAMP_REMOVED 0.9f

INLINE float4 times(float16 matrix, float4 v) {
  return matrix.lo.lo * v.x + matrix.lo.hi * v.y + matrix.hi.lo * v.z + matrix.hi.hi * v.w;
}

INLINE float lane_of(float4 v, int i) {
  return i == 0 ? v.x : i == 1 ? v.y : i == 2 ? v.z : v.w;
}

// The linear value at a point, and a weight that falls to 0 at the edge of the field of view.
INLINE float2 outer_value(global const float* image, int3 lengths, float3 point) {
  const float3 last = convert_float3(lengths - 1), rest = last - point;
  float3 depth = (point < rest ? point : rest) + (last > 0 ? (float3)0.5f : (float3)1);
  if (!(depth.x > 0 && depth.y > 0 && depth.z > 0)) return 0;
  depth = depth < 1 ? depth : 1;
  point = point < 0 ? 0 : rest < 0 ? last : point;
  const int3 at = convert_int3(point);
  const float3 share = point - convert_float3(at);
  const index_t down = lengths.x, deep = down * lengths.y;
  const index_t x = share.x > 0, y = share.y > 0 ? down : 0, z = share.z > 0 ? deep : 0;
  image += at.x + at.y * down + at.z * deep;
  const float4 left = (float4)(image[0], image[y], image[z], image[y + z]),
               right = (float4)(image[x], image[x + y], image[x + z], image[x + y + z]),
               rows = left + (right - left) * share.x;
  const float2 planes = rows.even + (rows.odd - rows.even) * share.y;
  const float value = planes.x + (planes.y - planes.x) * share.z;
  return value == value ? (float2)(value, depth.x * depth.y * depth.z) : 0;
}

typedef struct {
  // Its information, and its elements in the overlap and in all.
  float4 tally;
  // Its centre; then the gradient and the curvature (xx, yy, zz and xy, yz, zx) for a shift of it.
  float4 place;
  float3 pull, straight, crossed;
} block_t;

// Two Gaussian variables with the correlation r have the mutual information -log(1 - r^2) / 2.
INLINE block_t match_block(global const float4* inner, global const float* outer,
                           const matching_t* layout, float16 movement, index_t number,
                           bool with_step) {
  const int3 lengths = vload3(0, layout->inner.length), blocks = vload3(0, layout->blocks.length);
  number = number * layout->stride + scattered(number) % layout->stride;
  int3 at;
  at.x = next_digit(&number, blocks.x), at.y = next_digit(&number, blocks.y), at.z = number;
  const int3 low = at * lengths / blocks, high = (at + 1) * lengths / blocks, size = high - low;
  const index_t down = lengths.x, deep = down * lengths.y;
  inner += low.x + low.y * down + low.z * deep;
#define FOR_BLOCK                                                                 \
  ROLLED for (int z = 0; z < size.z; ++z) ROLLED for (int y = 0; y < size.y; ++y) \
      ROLLED for (int x = 0; x < size.x; ++x)

  block_t block = {(float4)0, (float4)0, (float3)0, (float3)0, (float3)0};
  float least = INFINITY, most = -INFINITY, known = 0;
  FOR_BLOCK {
    const float value = inner[x + y * down + z * deep].w;
    least = value < least ? value : least, most = value > most ? value : most;
    known += value == value;
  }
  if (!(most - least > FLAT)) return block;
  block.tally.z = known;

  const float3 spacing = vload3(0, layout->spacing),
               corner = (convert_float3(low) - convert_float3(lengths - 1) / 2) * spacing;
  const float16 to_outer = vload16(0, layout->to_outer);
  const float3 start = times(to_outer, times(movement, (float4)(corner, 1))).xyz,
               along_x = times(to_outer, movement.lo.lo).xyz * spacing.x,
               along_y = times(to_outer, movement.lo.hi).xyz * spacing.y,
               along_z = times(to_outer, movement.hi.lo).xyz * spacing.z;
  // Sums of products of three vectors: the inner gradient and value, the place in the block with a
  // 1, and the outer value.
  float4 by_own = 0, by_other = 0, own_by_place[4], place_by_place[4], other_by_place = 0;
  UNROLL for (int i = 0; i < 4; ++i) own_by_place[i] = place_by_place[i] = 0;
  float3 straight = 0, crossed = 0;
  float other_square = 0;
  FOR_BLOCK {
    const float4 own = inner[x + y * down + z * deep], place = (float4)(1, x, y, z);
    if (own.w != own.w) continue;
    const float2 other =
        outer_value(outer, vload3(0, layout->outer.length),
                    start + along_z * place.w + along_y * place.z + along_x * place.y);
    const float4 part = own * other.y, share = place * other.y;
    by_own += part * own.w, by_other += part * other.x;
    other_by_place += share * other.x, other_square += other.x * other.x * other.y;
    UNROLL for (int i = 0; i < 4; ++i) {
      own_by_place[i] += part * lane_of(place, i), place_by_place[i] += share * lane_of(place, i);
    }
    if (with_step) straight += part.xyz * own.xyz, crossed += part.xyz * own.yzx;
  }
  // A few elements correlate with anything.
  const float count = place_by_place[0].x, weight = count - 0.25f * size.x * size.y * size.z;
  if (!(weight > 0)) return block;
  // Gaussian elimination takes out the mean, and then the ramp along each axis.
  UNROLL for (int i = 0; i < 4; ++i) {
    const float4 own = own_by_place[i], places = place_by_place[i];
    const float other = lane_of(other_by_place, i),
                share = i == 0 ? 1 / count : RAMP_REMOVED / (lane_of(places, i) + 1e-2f);
    by_own -= own * (own.w * share), by_other -= own * (other * share);
    other_square -= other * other * share, other_by_place -= places * (other * share);
    straight -= own.xyz * own.xyz * share, crossed -= own.xyz * own.yzx * share;
    UNROLL for (int j = i + 1; j < 4; ++j) {
      own_by_place[j] -= own * (lane_of(places, j) * share);
      place_by_place[j] -= places * (lane_of(places, j) * share);
    }
  }
  const float own_variance = fmax(by_own.w, 1e-2f * FAINT * count),
              scale = 1 / ((own_variance + FAINT * count) * (other_square + FAINT * count)),
              explained = by_other.w * by_other.w * scale, left = 1 - MOST_EXPLAINED * explained;
  block.tally = (float4)(-weight * log(left), weight, known, 0);
  if (!with_step) return block;

  // What a change of the contrast would do as well is no evidence of a shift.
  const float force = weight * by_other.w * scale / left,
              stiffness = force * by_other.w / own_variance;
  const float3 alike = by_own.xyz / own_variance;
  block.place = (float4)(corner + convert_float3(size - 1) / 2 * spacing, 1);
  block.pull = force * (by_other.xyz - alike * by_other.w);
  block.straight = stiffness * (straight - alike * by_own.xyz);
  block.crossed = stiffness * (crossed - alike * by_own.yzx);
  return block;
}

#define ADD(a, b) ((a) + (b))
GROUP_REDUCTION(group_tally, float4, ADD)
GROUP_REDUCTION(group_sum, float16, ADD)

#define FOR_BLOCKS                                                            \
  const float16 movement = movements[get_group_id(0) / layout.parts];         \
  const long count = elements_in(layout.blocks) / layout.stride,              \
             part = get_group_id(0) % layout.parts;                           \
  ROLLED for (index_t number = count * part / layout.parts + get_local_id(0), \
              end = count * (part + 1) / layout.parts;                        \
              number < end; number += ITEMS)

kernel void tally_blocks(global const float4* inner, global const float* outer,
                         global const float16* movements, matching_t layout,
                         global float4* tallies) {
  local float4 shared[GROUP];
  float4 tally = 0;
  FOR_BLOCKS tally += match_block(inner, outer, &layout, movement, number, false).tally;
  tally = group_tally(tally, shared);
  if (get_local_id(0) == 0) tallies[get_group_id(0)] = tally;
}

// The tally, and the gradient for each row of an affine map. Then the curvature for each pair of
// rows, in the order of a block's.
kernel void sum_blocks(global const float4* inner, global const float* outer,
                       global const float16* movements, matching_t layout, global float16* sums) {
  local float16 shared[GROUP];
  float16 totals[7];
  UNROLL for (int i = 0; i < 7; ++i) totals[i] = 0;
  FOR_BLOCKS {
    const block_t block = match_block(inner, outer, &layout, movement, number, true);
    const float4 p = block.place;
    const float16 pairs = (float16)(p * p.x, p * p.y, p * p.z, p);
    totals[0] += (float16)(block.tally, p * block.pull.x, p * block.pull.y, p * block.pull.z);
    totals[1] += pairs * block.straight.x, totals[4] += pairs * block.crossed.x;
    totals[2] += pairs * block.straight.y, totals[5] += pairs * block.crossed.y;
    totals[3] += pairs * block.straight.z, totals[6] += pairs * block.crossed.z;
  }
  UNROLL for (int i = 0; i < 7; ++i) {
    const float16 total = group_sum(totals[i], shared);
    if (get_local_id(0) == 0) sums[7 * get_group_id(0) + i] = total;
  }
}
