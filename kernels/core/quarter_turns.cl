// Takes whole quarter turns off an angle, without a branch. For Clang on a CPU.
#pragma once
#include <ndcl/core/prelude.cl>

#define OVERLOADED INLINE __attribute__((overloadable))

// Both give the rest of an angle that is not negative, which is below 1 in size. The last two bits
// of `turns` count the quarter turns.
OVERLOADED float less_quarter_turns(float angle, uint* turns) {
  // 2 / pi in two parts, without the leading digits that give an angle so large only whole turns.
  const double x = angle;
  double high = 0x1.45f306dc9c883p-1, low = -0x1.6b01ec5417056p-55;
  high = x < 0x1p51 ? high : 0x1.727220a94fe14p-27, low = x < 0x1p51 ? low : -0x1.505c1596447e5p-81;
  high = x < 0x1p77 ? high : 0x1.4a7f09d5f47d5p-54,
  low = x < 0x1p77 ? low : -0x1.6447e493ad4cep-109;
  high = x < 0x1p103 ? high : 0x1.abe8fa9a6ee07p-79;
  low = x < 0x1p103 ? low : -0x1.275a99b0ef1bfp-134;
  // Adding this leaves no room for a fraction.
  const double shifted = __builtin_fma(x, high, 0x1.8p52);
  *turns = as_ulong(shifted);
  return __builtin_fma(x, low, __builtin_fma(x, high, 0x1.8p52 - shifted)) * M_PI_2;
}

// For an angle below FAR_ANGLE, by three parts of pi / 2.
#define FAR_ANGLE 0x1p30
OVERLOADED double less_quarter_turns(double angle, ulong* turns) {
  const double shifted = __builtin_fma(angle, M_2_PI, 0x1.8p52), back = 0x1.8p52 - shifted;
  *turns = as_ulong(shifted);
  const double rough =
      __builtin_fma(back, 0x1.1a62633145c07p-54, __builtin_fma(back, M_PI_2, angle));
  return __builtin_fma(back, -0x1.f1976b7ed8fbcp-110, rough);
}
