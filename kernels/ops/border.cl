// What lies outside an axis.
#pragma once

// In the order of ndcl::Border.
enum { SHRINK, REFLECT, MIRROR, NEAREST, WRAP, CONSTANT };

#define OUTSIDE (-1)

static long fold_index(long i, long length, int border) {
  if (border == SHRINK || border == CONSTANT) return OUTSIDE;
  if (border == NEAREST || length == 1) return i < 0 ? 0 : length - 1;
  const long period = border == WRAP ? length : border == REFLECT ? 2 * length : 2 * length - 2;
  // Division is slow, and needed only for windows that are longer than the axis.
  if (i < -period || i >= 2 * period) i %= period;
  i += i < 0 ? period : i >= period ? -period : 0;
  return i < length ? i : period - i - (border == REFLECT);
}

// The element that stands at position i of an axis, or OUTSIDE.
INLINE long source_index(long i, long length, int border) {
  return (ulong)i < (ulong)length ? i : fold_index(i, length, border);
}

// How many places of the window at position i count towards its mean.
INLINE int window_count(long i, long length, int border, int before, int size) {
  if (border != SHRINK) return size;
  return min(i, (long)before) + 1 + min(length - 1 - i, (long)(size - 1 - before));
}
