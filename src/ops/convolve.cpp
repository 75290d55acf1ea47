#include "ndcl/ops/convolve.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <complex>

#include "ndcl/core/error.hpp"
#include "ops/conversion.hpp"
#include "ops/declarations.hpp"
#include "ops/separable.hpp"
#include "ops/stencil.hpp"
#include "process/hooked_kernel.hpp"

namespace ndcl {
namespace {

template <WeightingKind Kind>
Windows windows_for(const WeightingOptions<Kind>& options, const Shape& data) {
  constexpr auto step = WeightingOptions<Kind>::step;
  const auto& array = options.weights.array();
  Shape shape = array ? array->shape() : Shape{options.weights.numbers().size()};
  if (shape.count() == 0) throw UsageError(fmt::format("{}: the weights are empty", step));
  if (options.axis) {
    if (shape.count() > 1 && std::ranges::count(shape, shape.count()) == 0) {
      throw UsageError(fmt::format("{}: axis is for a list of weights, and these are {}", step,
                                   to_string(shape)));
    }
    shape = Shape().with(*options.axis, shape.count());
  } else if (!array && shape.count() > 1 && data.significant_rank() > 1) {
    throw UsageError(
        fmt::format("{}: a list of weights needs axis=N to say along which axis it runs", step));
  } else if (shape.significant_rank() > std::max<std::size_t>(1, data.significant_rank()) &&
             data.count() > 1 && shape.count() == shape[shape.significant_rank() - 1]) {
    throw UsageError(
        fmt::format("{}: the weights ({}) run along an axis that the data ({}) lacks; give axis=N",
                    step, to_string(shape), to_string(data)));
  }

  Windows windows = box_windows(data, 1, options.border);
  for (std::size_t axis = 0; axis < Shape::max_rank; ++axis) {
    if (shape[axis] > max_window)
      throw UsageError(fmt::format("{}: an axis has at most {} weights", step, max_window));
    windows[axis].before = shape[axis] / 2;
    windows[axis].after = (shape[axis] - 1) / 2;
    if (Kind == WeightingKind::convolve) std::swap(windows[axis].before, windows[axis].after);
  }
  window_shape(step, windows);
  return windows;
}

bool is_complex(const Operand& weights) {
  return weights.array() && is_complex(weights.array()->dtype());
}

/// In the order of the window's places, with two numbers for a complex weight.
std::vector<double> weights_of(const Operand& operand, bool mirrors) {
  std::vector<std::complex<double>> values(operand.numbers().begin(), operand.numbers().end());
  if (const auto& array = operand.array()) {
    dispatch(array->dtype(), [&]<class T>(T /*unused*/) {
      for (const T value : array->read<T>()) values.emplace_back(value);
    });
  }
  if (mirrors) std::ranges::reverse(values);
  std::vector<double> weights;
  for (const std::complex<double> value : values) {
    weights.push_back(value.real());
    if (is_complex(operand)) weights.push_back(mirrors ? value.imag() : -value.imag());
  }
  return weights;
}

}  // namespace

template <WeightingKind Kind>
void WeightingOptions<Kind>::declare(Parameters& parameters) {
  parameters.add("weights", weights, "The window, whose centre on an axis of length n is at n/2.")
      .required = true;
  parameters.add("axis", axis, "The axis along which a list of weights runs.",
                 {0, Shape::max_rank - 1});
  declare_border(parameters, border, cval);
}

template <WeightingKind Kind>
ArraySpec Weighting<Kind>::output(const ArraySpec& input) const {
  windows_for(this->options(), input.shape);
  return {input.shape, is_complex(this->options().weights) ? complex_type(input.dtype)
                                                           : averaging_type(input.dtype)};
}

template <WeightingKind Kind>
Reach Weighting<Kind>::reach(const ArraySpec& input, std::size_t axis) const {
  return reach_of(windows_for(this->options(), input.shape).at(axis));
}

template <WeightingKind Kind>
void Weighting<Kind>::build(PlanBuilder& builder) const {
  constexpr auto step = WeightingOptions<Kind>::step;
  const WeightingOptions<Kind>& options = this->options();
  const auto [shape, dtype] = output(builder.spec());
  convert(builder, dtype);
  Windows windows = windows_for(options, shape);
  std::vector<double> weights = weights_of(options.weights, Kind == WeightingKind::convolve);

  const auto line = std::ranges::max_element(windows, {}, &AxisWindow::size);
  if (line->size() == weights.size() && !is_complex(options.weights)) {
    line->weights = std::move(weights);
    const double cval = line->border == Border::constant ? options.cval : 0;
    return add_separable(builder, {step, Combining::weighted_sum, std::move(windows), cval});
  }
  add_stencil(builder, {.name = step,
                        .kernel = "ops/correlate.cl",
                        .windows = std::move(windows),
                        .output = dtype,
                        .cval = options.cval,
                        .weights = std::move(weights),
                        .defines = {{"COMPLEX_WEIGHTS", detail::flag(is_complex(options.weights))}},
                        .missing = "0"});
}

template struct WeightingOptions<WeightingKind::convolve>;
template class Weighting<WeightingKind::convolve>;
template struct WeightingOptions<WeightingKind::correlate>;
template class Weighting<WeightingKind::correlate>;

}  // namespace ndcl
