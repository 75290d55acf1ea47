#pragma once

#include <map>
#include <string>

#include "ndcl/engines/window.hpp"
#include "ndcl/process/plan_builder.hpp"
#include "ndcl/process/step.hpp"

#pragma GCC visibility push(default)
namespace ndcl {

/// A filter that is given as the function of one window. ndcl adds the borders, the types, the
/// tiling and the fusion.
struct WindowFunction {
  std::string description;
  Windows windows;
  /// OpenCL C: an expression, or statements that end in a `return`. It has
  ///
  ///     x           the element at the centre
  ///     at(i, j)    the one that far from it, with any number of arguments; NaN beyond the window
  ///     tap(n)      the nth of the window's `taps` elements, with axis 0 varying fastest
  ///     real        their type, which is that of a mean
  ///
  /// Beyond a border that shrinks they are NaN. Complex values take an expression only, which
  /// follows the rules of `Expr`.
  std::string code;
  /// Those that the arguments of `at` run along; by default 0, 1, 2 and so on.
  Axes axes{};
  /// Variables of the code. Changing their values compiles nothing.
  std::map<std::string, double> numbers{};
  double cval = 0;
};

/// The result has the input's shape and the type of a mean. Throws UsageError if the function
/// cannot take the input.
ArraySpec filtered_spec(const ArraySpec& input, const WindowFunction& function);

/// Throws as that does, and BuildError follows when the plan is made if the code does not compile.
void add_stencil(PlanBuilder& builder, const WindowFunction& function);

/// The base of a step that is one such function. It runs in slabs too.
template <class OptionsType, class Self = void>
// NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): steps inherit its constructors.
class WindowStep : public Step<OptionsType, Self> {
 public:
  using Step<OptionsType, Self>::Step;

  [[nodiscard]] ArraySpec output(const ArraySpec& input) const final {
    return filtered_spec(input, function(input));
  }

  [[nodiscard]] Reach reach(const ArraySpec& input, std::size_t axis) const final {
    const Windows windows = function(input).windows;
    return axis < windows.size() ? reach_of(windows[axis]) : Reach{};
  }

 private:
  [[nodiscard]] virtual WindowFunction function(const ArraySpec& input) const = 0;

  void build(PlanBuilder& builder) const final { add_stencil(builder, function(builder.spec())); }
};

}  // namespace ndcl
#pragma GCC visibility pop
