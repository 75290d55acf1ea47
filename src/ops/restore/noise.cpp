#include "ops/restore/noise.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/promotion.hpp"
#include "data/axes.hpp"
#include "data/step_axes.hpp"
#include "ndcl/ops/filter/convolve.hpp"
#include "ndcl/ops/measure/reduce.hpp"
#include "ndcl/process/names.hpp"
#include "ops/declarations.hpp"
#include "process/passes.hpp"
#include "process/vector.hpp"

namespace ndcl {
namespace {

/// A background that was set to 0 has no noise, and becomes NaN to be left out.
Pipeline real_values(DType dtype) {
  const DType real = real_of(averaging_type(dtype));
  return detail::formula({"", real, is_complex(dtype) ? "x.x" : "x"}) |
         detail::formula({"", real, "x == 0 ? NAN : x"});
}

Correlate differences(std::vector<double> weights, std::size_t axis) {
  return Correlate({.weights = std::move(weights),
                    .axis = static_cast<int>(axis),
                    .border = Border::constant,
                    .cval = NAN});
}

/// Second differences along each axis leave little but the noise, whose deviation follows from
/// their median size (Donoho and Johnstone, 1994).
Pipeline estimating_noise(const ArraySpec& input, const std::vector<std::size_t>& axes,
                          const Axes& pooled) {
  constexpr double median_deviations = 0.6744897501960817;
  const DType real = real_of(averaging_type(input.dtype));
  const double unit = 1 / std::sqrt(6);
  Pipeline steps = real_values(input.dtype);
  for (const std::size_t axis : axes) {
    if (input.shape[axis] > 2) steps.append(differences({unit, -2 * unit, unit}, axis));
  }
  return steps | detail::formula({"", real, "fabs(x)"}) |
         Reduce({Reduction::median, pooled, NanPolicy::omit}) |
         detail::formula(
             {"", real, "x - x == 0 ? x * factor : 0", {{"factor", real, 1 / median_deviations}}});
}

Shape shape_of_estimates(const ArrayInfo& input, const std::vector<std::size_t>& axes) {
  const Shape shape = without_lengths(input.spec.shape, pooled_axes(input, axes));
  return shape.count() == 1 || input.spec.shape.count() == 0 ? Shape{1} : shape;
}

}  // namespace

void declare_noise(Parameters& parameters, std::optional<double>& noise) {
  parameters.add("noise", noise,
                 "The standard deviation of the noise, in each part of a complex value; by default "
                 "it is estimated.",
                 {.min = 0});
}

std::map<std::string, ArrayInfo> noise_result(const ArrayInfo& input, const Axes& listed) {
  ArrayInfo noise{{shape_of_estimates(input, space_axes(listed, input)),
                   real_of(averaging_type(input.spec.dtype))}};
  if (noise.spec.shape.count() > 1)
    noise.geometry = {.axes = input.geometry.axes, .channels = input.geometry.channels};
  return {{"noise", noise}};
}

Pipeline measuring_detail(const ArrayInfo& input, const std::vector<std::size_t>& axes) {
  const DType dtype = averaging_type(input.spec.dtype);
  const DType real = real_of(dtype);
  Pipeline steps = Keep({"scaled"}) | Use({NDArray({1}, real)}) | Keep({"detail0"});
  for (std::size_t i = 0; i < axes.size(); ++i) {
    // Two values of noise alone differ by 2 / sqrt(pi) on average.
    const Pointwise excess{"",
                           real,
                           "earlier + (x * unit > 1 ? x * unit - 1 : 0) / count",
                           {{"unit", real, std::sqrt(std::numbers::pi) / 2},
                            {"count", real, static_cast<double>(axes.size())}}};
    steps.append(
        Use({Operand::named("scaled")}) | real_values(dtype) | differences({1, 0, -1}, axes[i]) |
        detail::formula({"", real, "x - x == 0 ? fabs(x) : NAN"}) |
        Reduce({Reduction::mean, as_axes(pooled_axes(input, axes)), NanPolicy::omit}) |
        detail::formula(excess, {{"earlier", Operand::named("detail" + std::to_string(i))}}) |
        Keep({"detail" + std::to_string(i + 1)}));
  }
  return steps;
}

Pipeline in_units_of_noise(const ArrayInfo& input, const std::vector<std::size_t>& axes,
                           std::optional<double> noise, Pipeline filter) {
  const DType dtype = averaging_type(input.spec.dtype);
  const Shape estimates = shape_of_estimates(input, axes);
  NDArray given = table_of(std::vector(estimates.count(), noise.value_or(0)), dtype);
  given.reshape(estimates);
  const Pipeline level =
      noise || input.spec.shape.count() == 0
          ? Use({std::move(given)})
          : estimating_noise(input.spec, axes, as_axes(pooled_axes(input, axes)));
  return level | Keep({"noise"}) | Use({Operand::named("in")}) |
         detail::formula({"", dtype, "x * (noise > 0 ? 1 / noise : 0)", {}, {}, dtype},
                         detail::kept({"noise"})) |
         std::move(filter) |
         detail::formula({"", dtype, "noise > 0 ? x * noise : in"}, detail::kept({"noise", "in"}));
}

}  // namespace ndcl
