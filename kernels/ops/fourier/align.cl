// All of `align` but its transforms. Work groups take each part of each frame in turn. PoCL links
// each kernel on its own, which takes longer than compiling these, so each has several tasks.
// Macros: those of complex.cl; INDEX; GROUP, the most work items in a group; and IS_PACKED, if the
// frames are real and a Pair is two neighbours (see fft/packed.cl).
#include <ndcl/core/group.cl>
#include <ndcl/fft/packed.cl>

// In the order of Aligner::Task.
enum { TAPER, WHITEN, UNSHIFT };

// For each task, a frame has a table with a number for each place on its first axis, then on the
// second, then on the third.
typedef struct {
  long length[3];
  // The Pairs in a row, and in all.
  long width, count;
  long parts;
} Frame;

#define FRAME (get_group_id(0) / frame.parts)

INLINE global Pair* table_of(global Pair* tables, Frame frame, long number, int task) {
  return tables + (3 * number + task) * (frame.length[0] + frame.length[1] + frame.length[2]);
}

// What a task must first know of the whole frame.
typedef struct {
  // For TAPER, the mean difference from the first element.
  REAL re, im;
  // The mean size of those differences, or for WHITEN of the products with the reference.
  REAL size;
  // For UNSHIFT, the highest value and the first place that has it.
  REAL top;
  long place;
} Survey;

#define NOTHING ((Survey){0, 0, 0, -INFINITY, LONG_MAX})

INLINE Survey joined(Survey a, Survey b) {
  const bool is_a = a.top > b.top || (a.top == b.top && a.place < b.place);
  return (Survey){a.re + b.re, a.im + b.im, a.size + b.size, is_a ? a.top : b.top,
                  is_a ? a.place : b.place};
}

GROUP_REDUCTION(of_group, Survey, joined)

INLINE Survey of_frame(global const Survey* surveys, int parts, local Survey* shared) {
  Survey own = NOTHING;
  ROLLED for (int i = get_local_id(0); i < parts; i += get_local_size(0)) own =
      joined(own, surveys[i]);
  return of_group(own, shared);
}

// Rows are cut into segments, each of which a few items share.
#define SEGMENT 1024
#define SHARERS min(ITEMS, 32)

typedef struct {
  INDEX start, y, z;
  // The row at minus those, and this item's first place.
  INDEX opposite, x, end;
} Segment;

INLINE Segment segment_at(INDEX number, Frame frame) {
  const INDEX width = frame.width, height = frame.length[1], depth = frame.length[2];
  const INDEX in_row = (width + SEGMENT - 1) / SEGMENT;
  const INDEX row = number / in_row, x = (number - row * in_row) * SEGMENT;
  const INDEX z = row / height, y = row - z * height;
  return (Segment){row * width,
                   y,
                   z,
                   ((z == 0 ? 0 : depth - z) * height + (y == 0 ? 0 : height - y)) * width,
                   x + get_local_id(0) % SHARERS,
                   min(x + SEGMENT, width)};
}

#define FOR_EACH_SEGMENT                                                         \
  const INDEX segments =                                                         \
      (frame.width + SEGMENT - 1) / SEGMENT * frame.length[1] * frame.length[2]; \
  const INDEX share = (segments + frame.parts - 1) / frame.parts;                \
  const INDEX first = get_group_id(0) % frame.parts * share;                     \
  ROLLED for (INDEX number = first + get_local_id(0) / SHARERS;                  \
              number < min(first + share, segments); number += ITEMS / SHARERS)

#define FOR_EACH_X SEVERAL_AT_ONCE for (INDEX x = segment.x; x < segment.end; x += SHARERS)

INLINE Complex at(global const Pair* values, INDEX i) {
  const Pair pair = values[i];
  return (Complex){pair.x, pair.y};
}

INLINE void put(global Pair* values, INDEX i, Complex value) {
  values[i] = (Pair)(value.re, value.im);
}

INLINE REAL magnitude(Complex z) {
  return sqrt(z.re * z.re + z.im * z.im);
}

// The frequencies that a Pair of a spectrum stands for, which are two if it is packed.
INLINE Halves frequencies(global const Pair* spectrum, Segment segment, INDEX x, INDEX width,
                          global const Pair* roots) {
  const Complex own = at(spectrum, segment.start + x);
  if (!IS_PACKED) return (Halves){own, own};
  return unpacked(own, at(spectrum, segment.opposite + (x == 0 ? 0 : width - x)), at(roots, x));
}

