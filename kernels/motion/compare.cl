// Compares moved frames with a reference. Both are read as the coefficients of a spline, which
// smooths them a little and equally wherever the point lies. Macros: those of sample.cl and
// group.cl.
#include <ndcl/core/group.cl>
#include <ndcl/motion/mask.cl>

// Each has `parts` work groups.
typedef struct {
  frame_t from, to;
  int parts;
} comparing_t;

// A frame that is still being fitted. Its values are (value - low) * gain, from 0 to 1.
typedef struct {
  float matrix[16];
  float low, gain, scale, offset;
  long frame;
} trial_t;

// What `sum_forces` multiplies with the reference's columns.
enum { RESIDUAL, COLUMN };

#define ADD(a, b) ((a) + (b))
GROUP_REDUCTION(group_sum, float16, ADD)

// It falls to 0 towards the ends, so that no element enters or leaves a sum all at once.
INLINE float inside_weight(frame_t frame, const float* point) {
  float weight = 1;
  UNROLL for (int axis = 0; axis < RANK; ++axis) {
    const float last = frame.length[axis] - 1;
    const float depth = min(point[axis], last - point[axis]) - (last > 8 ? 1 : -0.5f);
    weight *= depth > 1 ? 1 : depth > 0 ? depth : 0;
  }
  return weight;
}

// Gives each element of the reference its gradient and value, and its weight. `trial` maps into the
// mask, if that has any length.
kernel void describe_reference(global const float* reference, global const float* mask,
                               global float4* described, global float* weights, frame_t frame,
                               frame_t mask_frame, global const trial_t* trial) {
  index_t rest = get_global_id(0);
  if (rest >= elements_in(frame)) return;
  const int x = next_digit(&rest, frame.length[0]), y = next_digit(&rest, frame.length[1]),
            z = rest;
  float4 sum = 0;
  ROLLED for (int n = 0; n < 27; ++n) {
    const int3 step = (int3)(n % 3, n / 3 % 3, n / 9) - 1;
    const float3 share = (4 - 3 * convert_float3(step * step)) / 6,
                 slope = convert_float3(step) / 2;
    const int3 at = clamp((int3)(x, y, z) + step, (int3)0, vload3(0, frame.length) - 1);
    const float value =
        reference[at.x + frame.length[0] * (at.y + (index_t)frame.length[1] * at.z)];
    sum += (value - trial->low) * trial->gain *
           (float4)(slope.x * share.y * share.z, share.x * slope.y * share.z,
                    share.x * share.y * slope.z, share.x * share.y * share.z);
  }
  const float point[3] = {x, y, z};
  const bool counts =
      mask_frame.length[0] == 0 || is_masked_in(mask, mask_frame, trial->matrix, x, y, z);
  described[get_global_id(0)] = sum;
  weights[get_global_id(0)] = counts ? inside_weight(frame, point) : 0;
}

// The frame's value at an element of the reference, and the weight of that.
OUTLINED float2 moved_value(global const float* frames, comparing_t layout,
                            global const trial_t* trial, int x, int y, int z) {
  float point[3];
  map_point(point, trial->matrix, x, y, z);
  const float weight = inside_weight(layout.from, point);
  if (weight == 0) return 0;
  const float value =
      value_at(frames + trial->frame * elements_in(layout.from), layout.from, point, NEAREST, 0);
  return (float2)((value - trial->low) * trial->gain, weight);
}

kernel void average_frames(global const float* frames, global const trial_t* trials, int count,
                           comparing_t layout, global float* mean) {
  index_t z = get_global_id(0);
  if (z >= elements_in(layout.to)) return;
  const int x = next_digit(&z, layout.to.length[0]), y = next_digit(&z, layout.to.length[1]);
  float sum = 0;
  ROLLED for (global const trial_t* trial = trials; trial < trials + count; ++trial) {
    float point[3];
    map_point(point, trial->matrix, x, y, z);
    sum += (value_at(frames + trial->frame * elements_in(layout.from), layout.from, point, NEAREST,
                     0) -
            trial->low) *
           trial->gain;
  }
  mean[get_global_id(0)] = sum / count;
}

// A group takes rows, and an item every so many of their elements.
#define ROW_ITEMS min(ITEMS, 32)
#define FOR_ROWS                                                                      \
  const index_t rows = (index_t)layout.to.length[1] * layout.to.length[2];            \
  const long part = get_group_id(0) % layout.parts;                                   \
  ROLLED for (index_t row = rows * part / layout.parts + get_local_id(0) / ROW_ITEMS, \
              end = rows * (part + 1) / layout.parts;                                 \
              row < end; row += ITEMS / ROW_ITEMS)
#define FOR_ELEMENTS \
  ROLLED for (int x = get_local_id(0) % ROW_ITEMS; x < layout.to.length[0]; x += ROW_ITEMS)

// That rounds less, and takes 16 more registers.
#define SUMS_ROWS_APART (HAS_SPARE_REGISTERS || !HAS_MANY_REGISTERS)

// The columns say how the reference changes with each entry of an affine map, its scale and its
// offset. The force is the residual. For the curvature, it is the column that the trial's number
// names. The last two sums are those of the force's square and of the weights.
kernel void sum_forces(global const float* frames, global const float4* described,
                       global const float* weights, global const trial_t* trials,
                       comparing_t layout, int force_kind, global float16* sums) {
  local float16 shared[GROUP];
  const int number = get_group_id(0) / layout.parts;
  global const trial_t* const trial = trials + (force_kind == COLUMN ? 0 : number);
  // Places are counted from the centre, in half lengths.
  const float3 unit = 2 / convert_float3(vload3(0, layout.to.length));
  float16 total = 0;
  FOR_ROWS {
    const int y = row % layout.to.length[1], z = row / layout.to.length[1];
    float16 sum = SUMS_ROWS_APART ? 0 : total;
    FOR_ELEMENTS {
      const index_t i = row * layout.to.length[0] + x;
      if (weights[i] == 0) continue;
      const float4 own = described[i];
      const float3 place = ((float3)(x, y, z) + 0.5f) * unit - 1;
      float16 columns = (float16)(own.xyz * place.x, own.xyz * place.y, own.xyz * place.z, own.xyz,
                                  own.w, 1, 0, 0);
      float2 moved = 1;
      float force;
      if (force_kind == COLUMN) {
        force = shuffle(columns, (uint2)number).x;
      } else {
        moved = moved_value(frames, layout, trial, x, y, z);
        force = moved.x - trial->scale * own.w - trial->offset;
      }
      columns *= force;
      columns.sef = (float2)(force * force, 1);
      sum += columns * (weights[i] * moved.y);
    }
    total = SUMS_ROWS_APART ? total + sum : sum;
  }
  total = group_sum(total, shared);
  if (get_local_id(0) == 0) sums[get_group_id(0)] = total;
}
