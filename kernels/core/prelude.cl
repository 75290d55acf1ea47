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

// PoCL compiles a kernel's body three times over, but a function that it does not inline only once.
#if defined(__x86_64__) || defined(__aarch64__)
#define OUTLINED static __attribute__((noinline))
#else
#define OUTLINED static
#endif

#define UNROLL _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")
// For a loop over a private array, which a GPU can keep in registers only if it is unrolled.
#if IS_CPU
#define UNROLL_ON_GPU ROLLED
#else
#define UNROLL_ON_GPU UNROLL
#endif

// For floats, within a few units in the last place. OpenCL leaves the error of native_divide open,
// and on Intel's CPU runtime it is far larger.
#ifdef __NV_CL_C_VERSION
#define QUICK_DIVIDE(a, b) native_divide(a, b)
#else
#define QUICK_DIVIDE(a, b) ((a) / (b))
#endif

// Vector types by their number of lanes, which may be 1.
#define JOIN(a, b) a##b
#define VECTOR_OF(type, lanes) JOIN_EXPANDED(type, JOIN(SUFFIX_, lanes))
#define JOIN_EXPANDED(a, b) JOIN(a, b)
#define SUFFIX_1
#define SUFFIX_2 2
#define SUFFIX_4 4
#define SUFFIX_8 8
#define SUFFIX_16 16

#if defined(__x86_64__) && defined(__clang__)
// PoCL breaks vloadn and vstoren into pieces.
#define UNALIGNED(type, lanes, pointer) \
  ((global struct __attribute__((packed)) { VECTOR_OF(type, lanes) vector; }*)(pointer))->vector
#define VLOAD(type, lanes, pointer) UNALIGNED(type, lanes, pointer)
#define VSTORE(type, lanes, value, pointer) (UNALIGNED(type, lanes, pointer) = (value))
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
#else
#define vload1(offset, pointer) (pointer)[offset]
#define vstore1(value, offset, pointer) ((pointer)[offset] = (value))
#define VLOAD(type, lanes, pointer) JOIN(vload, lanes)(0, (global const type*)(pointer))
#define VSTORE(type, lanes, value, pointer) JOIN(vstore, lanes)(value, 0, (global type*)(pointer))
#define STREAM_STORE(value, pointer) (*(pointer) = (value))
#ifdef __NV_CL_C_VERSION
#define PREFETCH(pointer) __asm__ volatile("prefetch.global.L2 [%0];" ::"l"(pointer))
#else
#define PREFETCH(pointer)
#endif
#endif