INLINE Halves correlated(Halves own, Halves other) {
  return (Halves){product(own.low, conjugate(other.low)), product(own.high, conjugate(other.high))};
}

// The spectrum of real values has the conjugate of each row at its opposite, so one serves for
// both.
#define IS_LEFT_TO_OPPOSITE (IS_PACKED && segment.opposite < segment.start)
#define SERVES_OPPOSITE (IS_PACKED && segment.opposite > segment.start)

// One below 0 stands for the frame before each.
INLINE long start_of_reference(long start, Frame frame) {
  return start >= 0 ? start : max((long)FRAME - 1, 0L) * frame.count;
}

#define FREQUENCIES(spectrum) frequencies(spectrum, segment, x, frame.width, roots)

kernel void survey(int task, Frame frame, global const Pair* restrict src,
                   global const Pair* restrict reference, long reference_start,
                   global const Pair* restrict roots, global Survey* restrict surveys) {
  local Survey shared[GROUP];
  src += FRAME * frame.count;
  reference += start_of_reference(reference_start, frame);
  const REAL weight = 1 / (REAL)frame.count / (IS_PACKED ? 2 : 1);
  const Pair origin = IS_PACKED ? src[0].xx : src[0];
  Survey own = NOTHING;
  FOR_EACH_SEGMENT {
    const Segment segment = segment_at(number, frame);
    if (task == TAPER) {
      FOR_EACH_X {
        const Pair rise = (src[segment.start + x] - origin) * weight;
        own.re += IS_PACKED ? rise.x + rise.y : rise.x;
        own.im += IS_PACKED ? rise.x + rise.y : rise.y;
        own.size += fabs(rise.x) + fabs(rise.y);
      }
    } else if (task == WHITEN) {
      if (IS_LEFT_TO_OPPOSITE) continue;
      const REAL copies = SERVES_OPPOSITE ? 2 * weight : weight;
      FOR_EACH_X {
        const Halves both = correlated(FREQUENCIES(src), FREQUENCIES(reference));
        own.size += (magnitude(both.low) + (IS_PACKED ? magnitude(both.high) : 0)) * copies;
      }
    } else {
      FOR_EACH_X {
        const Pair pair = src[segment.start + x];
        const bool is_second = IS_PACKED && pair.y > pair.x;
        const REAL top = is_second ? pair.y : pair.x;
        own.place =
            top > own.top ? (segment.start + x) * (IS_PACKED ? 2 : 1) + is_second : own.place;
        own.top = top > own.top ? top : own.top;
      }
    }
  }
  own = of_group(own, shared);
  if (get_local_id(0) == 0) surveys[get_group_id(0)] = own;
}

INLINE Complex whitened(Complex z, REAL size) {
  return scaled(z, sizeof(REAL) == sizeof(float) ? QUICK_DIVIDE(1.0f, (float)(magnitude(z) + size))
                                                 : 1 / (magnitude(z) + size));
}

// Multiplies by a task's table along each axis. Before that, TAPER brings a frame to the mean 0 and
// a size near 1, so that no product overflows or vanishes. WHITEN correlates with the reference,
// and evens out the frequencies that are stronger than the mean; the others are mostly noise.
kernel void weigh(int task, Frame frame, global const Pair* restrict src,
                  global const Pair* restrict reference, long reference_start,
                  global const Pair* restrict roots, global const Survey* surveys,
                  global const Pair* tables, global Pair* restrict dst) {
  local Survey shared[GROUP];
  const Survey whole = of_frame(surveys + FRAME * frame.parts, frame.parts, shared);
  const REAL size = whole.size == 0 ? 1 : whole.size;
  src += FRAME * frame.count;
  dst += FRAME * frame.count;
  reference += start_of_reference(reference_start, frame);
  global const Pair* const table = table_of((global Pair*)tables, frame, FRAME, task);
  const Pair origin = IS_PACKED ? src[0].xx : src[0];

  FOR_EACH_SEGMENT {
    const Segment segment = segment_at(number, frame);
    const Complex across = product(at(table, frame.length[0] + segment.y),
                                   at(table, frame.length[0] + frame.length[1] + segment.z));
    if (task == TAPER) {
      FOR_EACH_X {
        const Pair taper = table[x];
        dst[segment.start + x] = (src[segment.start + x] - origin - (Pair)(whole.re, whole.im)) *
                                 (across.re / size) * taper;
      }
      continue;
    }
    if (IS_LEFT_TO_OPPOSITE) continue;
    FOR_EACH_X {
      Halves both = FREQUENCIES(src);
      if (task == WHITEN) {
        both = correlated(both, FREQUENCIES(reference));
        both = (Halves){whitened(both.low, size), whitened(both.high, size)};
      }
      both.low = product(both.low, product(across, at(table, x)));
      if (IS_PACKED) both.high = product(both.high, product(across, at(table, x + frame.width)));
      put(dst, segment.start + x, IS_PACKED ? repacked(both, at(roots, x)) : both.low);
      if (SERVES_OPPOSITE)
        put(dst, segment.opposite + (x == 0 ? 0 : (INDEX)frame.width - x),
            repacked_opposite(both, at(roots, x)));
    }
  }
}

