// The weighted sum of a window along one axis of inner x length x outer values, in doubles that are
// rounded as SciPy's are. Macros: PAIRING, which is 1 for symmetric weights, -1 for antisymmetric
// ones, and otherwise 0.
#pragma once
#include <ndcl/engines/hooked_vector.cl>

#include <ndcl/engines/border.cl>

// See TruncatedLayout.
typedef struct {
  long inner, length, outer;
  int before, size, border;
} lines_t;

// The sum starts at one place, and then takes the places or their pairs from the first on. AT(k) is
// the window's kth value.
#define FIRST_PLACE(size) (PAIRING == 0 ? (size)-1 : (size) / 2)
#define TERM(AT, size, k) \
  (PAIRING == 0 ? AT(k) : PAIRING > 0 ? AT(k) + AT((size)-1 - (k)) : AT(k) - AT((size)-1 - (k)))
