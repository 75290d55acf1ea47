// For kernels whose work items are the cores of a CPU. They take tiles in turn, and move rows
// between an array and scratch memory of their own.
#pragma once

#include <ndcl/engines/hooked_vector.cl>

// Every item draws one ticket too many. The last of those resets the counter for the next run.
INLINE uint next_ticket(global uint* tickets, uint tiles) {
  const uint ticket = atomic_inc(tickets);
  if (ticket == tiles + get_global_size(0) - 1) atomic_xchg(tickets, 0);
  return ticket;
}

INLINE vector_t read_values(global const value_t* from) {
  return VLOAD(REAL, LANES, from);
}

INLINE void write_values(vector_t vector, global value_t* to) {
  VSTORE(REAL, LANES, vector, to);
}

// Faster than PoCL's `any`, which tests one lane after another.
INLINE bool any_bit(mask_t mask) {
  const union {
    mask_t mask;
    ulong word[MAXIMUM(sizeof(mask_t) / 8, 1)];
  } all = {mask};
  ulong bits = 0;
  UNROLL for (int i = 0; i < sizeof(mask_t) / 8; ++i) bits |= all.word[i];
  return bits != 0;
}

INLINE void prefetch_row(global const void* row, long bytes) {
  ROLLED for (long i = 0; i < bytes; i += 64) PREFETCH((global const char*)row + i);
}

// A row that does not end on a whole vector ends with one that overlaps the vector before.
INLINE void load_row(global value_t* row, long count, global const input_t* src,
                     long index HOOK_PARAMETERS) {
  if (count < ELEMENTS) {
    ROLLED for (int x = 0; x < count; ++x) row[x] = load_value(src, index + x HOOK_ARGUMENTS);
    return;
  }
  ROLLED for (long x = 0; x < count - ELEMENTS; x += ELEMENTS) {
    write_values(load_vector(src, index + x HOOK_ARGUMENTS), row + x);
  }
  write_values(load_vector(src, index + count - ELEMENTS HOOK_ARGUMENTS), row + count - ELEMENTS);
}

// Writes consecutive values. Only aligned vectors can bypass the cache, so the first and the last
// may overlap their neighbours.
OUTLINED void flush(global const value_t* restrict values, long count,
                    global output_t* restrict dst, long index, bool may_stream HOOK_PARAMETERS) {
  if (count < ELEMENTS) {
    ROLLED for (int i = 0; i < count; ++i) store_value(values[i], dst, index + i HOOK_ARGUMENTS);
    return;
  }
  const long skew = (size_t)(dst + index) / sizeof(output_t) % ELEMENTS;
  const bool streams = may_stream && can_stream(dst + index - skew);
  ROLLED for (long i = streams ? -skew : 0, vectors; i < count; i += vectors * ELEMENTS) {
    const long at = min(max(i, 0L), count - ELEMENTS);
    vectors = at == i ? (count - i) / ELEMENTS : 1;
    ROLLED for (long k = 0; k < vectors * ELEMENTS; k += ELEMENTS) {
      store_vector(read_values(values + at + k), dst, index + at + k,
                   streams && at == i HOOK_ARGUMENTS);
    }
  }
}
