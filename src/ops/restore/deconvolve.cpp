#include "ndcl/ops/restore/deconvolve.hpp"

#include <fmt/format.h>

#include "data/axes.hpp"
#include "ndcl/array/compile.hpp"
#include "ndcl/array/reductions.hpp"
#include "ndcl/array/shaping.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/data/statistics.hpp"
#include "ndcl/ops/layout/moves.hpp"
#include "ndcl/ops/measure/reduce.hpp"
#include "ops/composing.hpp"
#include "ops/declarations.hpp"
#include "ops/filter/spectral_filter.hpp"
#include "process/conversion.hpp"
#include "process/iteration.hpp"
#include "process/lazy/formula_op.hpp"
#include "process/machine.hpp"
#include "process/step_builder.hpp"

namespace ndcl {
namespace {

const Builtin<Deconvolve> deconvolve_step(Subject::restore);

/// For each of the array's axes, the PSF's that lies along it.
Axes psf_order(const DeconvolveOptions& options) {
  const std::vector<std::size_t> listed = listed_axes(options.axes);
  if (!listed.empty() && options.psf.array()->shape().significant_rank() > listed.size()) {
    throw UsageError(fmt::format("deconvolve: axes lists one for each axis of the PSF, which is {}",
                                 to_string(options.psf.array()->shape())));
  }
  Axes order(Shape::max_rank);
  for (int axis = 0, other = as_int(listed.size()); int& own : order) {
    const auto found = std::ranges::find(listed, static_cast<std::size_t>(axis++));
    own = found != listed.end() ? static_cast<int>(found - listed.begin()) : other++;
  }
  return order;
}

Windows psf_windows(const DeconvolveOptions& options, const Shape& shape) {
  if (!options.psf.array()) throw UsageError("deconvolve: the PSF must be an array");
  const Shape& psf = options.psf.array()->shape();
  Windows windows = box_windows(shape, 1, options.border, options.axes);
  for (std::size_t axis = 0; const int own : psf_order(options)) {
    if ((psf[own] > 1 && shape[axis] == 1) || psf.count() == 0) {
      throw UsageError(
          fmt::format("deconvolve: the PSF is {}, which is empty or lies along axis {}, where the "
                      "{} array has one element; slice it, or give axes=",
                      to_string(psf), axis, to_string(shape)));
    }
    if (windows[axis].border == Border::shrink)
      throw UsageError("deconvolve takes any border but shrink");
    // They hold the PSF both ways round.
    windows[axis].before = windows[axis].after = psf[own] / 2;
    ++axis;
  }
  return windows;
}

Array counts_in(Array data) {
  const DType dtype = data.dtype();
  return detail::apply_formula("counts", dtype, "x > 0 && x < INFINITY ? x : 0",
                               {{"x", std::move(data)}});
}

/// Where the blurred estimate is lost in the rounding of the transforms, the ratio is bounded.
Array ratio_of(Array counts, Array blurred) {
  const DType dtype = counts.dtype();
  const char* const ratio = dtype == DType::float32 ? "QUICK_DIVIDE(a, b)" : "a / b";
  return detail::apply_formula("ratio", dtype,
                               fmt::format("b > 0 ? ({0} < 1e6f ? {0} : 1e6f) : 0", ratio),
                               {{"a", std::move(counts)}, {"b", std::move(blurred)}});
}

/// Richardson and Lucy's method. Its state is the estimate, and the begun blurring of the point
/// from which the next step starts. With acceleration that lies ahead of the estimate, and the
/// state also has the point itself and the number of steps.
struct RichardsonLucy {
  using State = std::vector<Array>;

  /// From the data and the PSF, the spectra of the blurring and of its adjoint, and the state.
  [[nodiscard]] std::vector<Array> start(const Array& data, const Array& psf) const {
    const Array weights = maximum(psf, 0) / sum(maximum(psf, 0));
    std::vector<std::size_t> centre;
    std::vector<std::size_t> flipped_centre;
    for (std::size_t axis = 0; axis < Shape::max_rank; ++axis) {
      centre.push_back(psf.shape()[axis] / 2);
      flipped_centre.push_back((psf.shape()[axis] - 1) / 2);
    }
    const Array estimate = counts_in(data);
    std::vector all{filter.spectrum_of(flip(weights), flipped_centre),
                    filter.spectrum_of(weights, centre), estimate, filter.begin(estimate)};
    if (is_accelerated) all.insert(all.end(), {estimate, filled({}, 0, data.dtype())});
    return all;
  }

