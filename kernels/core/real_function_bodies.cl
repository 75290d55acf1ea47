// The bodies of real_functions.cl for the type FP, of which OF_TYPE chooses what suits it. Each
// takes its argument into a narrow range and sums Taylor's series there. A result that the type
// holds exactly is found exactly by exp, the logarithms, pow and cbrt, and the error of any is
// below 3 units in the last place.

#ifndef FP_BITS
#define FP_BITS OF_TYPE(uint, ulong)
#define FP_PAIR OF_TYPE(float2, double2)
#define TO_BITS(x) __builtin_astype((FP)(x), FP_BITS)
#define FROM_BITS(bits) __builtin_astype((FP_BITS)(bits), FP)
#define FP_SELECT OF_TYPE(select_float, select_double)
#define FP_CLAMP OF_TYPE(clamp_float, clamp_double)
#define FP_BUILTIN(name) OF_TYPE(__builtin_##name##f, __builtin_##name)
#define FP_FMA FP_BUILTIN(fma)
#define FP_ABS FP_BUILTIN(fabs)
#define FP_COPYSIGN FP_BUILTIN(copysign)
#define FP_FRACTION_BITS OF_TYPE(23, 52)
#define UNIT_EXPONENT OF_TYPE(127, 1023)
// Adding this leaves no room for a fraction, and a whole number in the last bits.
#define WHOLE_ONLY OF_TYPE(0x1.8p23f, 0x1.8p52)
// Beyond this, adding 1 to a square changes nothing.
#define FP_VAST OF_TYPE(0x1p13f, 0x1p27)

// What rounding takes from these constants.
#define REST_OF_LN2 OF_TYPE(-0x1.05c61p-29f, 0x1.abc9e3b39803fp-56)
#define REST_OF_LOG2E OF_TYPE(0x1.4ae0cp-26f, 0x1.777d0ffda0d24p-56)
#define REST_OF_LOG10E OF_TYPE(-0x1.5b235ep-27f, 0x1.95355baaafad3p-57)
#define REST_OF_PI_4 OF_TYPE(-0x1.777a5cp-26f, 0x1.1a62633145c07p-55)
#define REST_OF_TWO_THIRDS OF_TYPE(-0x1.555556p-26f, 0x1.5555555555555p-55)

static constant double factorial_table[] = {1,
                                            1,
                                            2,
                                            6,
                                            24,
                                            120,
                                            720,
                                            5040,
                                            40320,
                                            362880,
                                            3628800,
                                            39916800,
                                            479001600,
                                            6227020800,
                                            87178291200,
                                            1307674368e3,
                                            20922789888e3,
                                            355687428096e3};

// The sum of coefficient(n) * x^((n - first) / step), for n from `first` to `last`.
#define SERIES_SUM(x, first, last, step, coefficient)               \
  ({                                                                \
    FP total = coefficient(last);                                   \
    UNROLL for (int n = last - step; n >= first; n -= step) total = \
        FP_FMA(total, x, coefficient(n));                           \
    total;                                                          \
  })
#define OVER_FACTORIAL(n) (FP)(1 / factorial_table[n])
#define OVER_NUMBER(n) (FP)(1.0 / (n))
#endif

OVERLOADED FP real_floor(FP x) {
  return FP_BUILTIN(floor)(x);
}
OVERLOADED FP real_ceil(FP x) {
  return FP_BUILTIN(ceil)(x);
}
OVERLOADED FP real_trunc(FP x) {
  return FP_BUILTIN(trunc)(x);
}
OVERLOADED FP real_rint(FP x) {
  return FP_BUILTIN(rint)(x);
}

// Both arguments are always computed, which keeps the compiler from making a branch.
INLINE FP FP_SELECT(bool takes_first, FP first, FP second) {
  return takes_first ? first : second;
}

// NaN stays.
INLINE FP FP_CLAMP(FP x, FP least, FP most) {
  x = FP_SELECT(least > x, least, x);
  return FP_SELECT(most < x, most, x);
}

