// Moves values and vectors between memory and a kernel, through its hooks. A kernel whose values
// are not simply its elements defines TO_VALUE or TO_RESULT first, and one that keeps them in
// memory as they are LOADS_RAW or STORES_RAW.
#pragma once

#include <ndcl/core/vector.cl>

// A hook that only changes the type is spelled out for whole vectors. See conversion_macros.
#if (defined(__x86_64__) || defined(__aarch64__)) && defined(__clang__) && CHANNELS == 1 && \
    LANES > 1 && !defined(TO_VALUE) && !defined(TO_RESULT) && !defined(LOADS)
#define CAST(vector, type) __builtin_convertvector(vector, type)
#else
#undef LOAD_CASTS
#undef STORE_CASTS
#undef STORE_NARROWS
#endif

#ifndef TO_VALUE
#define TO_VALUE(x) (x)
#endif
#if !defined(TO_RESULT) && CHANNELS == 2 && GIVES_REAL
#define TO_RESULT(value) (value).x
#elif !defined(TO_RESULT)
#define TO_RESULT(value) (value)
#endif

// How many values the hooks give for an index, and how many results they take.
#ifndef LOADS
#define LOADS 1
#define RESULTS 1
#endif

#ifdef LOADS_RAW
#define input_t value_t

INLINE void load_values(value_t* values, global const value_t* src, ulong index HOOK_PARAMETERS) {
  *values = src[index];
}

INLINE void load_vectors(vector_t* vectors, global const value_t* src,
                         ulong index HOOK_PARAMETERS) {
  *vectors = IS_CPU ? VLOAD(REAL, LANES, src + index) : *(global const vector_t*)(src + index);
}
#else
INLINE void load_values(value_t* values, global const input_t* src, ulong index HOOK_PARAMETERS) {
  loaded_t loaded[LOADS];
  load_element(loaded, src, index HOOK_ARGUMENTS);
  UNROLL for (int k = 0; k < LOADS; ++k) values[k] = TO_VALUE(loaded[k]);
}

#ifdef LOAD_CASTS
typedef input_t inputs_t __attribute__((ext_vector_type(LANES), aligned(1)));
typedef loaded_t loadeds_t __attribute__((ext_vector_type(LANES)));

INLINE void load_vectors(vector_t* vectors, global const input_t* src,
                         ulong index HOOK_PARAMETERS) {
  *vectors = CAST(CAST(*(global const inputs_t*)(src + index), loadeds_t), vector_t);
}
#else
INLINE void load_vectors(vector_t* vectors, global const input_t* src,
                         ulong index HOOK_PARAMETERS) {
  loaded_t loaded[LOADS * ELEMENTS];
  load_elements(loaded, src, index HOOK_ARGUMENTS);
  UNROLL for (int k = 0; k < LOADS; ++k) {
    lanes_t lanes;
    UNROLL for (int i = 0; i < ELEMENTS; ++i) lanes.value[i] = TO_VALUE(loaded[k * ELEMENTS + i]);
    vectors[k] = lanes.vector;
  }
}
#endif
#endif

#ifdef STORES_RAW
#define output_t value_t

INLINE void store_values(const value_t* values, global value_t* dst, ulong index HOOK_PARAMETERS) {
  dst[index] = *values;
}

INLINE void store_vectors(const vector_t* vectors, global value_t* dst, ulong index,
                          bool streams HOOK_PARAMETERS) {
  if (streams) {
    STREAM_STORE(*vectors, (global vector_t*)(dst + index));
  } else if (!IS_CPU) {
    *(global vector_t*)(dst + index) = *vectors;
  } else {
    VSTORE(REAL, LANES, *vectors, dst + index);
  }
}
#else
INLINE void store_values(const value_t* values, global output_t* dst, ulong index HOOK_PARAMETERS) {
  result_t results[RESULTS];
  UNROLL for (int k = 0; k < RESULTS; ++k) results[k] = TO_RESULT(values[k]);
  store_element(results, dst, index HOOK_ARGUMENTS);
}

#if defined(STORE_CASTS) || defined(STORE_NARROWS)
typedef result_t results_t __attribute__((ext_vector_type(LANES)));
typedef output_t outputs_t __attribute__((ext_vector_type(LANES)));
typedef outputs_t unaligned_outputs_t __attribute__((aligned(1)));

