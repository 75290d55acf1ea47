// All of `align` but its transforms. Work groups take each part of each frame in turn. PoCL links
// each kernel on its own, which takes longer than compiling these, so each has several tasks.
// Macros: those of complex.cl, INDEX, and GROUP, the most work items in a group.
#include <ndcl/core/complex.cl>
#include <ndcl/core/group.cl>

// In the order of Aligner::Task.
enum { TAPER, WHITEN, UNSHIFT };

// A table has a number for each place on the first axis, then on the second, then on the third.
typedef struct {
  long length[3];
  long count;
  long parts;
} Frame;

#define FRAME (get_group_id(0) / frame.parts)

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

// Defines `i` for each of this item's elements in the frame.
#define FOR_EACH_ELEMENT                                             \
  const INDEX share = (frame.count + frame.parts - 1) / frame.parts; \
  const INDEX start = get_group_id(0) % frame.parts * share;         \
  const INDEX end = min((INDEX)frame.count, start + share);          \
  for (INDEX i = start + get_local_id(0); i < end; i += get_local_size(0))

INLINE Complex at(global const Pair* values, long i) {
  return (Complex){values[i].x, values[i].y};
}

INLINE REAL magnitude(Complex z) {
  return sqrt(z.re * z.re + z.im * z.im);
}

kernel void survey(int task, Frame frame, global const Pair* src, global const Pair* reference,
                   long reference_start, global Survey* surveys) {
  local Survey shared[GROUP];
  src += FRAME * frame.count;
  const REAL weight = 1 / (REAL)frame.count;
  Survey own = NOTHING;
  FOR_EACH_ELEMENT {
    if (task == TAPER) {
      const Pair rise = (src[i] - src[0]) * weight;
      own.re += rise.x;
      own.im += rise.y;
      own.size += fabs(rise.x) + fabs(rise.y);
    } else if (task == WHITEN) {
      own.size +=
          magnitude(product(at(src, i), conjugate(at(reference, reference_start + i)))) * weight;
    } else if (src[i].x > own.top) {
      own.top = src[i].x;
      own.place = i;
    }
  }
  own = of_group(own, shared);
  if (get_local_id(0) == 0) surveys[get_group_id(0)] = own;
}

// Multiplies by a table along each axis. For UNSHIFT each frame has its own. Before that, TAPER
// brings a frame to the mean 0 and a size near 1, so that no product overflows or vanishes. WHITEN
// correlates with the reference, and evens out the frequencies that are stronger than the mean;
// the others are mostly noise.
kernel void weigh(int task, Frame frame, global const Pair* src, global const Pair* reference,
                  long reference_start, global const Survey* surveys, global const Pair* table,
                  global Pair* dst) {
  local Survey shared[GROUP];
  const Survey whole = of_frame(surveys + FRAME * frame.parts, frame.parts, shared);
  const REAL size = whole.size == 0 ? 1 : whole.size;
  const INDEX width = frame.length[0], height = frame.length[1];
  src += FRAME * frame.count;
  dst += FRAME * frame.count;
  if (task == UNSHIFT) table += FRAME * (width + height + frame.length[2]);

  INDEX row_start = -width;
  Complex across;
  FOR_EACH_ELEMENT {
    if (i >= row_start + width) {
      const INDEX row = i / width;
      row_start = row * width;
      across = product(at(table, width + row % height), at(table, width + height + row / height));
    }
    Complex value = at(src, i);
    if (task == TAPER) {
      value = difference(difference(value, at(src, 0)), (Complex){whole.re, whole.im});
      value = (Complex){value.re / size, value.im / size};
    } else if (task == WHITEN) {
      value = product(value, conjugate(at(reference, reference_start + i)));
      value = scaled(value, 1 / (magnitude(value) + size));
    }
    value = product(value, product(across, at(table, i - row_start)));
    dst[i] = (Pair)(value.re, value.im);
  }
}

// Position i of a cyclic axis, as the signed distance from 0.
INLINE long signed_place(long i, long length) {
  return 2 * i < length ? i : i - length;
}

// Work groups take the three axes of each frame in turn. A peak is a Gaussian, so the logarithms of
// three of its values lie on a parabola. A frame with NaN has no peak. `ramps` gets the tables that
// move each frame back, and the first `rank` shifts are added to `earlier`, if that is given.
kernel void locate_peaks(Frame frame, int rank, global const Pair* correlation,
                         global const Survey* surveys, global Pair* ramps,
                         global const REAL* earlier, global REAL* shifts) {
  local Survey shared[GROUP];
  const long number = get_group_id(0) / 3;
  const int axis = get_group_id(0) % 3;
  const long peak = of_frame(surveys + number * frame.parts, frame.parts, shared).place;
  correlation += number * frame.count;
  ramps += number * (frame.length[0] + frame.length[1] + frame.length[2]);
  long stride = 1;
  ROLLED for (int before = 0; before < axis; ++before) {
    stride *= frame.length[before];
    ramps += frame.length[before];
  }

  const long length = frame.length[axis];
  REAL shift = NAN;
  if (peak < frame.count) {
    const long place = peak / stride % length;
    REAL height[3];
    ROLLED for (int i = 0; i < 3; ++i) height[i] =
        log(correlation[peak + ((place + length + i - 1) % length - place) * stride].x);
    const REAL fraction = (height[0] - height[2]) / (2 * (height[0] - 2 * height[1] + height[2]));
    shift = signed_place(place, length) + (fabs(fraction) <= 1 ? fraction : 0);
  }
  ROLLED for (long i = get_local_id(0); i < length; i += get_local_size(0)) {
    const REAL half_turns = 2 * signed_place(i, length) * shift / length;
    ramps[i] = (Pair)(cospi(half_turns), sinpi(half_turns));
  }
  const long own = number * rank + axis;
  if (get_local_id(0) == 0 && axis < rank) shifts[own] = earlier ? earlier[own] + shift : shift;
}
