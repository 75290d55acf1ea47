#pragma once

#include <array>

#include "ndcl/process/operand.hpp"
#include "ndcl/process/pointwise_step.hpp"

#pragma GCC visibility push(default)
namespace ndcl {

enum class ArithmeticKind { add, subtract, multiply, divide };

template <ArithmeticKind Kind>
struct ArithmeticOptions {
  static constexpr auto step =
      std::array{"add", "subtract", "multiply", "divide"}[static_cast<int>(Kind)];
  static constexpr auto summary =
      std::array{"x + value.", "x - value.", "x * value.", "x / value."}[static_cast<int>(Kind)];

  Operand value{};

  void declare(Parameters& parameters);
};

/// The result has the type of a mean. A second array makes it complex or double if its own mean is.
template <ArithmeticKind Kind>
class Arithmetic final : public PointwiseStep<ArithmeticOptions<Kind>, Arithmetic<Kind>> {
 public:
  using PointwiseStep<ArithmeticOptions<Kind>, Arithmetic<Kind>>::PointwiseStep;

 private:
  [[nodiscard]] Pointwise function(const ArraySpec& input) const override;
};

using Add = Arithmetic<ArithmeticKind::add>;
using Subtract = Arithmetic<ArithmeticKind::subtract>;
using Multiply = Arithmetic<ArithmeticKind::multiply>;
using Divide = Arithmetic<ArithmeticKind::divide>;

}  // namespace ndcl
#pragma GCC visibility pop