// Only a quotient too large to be rounded to a whole number takes the call.
OVERLOADED FP real_fmod(FP a, FP b) {
  const FP quotient = real_trunc(FP_ABS(a / b)), rest = FP_FMA(-quotient, FP_ABS(b), FP_ABS(a));
  if (__builtin_expect(!((quotient < WHOLE_ONLY) & (rest == rest)), 0)) return fmod(a, b);
  return FP_COPYSIGN(rest + FP_SELECT(rest < 0, FP_ABS(b), 0), a);
}

// Exponentials.

// e^(x + small) is 2^k * (1 + p). Gives k and p.
OVERLOADED FP_PAIR exp_parts(FP x, FP small) {
  const FP k = real_rint(x * (FP)M_LOG2E);
  const FP high = FP_FMA(k, -(FP)M_LN2, x), low = FP_FMA(k, -REST_OF_LN2, small), r = high + low;
  return (FP_PAIR)(k,
                   high + FP_FMA(r * r, SERIES_SUM(r, 2, OF_TYPE(8, 13), 1, OVER_FACTORIAL), low));
}

OVERLOADED FP whole_exp2(FP k) {
  return FROM_BITS(TO_BITS(k + (WHOLE_ONLY + UNIT_EXPONENT)) << FP_FRACTION_BITS);
}

// 2^shift * e^(x + small). It scales twice, since the power of two alone may be out of range.
OVERLOADED FP scaled_exp(FP x, FP small, FP shift) {
  // Some processors take long over a product that vanishes.
  const bool vanishes = x < OF_TYPE(-104, -746);
  const FP_PAIR parts =
      exp_parts(FP_SELECT(vanishes, 0, FP_CLAMP(x, -INFINITY, OF_TYPE(90, 711))), small);
  const FP k = parts.x + shift, first = real_rint(k / 2), scale = whole_exp2(first);
  return FP_SELECT(vanishes, 0, FP_FMA(parts.y, scale, scale) * whole_exp2(k - first));
}

OVERLOADED FP real_exp(FP x) {
  return scaled_exp(x, 0, 0);
}

OVERLOADED FP real_expm1(FP x) {
  const FP_PAIR parts = exp_parts(FP_CLAMP(x, -40, OF_TYPE(89, 710)), 0);
  const FP halved = whole_exp2(parts.x - 1);
  return FP_COPYSIGN(
      FP_SELECT(parts.x == 0, parts.y, 2 * FP_FMA(parts.y, halved, halved - (FP)0.5)), x);
}

OVERLOADED FP real_sinh(FP x) {
  const FP size = FP_ABS(x), small = FP_CLAMP(size, 0, 1), square = small * small;
  const FP near =
      FP_FMA(small * square, SERIES_SUM(square, 3, OF_TYPE(9, 17), 2, OVER_FACTORIAL), small);
  const FP rising = scaled_exp(size, 0, -1);
  return FP_COPYSIGN(FP_SELECT(size < 1, near, rising - (FP)0.25 / rising), x);
}

OVERLOADED FP real_cosh(FP x) {
  const FP rising = scaled_exp(FP_ABS(x), 0, -1);
  return rising + (FP)0.25 / rising;
}

OVERLOADED FP real_tanh(FP x) {
  const FP growth = real_expm1(2 * FP_CLAMP(FP_ABS(x), 0, 20));
  return FP_COPYSIGN(growth / (growth + 2), x);
}

// Logarithms.

