// What lies outside an axis.
#pragma once

// GPUs are much faster with int, so a kernel asks for it when its array allows.
#ifndef INDEX
#define INDEX long
#endif
typedef INDEX index_t;

// In the order of ndcl::Border.
enum { SHRINK, REFLECT, MIRROR, NEAREST, WRAP, CONSTANT };

// Takes the lowest digit off a number.
INLINE index_t next_digit(index_t* number, index_t base) {
  // Neither is negative, and division is faster without signs.
  const index_t rest = (JOIN_EXPANDED(u, INDEX)) * number / (JOIN_EXPANDED(u, INDEX))base;
  const index_t digit = *number - rest * base;
  *number = rest;
  return digit;
}

#define OUTSIDE (-1)

OUTLINED index_t fold_index(index_t i, index_t length, int border) {
  if (border == SHRINK || border == CONSTANT) return OUTSIDE;
  if (border == NEAREST || length == 1) return i < 0 ? 0 : length - 1;
  const index_t period = border == WRAP ? length : border == REFLECT ? 2 * length : 2 * length - 2;
  // Division is slow, and needed only for windows that are longer than the axis.
  if (i < -period || i >= 2 * period) i %= period;
  i += i < 0 ? period : i >= period ? -period : 0;
  return i < length ? i : period - i - (border == REFLECT);
}

// The element that stands at position i of an axis, or OUTSIDE.
INLINE index_t source_index(index_t i, index_t length, int border) {
  return i >= 0 && i < length ? i : fold_index(i, length, border);
}

// How many places of the window at position i count towards its mean.
INLINE int window_count(index_t i, index_t length, int border, int before, int size) {
  if (border != SHRINK) return size;
  return min(i, (index_t)before) + 1 + min(length - 1 - i, (index_t)(size - 1 - before));
}
