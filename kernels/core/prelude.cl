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

// Mesa ends the process on some loops that have a hint.
#ifdef NDCL_ON_MESA
#define LOOP_HINT(text)
#else
#define LOOP_HINT(text) _Pragma(#text)
#endif

#define UNROLL LOOP_HINT(unroll)
#define ROLLED LOOP_HINT(unroll 1)
// For a loop over lanes with so long a body that LLVM would join them badly once it is unrolled.
#if IS_CPU && (defined(__x86_64__) || defined(__aarch64__))
#define IN_VECTORS LOOP_HINT(clang loop vectorize(enable) interleave_count(2) unroll(disable))
#else
#define IN_VECTORS UNROLL
#endif
// For a loop over a private array, which a GPU can keep in registers only if it is unrolled.
#if IS_CPU
#define UNROLL_ON_GPU ROLLED
#else
#define UNROLL_ON_GPU UNROLL
#endif

// The same where a CPU that runs a GPU's kernel would only take longer to compile it. A loop that
// goes SEVERAL_AT_ONCE has the loads of a few rounds under way together.
#if defined(__x86_64__) || defined(__aarch64__) || defined(NDCL_ON_MESA)
#define HAS_MANY_REGISTERS 0
#define UNROLL_FOR_REGISTERS ROLLED
#define SEVERAL_AT_ONCE ROLLED
#else
#define HAS_MANY_REGISTERS 1
#define UNROLL_FOR_REGISTERS UNROLL
#define SEVERAL_AT_ONCE LOOP_HINT(unroll 4)
#endif

// NVIDIA's GPUs have more of them than most. See src/runtime/device_defaults.cpp.
#ifdef __NV_CL_C_VERSION
#define HAS_SPARE_REGISTERS 1
#else
#define HAS_SPARE_REGISTERS 0
#endif

// AMD's compiler computes all that it can before a loop, and keeps that in registers. This hides a
// variable from it, so that what follows from that is computed where it is needed.
#ifdef __AMDGCN__
#define RECOMPUTE_FROM(x) __asm__ volatile("" : "+v"(x))
#else
#define RECOMPUTE_FROM(x)
#endif

// For floats, within a few units in the last place. OpenCL leaves the error of native_divide open,
// and on Intel's CPU runtime it is far larger.
#ifdef __NV_CL_C_VERSION
#define QUICK_DIVIDE(a, b) native_divide(a, b)
#else
#define QUICK_DIVIDE(a, b) ((a) / (b))
#endif

// A real number rounded to an integer type of up to 16 bits, with saturation, and 0 for NaN.
#if defined(__x86_64__) || defined(__aarch64__)
// PoCL's conversions take ten times as long, and cannot be vectorised. Adding the second number
// leaves no room for a fraction. Where 0 is the lowest, NaN becomes that by the comparison.
#define NARROWING(real, bits, whole_only)                            \
  INLINE int narrowed_##real(real x, real lowest, real highest) {    \
    x = lowest < 0 && x != x ? 0 : x;                                \
    x = x > lowest ? x : lowest;                                     \
    x = x < highest ? x : highest;                                   \
    return (int)(as_##bits(x + whole_only) - as_##bits(whole_only)); \
  }
NARROWING(float, int, 0x1.8p23f)
#ifdef cl_khr_fp64
NARROWING(double, long, 0x1.8p52)
#endif
#define LOWEST_OF(type) ((type)-1 > 0 ? 0 : -(1 << (8 * sizeof(type) - 1)))
#define NARROWED(x, real, type) \
  (type) narrowed_##real(x, LOWEST_OF(type), LOWEST_OF(type) + (1 << 8 * sizeof(type)) - 1)
#else
#define NARROWED(x, real, type) (isnan(x) ? (type)0 : convert_##type##_sat_rte(x))
#endif

// For constants.
#define MINIMUM(a, b) ((a) < (b) ? (a) : (b))
#define MAXIMUM(a, b) ((a) > (b) ? (a) : (b))

// Vector types by their number of lanes, which may be 1.
#define JOIN(a, b) a##b
#define VECTOR_OF(type, lanes) JOIN_EXPANDED(type, JOIN(SUFFIX_, lanes))
#define JOIN_EXPANDED(a, b) JOIN(a, b)
#define SUFFIX_1
#define SUFFIX_2 2
#define SUFFIX_4 4
#define SUFFIX_8 8
#define SUFFIX_16 16
#define SUFFIX_32 32
#define SUFFIX_64 64

// Narrow integers fill a CPU's registers only with more lanes than OpenCL has. See `wide_elements`.
#if LANES > 16
#define WIDE_VECTORS(type)                                          \
  typedef type JOIN(type, 32) __attribute__((ext_vector_type(32))); \
  typedef type JOIN(type, 64) __attribute__((ext_vector_type(64)));
WIDE_VECTORS(char)
WIDE_VECTORS(uchar)
WIDE_VECTORS(short)
WIDE_VECTORS(ushort)
#endif

#if (defined(__x86_64__) && defined(__clang__)) || LANES > 16
// PoCL breaks vloadn and vstoren into pieces.
#define UNALIGNED(space, type, lanes, pointer) \
  ((space struct __attribute__((packed)) { VECTOR_OF(type, lanes) vector; }*)(pointer))->vector
#define VLOAD_FROM(space, type, lanes, pointer) UNALIGNED(space, type, lanes, pointer)
#define VSTORE_TO(space, type, lanes, value, pointer) \
  (UNALIGNED(space, type, lanes, pointer) = (value))
// A store that bypasses the cache, which spares the read of the line that it replaces. The fences
// keep LLVM from merging it with an ordinary store in another branch, hint lost. An empty `asm`
// would too, but PoCL 5 ends the process on one in a loop of a kernel's own body.
#define STREAM_STORE(value, pointer)             \
  do {                                           \
    __atomic_signal_fence(__ATOMIC_SEQ_CST);     \
    __builtin_nontemporal_store(value, pointer); \
    __atomic_signal_fence(__ATOMIC_SEQ_CST);     \
  } while (0)
// OpenCL's own prefetch does nothing on PoCL.
#define PREFETCH(pointer) __builtin_prefetch((const void*)(size_t)(pointer), 0, 2)
#else
#define vload1(offset, pointer) (pointer)[offset]
#define vstore1(value, offset, pointer) ((pointer)[offset] = (value))
#define VLOAD_FROM(space, type, lanes, pointer) JOIN(vload, lanes)(0, (space const type*)(pointer))
#define VSTORE_TO(space, type, lanes, value, pointer) \
  JOIN(vstore, lanes)(value, 0, (space type*)(pointer))
#define STREAM_STORE(value, pointer) (*(pointer) = (value))
#ifdef __NV_CL_C_VERSION
#define PREFETCH(pointer) __asm__ volatile("prefetch.global.L2 [%0];" ::"l"(pointer))
#else
#define PREFETCH(pointer)
#endif
#endif
#define VLOAD(type, lanes, pointer) VLOAD_FROM(global, type, lanes, pointer)
#define VSTORE(type, lanes, value, pointer) VSTORE_TO(global, type, lanes, value, pointer)
