// OpenCL's functions of one float or double, with real_ before their names. PoCL calls its own for
// each value, so a CPU gets bodies without branches, which its compiler turns into vector code.
#pragma once
#include <ndcl/core/prelude.cl>

#if defined(__clang__) && defined(cl_khr_fp64) && \
    ((defined(__x86_64__) && defined(__FMA__)) || defined(__aarch64__))
#include <ndcl/core/quarter_turns.cl>

#define FP float
#define OF_TYPE(single, twice) single
#include <ndcl/core/real_function_bodies.cl>
#undef FP
#undef OF_TYPE

#define FP double
#define OF_TYPE(single, twice) twice
#include <ndcl/core/real_function_bodies.cl>
#undef FP
#undef OF_TYPE

#else
#define real_acos acos
#define real_acosh acosh
#define real_asin asin
#define real_asinh asinh
#define real_atan atan
#define real_atan2 atan2
#define real_atanh atanh
#define real_cbrt cbrt
#define real_ceil ceil
#define real_cos cos
#define real_cosh cosh
#define real_exp exp
#define real_expm1 expm1
#define real_floor floor
#define real_fmod fmod
#define real_log log
#define real_log10 log10
#define real_log1p log1p
#define real_log2 log2
#define real_pow pow
#define real_rint rint
#define real_sin sin
#define real_sinh sinh
#define real_tan tan
#define real_tanh tanh
#define real_trunc trunc
#endif