// That of a positive, finite x as a large and a small part, which together have 5 bits more than
// the type, or 12 if it `is_fine`. With m near 1, log(m) = 2 atanh(s) for s = (m - 1) / (m + 1).
OVERLOADED FP_PAIR log_parts(FP x, bool is_fine) {
  const bool is_tiny = x < OF_TYPE(FLT_MIN, DBL_MIN);
  const FP_BITS lowest = TO_BITS(M_SQRT1_2);
  const FP_BITS bits = TO_BITS(x * FP_SELECT(is_tiny, 0x1p60f, 1)) + (TO_BITS(1) - lowest);
  const FP k = FROM_BITS(bits >> FP_FRACTION_BITS | TO_BITS(WHOLE_ONLY)) -
               FP_SELECT(is_tiny, WHOLE_ONLY + UNIT_EXPONENT + 60, WHOLE_ONLY + UNIT_EXPONENT);
  const FP f = FROM_BITS((bits & (((FP_BITS)1 << FP_FRACTION_BITS) - 1)) + lowest) - 1;
  const FP s = f / (2 + f), square = s * s, cube = s * square;
  // Twice what rounding has taken from s.
  const FP lost = FP_FMA(-s, f, f - 2 * s) * (1 - s);
  FP high = 2 * s, low;
  if (is_fine) {
    const FP two_thirds = 2 / (FP)3, third = two_thirds * cube, sum = high + third;
    const FP rest_of_cube = FP_FMA(s, FP_FMA(s, s, -square), FP_FMA(s, square, -cube));
    low =
        FP_FMA(two_thirds, rest_of_cube, FP_FMA(two_thirds, cube, -third)) + ((high - sum) + third);
    low += FP_FMA(lost, square, lost) +
           cube * FP_FMA(2 * square, SERIES_SUM(square, 5, OF_TYPE(13, 25), 2, OVER_NUMBER),
                         REST_OF_TWO_THIRDS);
    high = sum;
  } else {
    low = FP_FMA(2 * cube, SERIES_SUM(square, 3, OF_TYPE(9, 21), 2, OVER_NUMBER), lost);
  }
  const FP whole = k * (FP)M_LN2, total = whole + high;
  low += FP_FMA(k, REST_OF_LN2, FP_FMA(k, (FP)M_LN2, -whole));
  return (FP_PAIR)(total, ((whole - total) + high) + low);
}

// A logarithm, if x is one that `log_parts` takes, and otherwise what any logarithm of x is.
OVERLOADED FP or_special_log(FP logarithm, FP x) {
  return FP_SELECT(x > 0, FP_SELECT(x < INFINITY, logarithm, x), FP_SELECT(x == 0, -INFINITY, NAN));
}

OVERLOADED FP real_log(FP x) {
  const FP_PAIR parts = log_parts(x, false);
  return or_special_log(parts.x + parts.y, x);
}

OVERLOADED FP scaled_log(FP x, FP factor, FP rest_of_factor) {
  const FP_PAIR parts = log_parts(x, false);
  return or_special_log(FP_FMA(parts.x, factor, parts.y * factor + parts.x * rest_of_factor), x);
}

OVERLOADED FP real_log2(FP x) {
  return scaled_log(x, (FP)M_LOG2E, REST_OF_LOG2E);
}

OVERLOADED FP real_log10(FP x) {
  return scaled_log(x, (FP)M_LOG10E, REST_OF_LOG10E);
}

OVERLOADED FP real_log1p(FP x) {
  const FP sum = 1 + x;
  const FP_PAIR parts = log_parts(sum, false);
  return or_special_log(FP_COPYSIGN(parts.x + (parts.y + (x - (sum - 1)) / sum), x), sum);
}

// log(1 + near), or for a vast size log(2 * size).
OVERLOADED FP log1p_or_twice(FP near, FP size) {
  return real_log1p(FP_SELECT(size > FP_VAST, size - 1, near)) +
         FP_SELECT(size > FP_VAST, (FP)M_LN2, 0);
}

OVERLOADED FP real_asinh(FP x) {
  const FP size = FP_ABS(x);
  return FP_COPYSIGN(log1p_or_twice(size + x * x / (1 + FP_BUILTIN(sqrt)(FP_FMA(x, x, 1))), size),
                     x);
}

OVERLOADED FP real_acosh(FP x) {
  const FP above = x - 1;
  return FP_SELECT(x < 1, NAN,
                   log1p_or_twice(above + FP_BUILTIN(sqrt)(FP_FMA(above, above, 2 * above)), x));
}

OVERLOADED FP real_atanh(FP x) {
  return FP_COPYSIGN(real_log1p(2 * FP_ABS(x) / (1 - FP_ABS(x))) / 2, x);
}

// Powers.

OVERLOADED FP real_pow(FP x, FP y) {
  const FP size = FP_ABS(x);
  const FP_PAIR parts = log_parts(size, true);
  const FP high = parts.x + parts.y, low = (parts.x - high) + parts.y;
  const FP product = y * or_special_log(high, size),
           rest = FP_FMA(y, low, FP_FMA(y, high, -product));
  const bool is_one = (y == 0) | (x == 1) | ((size == 1) & (y == y));
  const FP power =
      FP_SELECT(is_one, 1, scaled_exp(product, FP_SELECT(FP_ABS(product) < 1000, rest, 0), 0));
  const bool is_whole = real_trunc(y) == y, is_odd = is_whole & (real_trunc(y / 2) != y / 2);
  const bool is_complex = !is_whole & (x < 0) & (x > -INFINITY);
  return FP_SELECT(is_complex, NAN, FP_COPYSIGN(power, FP_SELECT(is_odd, x, 1)));
}

