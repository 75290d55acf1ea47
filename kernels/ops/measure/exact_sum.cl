// Sums without rounding, as digits of 32 bits in words of 64, which leave room for the carries.
// Macros: VALUE, the type that is summed, with its VALUE_BITS and whether it IS_FLOATING; SUM_BITS,
// those of the widest floating type; and ADD(word, value).
#pragma once

// Digit d counts units of 2^(32 d).
typedef struct {
  long first, end;
} digits_t;

// By how many digits sums have gone beyond those.
typedef struct {
  int below, above;
} missed_t;

typedef struct {
  global ulong* words;
  digits_t digits;
  global missed_t* missed;
} digit_words_t;

#if IS_FLOATING

// Keys are in the order of the values, with NaN beyond either end.
#if VALUE_BITS == 64
typedef long value_key_t;
#define KEY_BITS as_long
#else
typedef int value_key_t;
#define KEY_BITS as_int
#endif
INLINE value_key_t key_of(VALUE value) {
  const value_key_t bits = KEY_BITS(value);
  return bits < 0 ? bits ^ (value_key_t)(ULONG_MAX >> (65 - VALUE_BITS)) : bits;
}

#if SUM_BITS == 64
typedef double term_t;
#define TERM_BITS(term) as_ulong(term)
#define FRACTION_BITS 52
#define BIAS 1023
#define HUGE_TERM 0x1p1000
#else
typedef float term_t;
#define TERM_BITS(term) (ulong) as_uint(term)
#define FRACTION_BITS 23
#define BIAS 127
#define HUGE_TERM 0x1p104f
#endif

// The second has what rounding takes from the first.
typedef struct {
  term_t high, low;
} sum_t;

INLINE void add_digit(digit_words_t to, int digit, long value) {
  if (value == 0) return;
  if (digit < to.digits.first) {
    atomic_max(&to.missed->below, (int)to.digits.first - digit);
  } else if (digit >= to.digits.end) {
    atomic_max(&to.missed->above, digit + 1 - (int)to.digits.end);
  } else {
    ADD(to.words + digit - to.digits.first, value);
  }
}

INLINE void add_term(digit_words_t to, term_t term) {
  const ulong bits = TERM_BITS(term), one = 1UL << FRACTION_BITS;
  const int exponent = bits >> FRACTION_BITS & (2 * BIAS + 1);
  const int unit = (exponent > 0 ? exponent : 1) - BIAS - FRACTION_BITS, shift = unit & 31,
            digit = unit >> 5;
  const ulong whole = (bits & (one - 1)) | (exponent > 0 ? one : 0);
  // A CPU would sooner add a zero than guess whether it is one.
  const bool is_plain = IS_CPU && digit >= to.digits.first && digit + 3 <= to.digits.end;
  UNROLL for (int i = 0; i < 3; ++i) {
    const long size = (uint)(i == 0 ? whole << shift : whole >> 32 * (i - 1) >> (32 - shift));
    const long value = term < 0 ? -size : size;
    if (is_plain) {
      ADD(to.words + digit + i - to.digits.first, value);
    } else {
      add_digit(to, digit + i, value);
    }
  }
}

// Gives the rounding error (Knuth's two-sum).
INLINE term_t add_rounded(term_t* sum, term_t term) {
  const term_t old = *sum, taken = (*sum += term) - old;
  return (old - (*sum - taken)) + (term - taken);
}

// NaN and Inf are left out, as the extremes tell of them.
INLINE void add_value(sum_t* sum, term_t value, digit_words_t to) {
  const term_t rest = value < HUGE_TERM && value > -HUGE_TERM
                          ? add_rounded(&sum->low, add_rounded(&sum->high, value))
                          : value;
  if (rest != 0 && isfinite(rest)) add_term(to, rest);
}

INLINE void add_sum(digit_words_t to, sum_t sum) {
  if (sum.high != 0) add_term(to, sum.high);
  if (sum.low != 0) add_term(to, sum.low);
}

#else

typedef VALUE value_key_t;
#define key_of(value) (value)

// The digits 0 and 1.
typedef struct {
  long low, high;
} sum_t;

INLINE void add_value(sum_t* sum, VALUE value, digit_words_t to) {
  sum->low += VALUE_BITS == 64 ? (long)value & UINT_MAX : (long)value;
  sum->high += VALUE_BITS == 64 ? value >> VALUE_BITS / 2 : 0;
}

INLINE void add_sum(digit_words_t to, sum_t sum) {
  ADD(to.words, sum.low);
  if (VALUE_BITS == 64) ADD(to.words + 1, sum.high);
}

#endif

// As a ulong in the same order.
#define WIDE_KEY(key) ((ulong)(key) ^ ((value_key_t)-1 < 0 ? 1UL << 63 : 0))