// Position i of a cyclic axis, as the signed distance from 0.
INLINE long signed_place(long i, long length) {
  return 2 * i < length ? i : i - length;
}

// A peak is a Gaussian, so the logarithms of three of its values lie on a parabola.
INLINE REAL shift_at(global const REAL* correlation, long peak, long stride, long length) {
  const long place = peak / stride % length;
  REAL height[3];
  ROLLED for (int i = 0; i < 3; ++i) height[i] =
      log(correlation[(peak + ((place + length + i - 1) % length - place) * stride) *
                      (IS_PACKED ? 1 : 2)]);
  const REAL fraction = (height[0] - height[2]) / (2 * (height[0] - 2 * height[1] + height[2]));
  return signed_place(place, length) + (fabs(fraction) <= 1 ? fraction : 0);
}

// Rises over the first quarter of an axis and falls over the last.
INLINE REAL taper_at(REAL position, REAL length) {
  REAL share = (position + 0.5f) / length;
  share -= floor(share);
  const REAL rise = sinpi(fmin(4 * fmin(share, 1 - share), 1) / 2);
  return rise * rise;
}

// Work groups take the three axes of each frame in turn. They add where its peak lies to its shift,
// or without a `correlation` start that at 0 or at what is `given` for each run of `sharing`
// frames, and write its tables. A frame with NaN has no peak.
kernel void locate_peaks(Frame frame, int rank, global const REAL* correlation,
                         global const REAL* given, long sharing, global const Survey* surveys,
                         global Pair* tables, global REAL* shifts, global REAL* heights) {
  local Survey shared[GROUP];
  const long number = get_group_id(0) / 3;
  const int axis = get_group_id(0) % 3;
  const REAL earlier = axis >= rank  ? 0
                       : correlation ? shifts[number * rank + axis]
                       : given       ? given[number / sharing * rank + axis]
                                     : 0;
  const Survey whole =
      of_frame(surveys + number * frame.parts, correlation ? frame.parts : 0, shared);
  const long peak = whole.place;
  barrier(CLK_GLOBAL_MEM_FENCE);
  long stride = 1;
  ROLLED for (int before = 0; before < axis; ++before) {
    stride *= frame.length[before];
    tables += frame.length[before];
  }

  const long length = frame.length[axis];
  // The taper along the first axis has a factor for each part of a Pair.
  const bool in_pairs = IS_PACKED && axis == 0;
  const REAL shift = !correlation       ? earlier
                     : peak == LONG_MAX ? NAN
                                        : earlier + shift_at(correlation + 2 * number * frame.count,
                                                             peak, stride, length);
  ROLLED for (long i = get_local_id(0); i < length; i += get_local_size(0)) {
    const REAL half_turns = 2 * signed_place(i, length) / (REAL)length;
    // The highest frequency of real values has no phase to turn.
    const Pair ramp = (Pair)(cospi(half_turns * shift),
                             IS_PACKED && 2 * i == length ? 0 : sinpi(half_turns * shift));
    table_of(tables, frame, number, TAPER)[i] =
        (Pair)(taper_at((in_pairs ? 2 * i : i) - shift, length),
               axis > 0 ? 0 : taper_at((in_pairs ? 2 * i + 1 : i) - shift, length));
    // The spectrum of a Gaussian with a sigma of one element gives the peak that shape.
    table_of(tables, frame, number, WHITEN)[i] =
        ramp * exp(-(REAL)(M_PI_F * M_PI_F / 2) * half_turns * half_turns);
    table_of(tables, frame, number, UNSHIFT)[i] = ramp;
  }
  if (get_local_id(0) == 0 && axis < rank) shifts[number * rank + axis] = shift;
  if (get_local_id(0) == 0 && axis == 0) heights[number] = whole.top;
}