// One of Newton's steps mends what the logarithm loses.
OVERLOADED FP real_cbrt(FP x) {
  const FP size = FP_ABS(x), root = real_exp(real_log(size) * (1 / (FP)3));
  const FP better = FP_FMA(size / (root * root) - root, 1 / (FP)3, root);
  return FP_SELECT((size > 0) & (size < INFINITY), FP_COPYSIGN(better, x), x);
}

// Angles.

// The sine and the cosine.
OVERLOADED FP_PAIR sine_and_cosine(FP x) {
  // A double would need over a thousand digits of pi.
  if (OF_TYPE(false, __builtin_expect(FP_ABS(x) >= FAR_ANGLE, 0))) return (FP_PAIR)(sin(x), cos(x));
  FP_BITS turns;
  const FP r = less_quarter_turns(FP_ABS(x), &turns), square = -r * r;
  const FP_BITS sine =
      TO_BITS(FP_FMA(r * square, SERIES_SUM(square, 3, OF_TYPE(11, 17), 2, OVER_FACTORIAL), r));
  const FP_BITS cosine =
      TO_BITS(FP_FMA(square, SERIES_SUM(square, 2, OF_TYPE(10, 16), 2, OVER_FACTORIAL), 1));
  const int to_sign = 8 * sizeof(FP) - 2;
  const FP_BITS sign = TO_BITS(-0.0), swap = (sine ^ cosine) & -(turns & 1);
  return (FP_PAIR)(FROM_BITS(sine ^ swap ^ ((turns << to_sign ^ TO_BITS(x)) & sign)),
                   FROM_BITS(cosine ^ swap ^ ((turns + 1) << to_sign & sign)));
}

OVERLOADED FP real_sin(FP x) {
  return sine_and_cosine(x).x;
}

OVERLOADED FP real_cos(FP x) {
  return sine_and_cosine(x).y;
}

OVERLOADED FP real_tan(FP x) {
  const FP_PAIR point = sine_and_cosine(x);
  return point.x / point.y;
}

// The angle is some eighths of a turn, and one whose tangent is within that of a sixteenth.
OVERLOADED FP real_atan2(FP y, FP x) {
  const FP rise = FP_ABS(y), run = FP_ABS(x);
  const bool is_steep = rise > run, is_back = FP_COPYSIGN(1, x) < 0;
  const FP lesser = FP_SELECT(is_steep, run, rise), greater = FP_SELECT(is_steep, rise, run);
  const FP slope = FP_SELECT(rise == run, FP_SELECT(run == 0, 0, 1), lesser / greater);
  const bool is_wide = slope > (FP)(M_SQRT2 - 1);
  const FP tangent = FP_SELECT(is_wide, (slope - 1) / (slope + 1), slope),
           square = -tangent * tangent;
  FP eighths = FP_SELECT(is_wide, 1, 0);
  FP rest =
      FP_FMA(tangent * square, SERIES_SUM(square, 3, OF_TYPE(17, 39), 2, OVER_NUMBER), tangent);
  eighths = FP_SELECT(is_steep, 2 - eighths, eighths), rest = FP_SELECT(is_steep, -rest, rest);
  eighths = FP_SELECT(is_back, 4 - eighths, eighths), rest = FP_SELECT(is_back, -rest, rest);
  return FP_COPYSIGN(FP_FMA(eighths, (FP)M_PI_4, FP_FMA(eighths, REST_OF_PI_4, rest)), y);
}

OVERLOADED FP real_atan(FP x) {
  return real_atan2(x, (FP)1);
}

OVERLOADED FP real_asin(FP x) {
  return real_atan2(x, FP_BUILTIN(sqrt)(FP_FMA(-x, x, 1)));
}

OVERLOADED FP real_acos(FP x) {
  return real_atan2(FP_BUILTIN(sqrt)(FP_FMA(-x, x, 1)), x);
}
