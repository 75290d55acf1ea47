// Random numbers as functions of a seed, the number of a draw, and an element's index.
#pragma once

#include <ndcl/core/prelude.cl>

// A sine for angles within a quarter turn of 0, and -2 log(share) for shares above 0 and up to 1.
#ifdef __NV_CL_C_VERSION
#define QUICK_ROOT native_sqrt
#define quick_sine native_sin
INLINE float squared_radius(float share) {
  // The error of the native logarithm does not fall near 1. Neighbours would not share a branch.
  const float rest = 1 - share, near_one = rest * (2 + rest * (1 + rest * (2 / 3.0f)));
  const float elsewhere = native_log2(share) * (-2 * M_LN2_F);
  return rest < 0x1p-6f ? near_one : elsewhere;
}
#else
#define QUICK_ROOT sqrt
// Short series, which need no care for special values.
INLINE float quick_sine(float angle) {
  const float u = angle * angle;
  const float series = 1 / 120.0f - u * (1 / 5040.0f - u * (1 / 362880.0f - u * (1 / 39916800.0f)));
  return angle * (1 - u * (1 / 6.0f - u * series));
}

INLINE float squared_radius(float share) {
  const int power = (as_int(share) - as_int(M_SQRT1_2_F)) >> 23;
  const float near_one = as_float(as_int(share) - power * (1 << 23));
  const float s = (near_one - 1) / (near_one + 1), t = s * s;
  return power * (-2 * M_LN2_F) -
         s * (4 + t * (4 / 3.0f + t * (0.8f + t * (4 / 7.0f + t * (4 / 9.0f)))));
}
#endif

// Philox4x32-10 (Salmon et al., 2011).
INLINE uint4 philox(uint4 counter, ulong key) {
  uint a = counter.x, b = counter.y, c = counter.z, d = counter.w, low = key, high = key >> 32;
  UNROLL for (int round = 0; round < 10; ++round, low += 0x9e3779b9, high += 0xbb67ae85) {
    const ulong first = 0xd2511f53UL * a, second = 0xcd9e8d57UL * c;
    a = (uint)(second >> 32) ^ b ^ low, b = second;
    c = (uint)(first >> 32) ^ d ^ high, d = first;
  }
  return (uint4)(a, b, c, d);
}

// An index leaves its top byte free, for methods that try again.
INLINE uint4 random_words(ulong seed, ulong draw, ulong index) {
  return philox((uint4)((uint)index, (uint)(index >> 32), (uint)draw, (uint)(draw >> 32)), seed);
}

INLINE ulong joined_words(uint high, uint low) {
  return (ulong)high << 32 | low;
}

INLINE float fraction_of(uint word) {
  return (int)(word >> 8) * 0x1p-24f;
}

// Above 0 and up to 1. It takes two words, so that tails are not cut short.
INLINE float tail_share(uint high, uint low) {
  return ((float)high + ((float)low + 1) * 0x1p-32f) * 0x1p-32f;
}

// So many neighbours share four words, two of which this gives. A compiler finds them only once,
// since it sees that a pack's indices differ only in the bits that are masked. A shift hides that.
INLINE uint2 own_pair(ulong seed, ulong draw, ulong index, ulong sharing) {
  const uint4 words = random_words(seed, draw, index & ~(sharing - 1));
  return (index & sharing / 2) == 0 ? words.xy : words.zw;
}

INLINE float uniform_float(ulong seed, ulong draw, ulong index) {
  const uint2 words = own_pair(seed, draw, index, 4);
  return fraction_of(index % 2 == 0 ? words.x : words.y);
}

// By Box and Muller, with 40 bits for the radius.
INLINE float normal_float(ulong seed, ulong draw, ulong index) {
  const uint2 words = own_pair(seed, draw, index, 4);
  const float square = squared_radius(tail_share(words.x, words.y << 24 | 1 << 23));
  // The angle is within a quarter turn of 0, and one bit chooses the side for its cosine.
  const float turn = (as_int(words.y) >> 8 | 1) * (M_PI_F * 0x1p-24f);
  const float other = as_float(as_uint(M_PI_2_F - fabs(turn)) | words.y >> 8 << 31);
  return QUICK_ROOT(square) * quick_sine(index % 2 == 0 ? turn : other);
}

#ifdef cl_khr_fp64
INLINE double fine_fraction_of(uint2 words) {
  return (long)(joined_words(words.x, words.y) >> 11) * 0x1p-53;
}

