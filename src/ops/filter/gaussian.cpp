#include "ndcl/ops/filter/gaussian.hpp"

#include <cmath>
#include <utility>

#include "engines/separable.hpp"
#include "ndcl/core/error.hpp"
#include "ops/declarations.hpp"
#include "process/conversion.hpp"

namespace ndcl {
namespace {

const Builtin<Gaussian> gaussian_step(Subject::filter);

/// The probabilists' Hermite polynomial: a Gaussian times it is that derivative, but for the sign.
double hermite(int order, double x) {
  double previous = 0;
  double value = 1;
  for (int n = 0; n < order; ++n) value = x * value - n * std::exchange(previous, value);
  return value;
}

Separable filter_for(const GaussianOptions& options, const Shape& shape) {
  const PerAxis<double> sigma = sigma_from(options.sigma, options.fwhm);
  Separable filter{GaussianOptions::step, WindowRule::weighted_mean,
                   gaussian_windows(shape, sigma, options.truncate, options.border, options.axes),
                   options.cval, options.nan};
  const std::vector<double> sigmas = sigma.resolve(shape, 0, "sigma", options.axes);
  const std::vector<int> orders = options.order.resolve(shape, 0, "order", options.axes);
  for (std::size_t axis = 0; axis < Shape::max_rank; ++axis) {
    if (orders[axis] == 0 || sigmas[axis] == 0) continue;
    filter.rule = WindowRule::weighted_sum;
    AxisWindow& window = filter.windows[axis];
    for (std::size_t i = 0; i < window.size(); ++i) {
      const double distance =
          (static_cast<double>(i) - static_cast<double>(window.before)) / sigmas[axis];
      window.weights[i] *= hermite(orders[axis], distance) / std::pow(sigmas[axis], orders[axis]);
    }
  }
  if (filter.rule == WindowRule::weighted_sum &&
      (options.nan == NanPolicy::omit || shrinks(filter.windows))) {
    throw UsageError(
        "gaussian: a derivative needs every value of its window; use neither border=shrink nor "
        "nan=omit with order");
  }
  return filter;
}

}  // namespace

void GaussianOptions::declare(Parameters& parameters) {
  declare_gaussian(parameters, sigma, fwhm, truncate);
  parameters.add("order", order, "How often to differentiate.", {0, 8}).neutral = 0;
  declare_border(parameters, border, cval);
  declare_nan(parameters, nan);
  declare_axes(parameters, axes);
}

ArraySpec Gaussian::output(const ArraySpec& input) const {
  filter_for(options(), input.shape);
  return {input.shape, averaging_type(input.dtype)};
}

Reach Gaussian::reach(const ArraySpec& input, std::size_t axis) const {
  const AxisWindow window = filter_for(options(), input.shape).windows.at(axis);
  // A derivative scales even a window of one place, but only while the axis is longer than 1.
  const bool scales = !window.filters() && window.weights.front() != 1;
  return scales ? Reach{1, 1} : reach_of(window);
}

void Gaussian::build(PlanBuilder& builder) const {
  add_separable(builder, filter_for(options(), builder.spec().shape));
}

}  // namespace ndcl
