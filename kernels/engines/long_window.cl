// For kernels that take their window as an argument. See `weight_table`.
#pragma once

#include <ndcl/engines/separable.cl>

// Sums are taken in segments, since their error grows with the number of terms added in a row.
#define SEGMENT (WEIGHTED ? 39 : 128)

#define TAP_WEIGHT(k) weights[WEIGHTED ? (k) : 0]

// The share of the window's weight that counts at position i of an axis.
#if WEIGHTED
#define DIVISOR(weights, i, length, border, before, size)                                     \
  ((border) != SHRINK ? 1                                                                     \
                      : (weights)[(size) + min((index_t)(size), (before) + (length) - (i))] - \
                            (weights)[(size) + max((index_t)0, (before) - (i))])
#else
#define DIVISOR(weights, i, length, border, before, size) \
  (window_count(i, length, border, before, size) * (weights)[0])
#endif
