#pragma once

#include <array>
#include <optional>
#include <string>

#include "ndcl/process/pointwise_step.hpp"

#pragma GCC visibility push(default)
namespace ndcl {

enum class UnaryKind { negate, abs, real, imag, phase, conj };

template <UnaryKind Kind>
struct UnaryOptions {
  static constexpr auto step =
      std::array{"negate", "abs", "real", "imag", "phase", "conj"}[static_cast<int>(Kind)];
  static constexpr auto summary = std::array{"-x.",
                                             "The magnitude.",
                                             "The real part.",
                                             "The imaginary part.",
                                             "The angle in the complex plane, from -pi to pi.",
                                             "The complex conjugate."}[static_cast<int>(Kind)];

  void declare(Parameters& /*none*/) {}
};

/// Real, Imag and Conj keep a type that is not complex; the others give a floating one.
template <UnaryKind Kind>
class Unary final : public PointwiseStep<UnaryOptions<Kind>, Unary<Kind>> {
 public:
  using PointwiseStep<UnaryOptions<Kind>, Unary<Kind>>::PointwiseStep;

 private:
  [[nodiscard]] Pointwise function(const ArraySpec& input) const override;
};

using Negate = Unary<UnaryKind::negate>;
using Abs = Unary<UnaryKind::abs>;
using Real = Unary<UnaryKind::real>;
using Imag = Unary<UnaryKind::imag>;
using Phase = Unary<UnaryKind::phase>;
using Conj = Unary<UnaryKind::conj>;

struct PowOptions {
  static constexpr auto step = "pow";
  static constexpr auto summary = "x to a power.";

  std::optional<double> exponent{};

  void declare(Parameters& parameters);
};

/// Real values stay real, so a root of a negative one is NaN.
class Pow final : public PointwiseStep<PowOptions, Pow> {
 public:
  using PointwiseStep::PointwiseStep;

 private:
  [[nodiscard]] Pointwise function(const ArraySpec& input) const override;
};

struct LogOptions {
  static constexpr auto step = "log";
  static constexpr auto summary = "The logarithm.";

  std::optional<double> base{};

  void declare(Parameters& parameters);
};

/// Real values stay real, so that of a negative one is NaN.
class Log final : public PointwiseStep<LogOptions, Log> {
 public:
  using PointwiseStep::PointwiseStep;

 private:
  [[nodiscard]] Pointwise function(const ArraySpec& input) const override;
};

}  // namespace ndcl
#pragma GCC visibility pop