INLINE double uniform_double(ulong seed, ulong draw, ulong index) {
  return fine_fraction_of(own_pair(seed, draw, index, 2));
}

// As for a float. The built-in quotient and root have branches, which neighbours would not share,
// so Newton's steps refine a float's.
INLINE double normal_double(ulong seed, ulong draw, ulong index) {
  const uint4 words = random_words(seed, draw, index & ~1UL);
  const long bits = as_long(1 - fine_fraction_of(words.xy));
  const int power = (bits - as_long(M_SQRT1_2)) >> 52;
  const double near_one = as_double(bits - power * (1L << 52));
  double inverse = QUICK_DIVIDE(1.0f, (float)(near_one + 1));
  UNROLL for (int step = 0; step < 2; ++step) inverse += inverse * (1 - (near_one + 1) * inverse);
  const double s = (near_one - 1) * inverse;
  double sum = 0;
  UNROLL for (int n = 21; n > 0; n -= 2) sum = sum * (s * s) + 4.0 / n;
  const double squared = power * (-2 * M_LN2) - s * sum;
  inverse = QUICK_DIVIDE(1.0f, QUICK_ROOT((float)squared + 0x1p-100f));
  UNROLL for (int step = 0; step < 2; ++step) inverse +=
      inverse * (1 - squared * inverse * inverse) / 2;
  const double radius = squared * inverse;
  const double turn = M_PI * (fine_fraction_of(words.zw) - 0.5);
  const double other = as_double(as_ulong(M_PI_2 - fabs(turn)) | (ulong)words.w << 63);
  const double angle = index % 2 == 0 ? turn : other, square = -angle * angle;
  double series = 0, term = 1 / 51090942171709440000.0;
  UNROLL for (int n = 21; n > 0; term *= n * (n - 1), n -= 2) series = series * square + term;
  return radius * angle * series;
}
#endif

// The whole part of `count` times a fraction of 128 bits, so no value is favoured measurably.
INLINE ulong uniform_below(uint4 words, ulong count) {
  const ulong high = joined_words(words.x, words.y), rest = high * count;
  return mul_hi(high, count) + (rest + mul_hi(joined_words(words.z, words.w), count) < rest);
}

// The logarithm of the probability of k = rate + gap. Its large terms cancel, so they are never
// formed.
INLINE float log_poisson(float rate, float k, float gap) {
  if (k < 10) return k * log(rate) - rate - lgamma(k + 1);
  const float v = gap / (k + rate), w = v * v;
  const float deviance = w < 0.01f ? gap * v + 2 * k * v * w * (1 / 3.0f + w * (0.2f + w / 7))
                                   : k * log(k / rate) - gap;
  return -deviance - log(2 * M_PI_F * k) / 2 - (1 - 1 / (30 * k * k)) / (12 * k);
}

// By inversion for a low rate, and else by transformed rejection (Hormann, 1993).
OUTLINED long poisson(ulong seed, ulong draw, ulong index, float rate) {
  if (rate < 10) {
    // It goes down from the far tail, where a float resolves the smallest probabilities.
    const uint4 words = random_words(seed, draw, index);
    float left = tail_share(words.x, words.y);
    int k = 0;
    float term = exp(-rate);
    for (; k < rate || term > 0x1p-50f; term *= rate / k) ++k;
    for (; k > 0 && left > term; --k) left -= term, term *= k / rate;
    return term > 0 ? k : 0;
  }
  const float b = 0.931f + 2.53f * sqrt(rate), a = -0.059f + 0.02483f * b, whole = floor(rate);
  for (ulong attempt = 0; attempt < 256; ++attempt) {
    const uint4 words = random_words(seed, draw, index | attempt << 56);
    const float u = fraction_of(words.x) - 0.5f, v = 1 - fraction_of(words.y);
    const float margin = 0.5f - fabs(u);
    if (margin < 0.013f && v > margin) continue;
    const float more = floor((2 * a / margin + b) * u + (rate - whole) + 0.43f);
    if (whole + more < 0) continue;
    if ((margin >= 0.07f && v <= 0.9277f - 3.6224f / (b - 2)) ||
        log(v * (1.1239f + 1.1328f / (b - 3.4f)) / (a / (margin * margin) + b)) <=
            log_poisson(rate, whole + more, more - (rate - whole)))
      return (long)whole + (long)more;
  }
  return whole;
}
