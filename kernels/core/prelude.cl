// What all of ndcl's own kernels start with. Each compiler hint falls back to plain OpenCL C 1.2.
#pragma once

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#ifdef __clang__
#define INLINE static inline __attribute__((always_inline))
#else
#define INLINE static inline
#endif

#define UNROLL _Pragma("unroll")

#if defined(__x86_64__) && defined(__clang__)
// A store that bypasses the cache, which spares the read of the line that it replaces. The empty
// statement keeps LLVM from merging it with an ordinary store in another branch, hint lost.
#define STREAM_STORE(value, pointer)             \
  do {                                           \
    __asm__ volatile("");                        \
    __builtin_nontemporal_store(value, pointer); \
    __asm__ volatile("");                        \
  } while (0)
// OpenCL's own prefetch does nothing on PoCL.
#define PREFETCH(pointer) __builtin_prefetch((const void*)(size_t)(pointer), 0, 2)
#define PREFETCH_TO_WRITE(pointer) __builtin_prefetch((const void*)(size_t)(pointer), 1, 2)
#else
#define STREAM_STORE(value, pointer) (*(pointer) = (value))
#define PREFETCH(pointer)
#define PREFETCH_TO_WRITE(pointer)
#endif

#define CACHE_LINE 64