INLINE outputs_t converted(results_t x) {
#ifdef STORE_CASTS
  return CAST(x, outputs_t);
#else
  // As NARROWED.
  const result_t lowest = LOWEST_OF(output_t), highest = lowest + ((1 << 8 * sizeof(output_t)) - 1);
  if (lowest < 0) x = x == x ? x : 0;
  x = x > lowest ? x : lowest;
  x = x < highest ? x : highest;
  return CAST(AS(int, x + 0x1.8p23f), outputs_t);
#endif
}

INLINE void store_vectors(const vector_t* vectors, global output_t* dst, ulong index,
                          bool streams HOOK_PARAMETERS) {
  const outputs_t outputs = converted(CAST(*vectors, results_t));
  if (streams) {
    STREAM_STORE(outputs, (global outputs_t*)(dst + index));
  } else {
    *(global unaligned_outputs_t*)(dst + index) = outputs;
  }
}
#else
INLINE void store_vectors(const vector_t* vectors, global output_t* dst, ulong index,
                          bool streams HOOK_PARAMETERS) {
  result_t results[RESULTS * ELEMENTS];
  UNROLL for (int k = 0; k < RESULTS; ++k) {
    const lanes_t lanes = {vectors[k]};
    UNROLL for (int i = 0; i < ELEMENTS; ++i) results[k * ELEMENTS + i] = TO_RESULT(lanes.value[i]);
  }
  store_elements(results, dst, index, streams HOOK_ARGUMENTS);
}
#endif
#endif

// These two are for rows that may end within the vector, after `count` elements.
INLINE void load_parts(vector_t* vectors, global const input_t* src, ulong index,
                       long count HOOK_PARAMETERS) {
  if (ELEMENTS == 1 || count >= ELEMENTS) {
    load_vectors(vectors, src, index HOOK_ARGUMENTS);
    return;
  }
  lanes_t lanes[LOADS] = {{0}};
  ROLLED for (int i = 0; i < count; ++i) {
    value_t values[LOADS];
    load_values(values, src, index + i HOOK_ARGUMENTS);
    UNROLL for (int k = 0; k < LOADS; ++k) lanes[k].value[i] = values[k];
  }
  UNROLL for (int k = 0; k < LOADS; ++k) vectors[k] = lanes[k].vector;
}

INLINE void store_parts(const vector_t* vectors, global output_t* dst, ulong index,
                        long count HOOK_PARAMETERS) {
  if (ELEMENTS == 1 || count >= ELEMENTS) {
    store_vectors(vectors, dst, index, false HOOK_ARGUMENTS);
    return;
  }
  lanes_t lanes[RESULTS];
  UNROLL for (int k = 0; k < RESULTS; ++k) lanes[k].vector = vectors[k];
  ROLLED for (int i = 0; i < count; ++i) {
    value_t values[RESULTS];
    UNROLL for (int k = 0; k < RESULTS; ++k) values[k] = lanes[k].value[i];
    store_values(values, dst, index + i HOOK_ARGUMENTS);
  }
}

// The rest is for the usual kernel, with one value and one result.

INLINE value_t load_value(global const input_t* src, ulong index HOOK_PARAMETERS) {
  value_t value;
  load_values(&value, src, index HOOK_ARGUMENTS);
  return value;
}

INLINE vector_t load_vector(global const input_t* src, ulong index HOOK_PARAMETERS) {
  vector_t vector;
  load_vectors(&vector, src, index HOOK_ARGUMENTS);
  return vector;
}

INLINE vector_t load_part(global const input_t* src, ulong index, long count HOOK_PARAMETERS) {
  vector_t vector;
  load_parts(&vector, src, index, count HOOK_ARGUMENTS);
  return vector;
}

INLINE void store_value(value_t value, global output_t* dst, ulong index HOOK_PARAMETERS) {
  store_values(&value, dst, index HOOK_ARGUMENTS);
}

INLINE void store_vector(vector_t vector, global output_t* dst, ulong index,
                         bool streams HOOK_PARAMETERS) {
  store_vectors(&vector, dst, index, streams HOOK_ARGUMENTS);
}

INLINE void store_part(vector_t vector, global output_t* dst, ulong index,
                       long count HOOK_PARAMETERS) {
  store_parts(&vector, dst, index, count HOOK_ARGUMENTS);
}
