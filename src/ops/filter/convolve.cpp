#include "ndcl/ops/filter/convolve.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <complex>
#include <numeric>

#include "data/axes.hpp"
#include "engines/separable.hpp"
#include "engines/stencil.hpp"
#include "ndcl/array/compile.hpp"
#include "ndcl/array/elementwise.hpp"
#include "ndcl/array/shaping.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/process/pipeline.hpp"
#include "ops/declarations.hpp"
#include "ops/filter/convolve_fft.hpp"
#include "process/conversion.hpp"
#include "process/hooked_kernel.hpp"
#include "process/lazy/layout.hpp"
#include "process/machine.hpp"
#include "process/vector.hpp"

namespace ndcl {
namespace {

const Builtin<Convolve, Correlate> weighting_steps(Subject::filter);

Shape own_shape(const Operand& weights) {
  return weights.array() ? weights.array()->shape() : Shape{weights.numbers().size()};
}

/// The weights' shape on the data's axes.
template <WeightingKind Kind>
Shape placed_shape(const WeightingOptions<Kind>& options, const Shape& data) {
  constexpr auto step = WeightingOptions<Kind>::step;
  const Shape shape = own_shape(options.weights);
  if (shape.count() == 0) throw UsageError(fmt::format("{}: the weights are empty", step));
  if (options.axis && !options.axes.empty())
    throw UsageError(fmt::format("{}: give axis or axes, not both", step));
  const std::vector<std::size_t> axes =
      listed_axes(options.axis ? Axes(*options.axis) : options.axes);
  if (axes.size() == 1 && (shape.count() == 1 || std::ranges::count(shape, shape.count()) > 0))
    return Shape().with(axes.front(), shape.count());
  if (!axes.empty()) {
    if (shape.significant_rank() > axes.size() || !options.weights.array()) {
      throw UsageError(fmt::format("{}: {} the weights are {}", step,
                                   options.axis
                                       ? "axis is for a list of weights, and"
                                       : "axes lists one for each axis of the weights, and",
                                   to_string(shape)));
    }
    Shape placed;
    for (std::size_t i = 0; i < axes.size(); ++i) placed = placed.with(axes[i], shape[i]);
    return placed;
  }
  if (!options.weights.array() && shape.count() > 1 && data.significant_rank() > 1) {
    throw UsageError(
        fmt::format("{}: a list of weights needs axis=N to say along which axis it runs", step));
  }
  if (shape.significant_rank() > std::max<std::size_t>(1, data.significant_rank()) &&
      data.count() > 1 && shape.count() == shape[shape.significant_rank() - 1]) {
    throw UsageError(
        fmt::format("{}: the weights ({}) run along an axis that the data ({}) lacks; give axis=N",
                    step, to_string(shape), to_string(data)));
  }
  return shape;
}

/// How far apart neighbouring weights are along each of the data's axes.
std::vector<std::size_t> strides_for(const Shape& own, const Shape& placed, const Axes& axes) {
  std::vector<std::size_t> strides(Shape::max_rank);
  for (std::size_t axis = 0; axis < strides.size(); ++axis) strides[axis] = placed.stride(axis);
  for (std::size_t i = 0; i < axes.size() && axes.size() > 1; ++i) strides[axes[i]] = own.stride(i);
  return strides;
}

template <WeightingKind Kind>
Windows windows_for(const WeightingOptions<Kind>& options, const Shape& data) {
  constexpr auto step = WeightingOptions<Kind>::step;
  const Shape shape = placed_shape(options, data);
  Windows windows = box_windows(data, 1, options.border, options.axes);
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

/// In the precision of the result.
Array weights_as(const Operand& operand, DType result) {
  const DType dtype = is_complex(operand) ? result : real_of(result);
  return converted(
      narrowed(operand.array() ? operand : table_of(operand.numbers(), dtype), dtype).as_array(),
      dtype);
}

Array in_window_order(const Array& weights, bool mirrors) {
  return mirrors ? flip(weights) : conj(weights);
}

template <WeightingKind Kind>
FftWeighting by_transforms(const WeightingOptions<Kind>& options, const Shape& data) {
  const auto placed = [shape = placed_shape(options, data),
                       axes = listed_axes(options.axes)](const Array& weights) {
    Array own = in_window_order(weights, Kind == WeightingKind::convolve);
    if (axes.size() > 1) {
      // Their axes then come in the order of the data's.
      AxisOrder order(axes.size());
      std::iota(order.begin(), order.end(), 0);
      std::ranges::sort(order, {}, [&](std::size_t axis) { return axes[axis]; });
      own = detail::reordered(own, order);
    }
    return reshape(own, std::vector<std::int64_t>(shape.begin(), shape.end()));
  };
  return {WeightingOptions<Kind>::step, windows_for(options, data), options.cval, placed};
}

}  // namespace

std::span<const std::string_view> names_of(WeightingMethod /*unused*/) {
  static constexpr std::array<std::string_view, 3> names{"auto", "direct", "fft"};
  return names;
}

template <WeightingKind Kind>
void WeightingOptions<Kind>::declare(Parameters& parameters) {
  Parameter& window = parameters.add("weights", weights,
                                     "The window, whose centre on an axis of length n is at n/2.");
  window.required = true;
  window.pairing = detail::Pairing::window;
  parameters.add("axis", axis, "The axis along which a list of weights runs.").is_all_about_axes =
      true;
  declare_border(parameters, border, cval);
  declare_axes(parameters, axes, DefaultAxes::all).help =
      "The axis of the data along which each axis of the weights runs; by default that of its "
      "name.";
  parameters.add("method", method,
                 "fft is faster for large windows, but lets a NaN or a huge value spread. auto "
                 "takes it where the values make that safe.");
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
  constexpr bool mirrors = Kind == WeightingKind::convolve;
  convert(builder, dtype);
  const Windows windows = windows_for(options, shape);
  const auto weights = [&](const Array& x) { return weights_as(options.weights, x.dtype()); };
  if (options.method != WeightingMethod::direct && own_shape(options.weights).count() > 1 &&
      shape.count() > 0) {
    const FftWeighting transforms = by_transforms(options, shape);
    if (options.method == WeightingMethod::fft)
      return builder.add(compile([&](const Array& x) { return transforms(x, weights(x)); }));
    if (transforms.pays(builder)) {
      WeightingOptions<Kind> direct = options;
      direct.method = WeightingMethod::direct;
      direct.weights = Operand::named("weights");
      return transforms.add_where_safe(builder, compile(weights), Weighting(direct));
    }
  }
  const bool is_flat = std::ranges::count_if(windows, &AxisWindow::filters) <= 2;
  const std::size_t rows = is_cpu(builder.app())
                               ? std::max<std::size_t>(4, register_bytes(builder.app()) / 8)
                           : is_flat ? 16
                                     : 8;
  StencilKernel stencil{.name = step,
                        .kernel = "ops/filter/correlate.cl",
                        .windows = windows,
                        .output = dtype,
                        .cval = options.cval,
                        .defines = {{"COMPLEX_WEIGHTS", detail::flag(is_complex(options.weights))}},
                        .missing = "0",
                        .rows = tuned(builder.app(), "correlate.rows", rows),
                        .weight_strides = strides_for(own_shape(options.weights),
                                                      placed_shape(options, shape), options.axes),
                        .is_unrolled = true};
  if (options.weights.is_given_at_run()) {
    stencil.weight_array = builder.branch(
        compile([&](const Array& x) { return in_window_order(weights(x), mirrors); }));
    return add_stencil(builder, std::move(stencil));
  }
  stencil.weights = weights_of(options.weights, mirrors);

  const auto line = std::ranges::max_element(stencil.windows, {}, &AxisWindow::size);
  if (line->size() != stencil.weights.size() || is_complex(options.weights))
    return add_stencil(builder, std::move(stencil));
  line->weights = std::move(stencil.weights);
  const double cval = line->border == Border::constant ? options.cval : 0;
  add_separable(builder, {step, WindowRule::weighted_sum, std::move(stencil.windows), cval});
}

template struct WeightingOptions<WeightingKind::convolve>;
template class Weighting<WeightingKind::convolve>;
template struct WeightingOptions<WeightingKind::correlate>;
template class Weighting<WeightingKind::correlate>;

}  // namespace ndcl