  [[nodiscard]] State step(const Array& data, const Array& blurring, const Array& adjoint,
                           std::span<const Array> state) const {
    const Array ratio = ratio_of(counts_in(data), filter.finish(state[1], blurring));
    const Array product = state[is_accelerated ? 2 : 0] * filter(ratio, adjoint);
    // What has faded would be slow to compute with.
    const Array next = where(product > 1e-30, product, 0);
    if (!is_accelerated) return {next, filter.begin(next)};
    // What reached 0 could never grow again, so the momentum stops short of that.
    const Array& done = state[3];
    const Array ahead = maximum(next + done / (done + 3) * (next - state[0]), next / 4);
    return {next, filter.begin(ahead), ahead, done + 1};
  }

  detail::SpectralFilter filter;
  bool is_accelerated;
};

void add_iterations(PlanBuilder& builder, const RichardsonLucy& method, std::size_t iterations,
                    const std::shared_ptr<const NDArray>& psf,
                    const std::shared_ptr<const NDArray>& peak) {
  detail::Iteration iteration(
      builder, [&](std::span<const Array> given) { return method.start(given[0], given[1]); },
      [&](std::span<const Array> given) {
        return method.step(given[0], given[1], given[2], given.subspan(3));
      },
      iterations, 2, {psf});
  const auto run = [=](const Stream& stream, const NDArray& data, NDArray& result) mutable {
    if (!(Statistics(*peak).max > 0))
      throw UsageError("deconvolve: the PSF must be finite, and have a positive value");
    iteration(stream, data, result);
  };
  builder.add_pass(DeconvolveOptions::step, builder.spec(), run, iteration.own_bytes());
}

}  // namespace

void DeconvolveOptions::declare(Parameters& parameters) {
  Parameter& point =
      parameters.add("psf", psf, "The image of a point, centred at n/2. It is scaled to sum to 1.");
  point.required = true;
  point.pairing = detail::Pairing::psf;
  parameters.add("iterations", iterations,
                 "The number of steps. More sharpen more, and raise the noise.", {0, 100'000});
  parameters.add("accelerated", accelerated,
                 "Whether steps have momentum, so that far fewer are needed.");
  parameters.add("border", border, "What lies outside the array. constant is 0.");
  parameters
      .add(
          "axes", axes,
          "The axes along which the PSF's lie; by default those of their names, or those in space.")
      .default_axes = DefaultAxes::all;
}

ArraySpec Deconvolve::output(const ArraySpec& input) const {
  psf_windows(options(), input.shape);
  require_real(Options::step, input.dtype);
  require_real("deconvolve: psf=", options().psf.array()->dtype());
  return {input.shape, averaging_type(input.dtype)};
}

Reach Deconvolve::reach(const ArraySpec& input, std::size_t axis) const {
  const AxisWindow window = psf_windows(options(), input.shape).at(axis);
  return {2 * window.before, 2 * window.before, false,
          window.border == Border::wrap && window.filters()};
}

void Deconvolve::build(PlanBuilder& builder) const {
  const ArraySpec result = output(builder.spec());
  convert(builder, result.dtype);
  if (result.shape.count() <= 1) return;
  detail::StepBuilder& step = detail::StepBuilder::of(builder);
  const fusion::Value data = step.value();
  const Pipeline psf = use_as(options().psf, result.dtype);
  add_iterations(builder, {{result, psf_windows(options(), result.shape)}, options().accelerated},
                 options().iterations, builder.branch(psf | Permute({psf_order(options())})),
                 builder.branch(psf | Reduce({Reduction::max})));
  const fusion::Formula keeping_nan{
      "", result.dtype, "x + (data - data)", {{"x", result.dtype}, {"data", result.dtype}}};
  step.go_on_from(step.planner().function(std::make_shared<fusion::Formula>(keeping_nan),
                                          {step.value(), data}));
}

}  // namespace ndcl
