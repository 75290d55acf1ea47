#include "ndcl/mri/methods.hpp"

#include <fmt/format.h>

#include <cmath>

#include "mri/samples.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/mri/model.hpp"
#include "ndcl/ops/arithmetic.hpp"
#include "ndcl/ops/expr.hpp"
#include "ndcl/ops/fft.hpp"
#include "ndcl/ops/intensity.hpp"
#include "ndcl/ops/reduce.hpp"
#include "ndcl/process/pipeline.hpp"
#include "ndcl/solve/solver.hpp"

namespace ndcl {
namespace {

constexpr Limits iteration_limits{.min = 1, .max = 100'000};

// The defaults serve all the scans of bench/scans.py, with their different masks and noise.
constexpr double tikhonov_per_noise_power = 5;
constexpr double most_tikhonov = 0.05;
constexpr CsOptions still_weights{.wavelet = 0.06, .tv = 0.08};
constexpr CsOptions cine_weights{.tv = 0.02, .time_tv = 0.5};
constexpr int still_iterations = 40;
constexpr int cine_iterations = 50;
/// The share of the iterations in which the priors fall to their weights.
constexpr double easing_share = 0.6;

void declare_centered(Parameters& parameters, bool& centered) {
  parameters.add("centered", centered,
                 "Whether the origins of k-space and of the image are at n/2, and not at 0.");
}

template <class Options>
void declare_model(Parameters& parameters, Options& options) {
  parameters.add("sets", options.sets,
                 "The sets of maps to estimate if none are given; 2 unfolds an object that is "
                 "larger than the field of view.",
                 {1, 2});
  declare_centered(parameters, options.centered);
}

template <class Options>
SenseModel model_for(const CLapp& app, const KData& kspace, const Options& options) {
  return {
      app, kspace, {.sets = static_cast<std::size_t>(options.sets), .centered = options.centered}};
}

Reduce over_coils() {
  return Reduce({Reduction::rss, {Encoding::coil_axis}});
}

CsOptions weights_for(const CsOptions& options, const Shape& image) {
  const bool has_time = image[SenseModel::time_axis] > 1;
  if (options.time_tv > 0 && !has_time)
    throw UsageError("cs: time_tv needs an axis that is named time, with more than one frame");
  if (options.wavelet || options.tv || options.time_tv) return options;
  return has_time ? cine_weights : still_weights;
}

std::vector<std::shared_ptr<Prior>> priors_for(const CLapp& app, const CsOptions& options,
                                               const ArraySpec& image, double unit) {
  std::vector<std::size_t> space;
  for (std::size_t axis = 0; axis < Encoding::coil_axis; ++axis) {
    if (image.shape[axis] > 1) space.push_back(axis);
  }
  std::vector<std::shared_ptr<Prior>> priors;
  if (options.time_tv > 0)
    priors.push_back(std::make_shared<TotalVariation>(
        app, image, std::vector{SenseModel::time_axis}, options.time_tv.value() * unit, 2));
  if (options.tv > 0 && !space.empty())
    priors.push_back(
        std::make_shared<TotalVariation>(app, image, space, options.tv.value() * unit, 1));
  if (options.wavelet > 0)
    priors.push_back(std::make_shared<WaveletSparsity>(app, image, options.wavelet.value() * unit));
  return priors;
}

}  // namespace

void detail::refuse_plain_array(std::string_view step) {
  throw UsageError(
      fmt::format("{} takes k-space with named axes and has no plan; use it as the first step, in "
                  "ndcl recon or in run on a KData",
                  step));
}

void RssOptions::declare(Parameters& parameters) {
  declare_centered(parameters, centered);
}

XData Rss::run_on_kspace(const CLapp& app, const KData& kspace, const Monitor& /*monitor*/) const {
  const detail::Samples samples = detail::Samples::of(app, kspace, options().centered);
  Pipeline steps;
  if (kspace.mask()) steps.append(Multiply({samples.mask.clone()}));
  steps.append(Ifft({{0, 1, 2}, true, FftNorm::ortho})).append(over_coils());
  XData image = samples.layout.outward(steps.run(app, samples.values), false);
  image.set_name("image");
  return image;
}

std::span<const std::string_view> names_of(Convention /*unused*/) {
  static constexpr std::array<std::string_view, 2> names{"unitary", "opencliper"};
  return names;
}

void CombineOptions::declare(Parameters& parameters) {
  parameters.add("convention", convention,
                 "unitary divides by the maps' energy. opencliper does not, has no shifts, and "
                 "scales the inverse transform by 1/N.");
  declare_model(parameters, *this);
}

XData Combine::run_on_kspace(const CLapp& app, const KData& kspace,
                             const Monitor& /*monitor*/) const {
  CombineOptions own = options();
  own.centered = own.centered && own.convention == Convention::unitary;
  const SenseModel model = model_for(app, kspace, own);
  Encoding encoding = model.encoding();
  NDArray sum(encoding.input());
  encoding.adjoint(model.samples(), sum);
  if (own.convention == Convention::opencliper) {
    const auto volume = static_cast<double>(sum.shape().stride(Encoding::coil_axis));
    return model.image(Scale({.by = 1 / std::sqrt(volume)}).run(app, sum));
  }
  NDArray weights = (over_coils() | Expr({"x > 0 ? 1 / (x * x) : 0"})).run(app, model.maps());
  return model.image(Multiply({std::move(weights)}).run(app, sum));
}

void SenseOptions::declare(Parameters& parameters) {
  parameters.add(
      "tikhonov", tikhonov,
      "The weight of the image's energy, for maps of norm 1; by default it follows the noise.",
      {.min = 0});
  parameters.add("iterations", iterations, "The number of steps.", iteration_limits);
  declare_model(parameters, *this);
}

XData Sense::run_on_kspace(const CLapp& app, const KData& kspace, const Monitor& monitor) const {
  const SenseModel model = model_for(app, kspace, options());
  Encoding encoding = model.encoding();
  const Shape& shape = encoding.input().shape;
  const double tikhonov = options().tikhonov.value_or(std::min(
      most_tikhonov,
      tikhonov_per_noise_power * std::pow(model.levels().noise / model.levels().signal, 2)));
  ConjugateGradients solver(encoding, model.samples(),
                            {.tikhonov = tikhonov * model.levels().gain * model.levels().gain,
                             .problems = shape.count() / shape.stride(Encoding::first_frame_axis)});
  solver.run(static_cast<std::size_t>(options().iterations), monitor);
  if (options().tikhonov) return model.image(solver.solution());
  // A weight that nobody asked for should not dim what is fully measured.
  return model.image(Scale({.by = 1 + tikhonov}).run(app, solver.solution()));
}

void CsOptions::declare(Parameters& parameters) {
  parameters.add("wavelet", wavelet,
                 "The weight of the wavelet coefficients, in units of the noise.", {.min = 0});
  parameters.add("tv", tv, "That of the total variation in space.", {.min = 0});
  parameters.add("time_tv", time_tv, "That of the total variation in time.", {.min = 0});
  parameters.add("iterations", iterations, "The number of steps; by default 40, or 50 with time.",
                 iteration_limits);
  declare_model(parameters, *this);
}

XData Cs::run_on_kspace(const CLapp& app, const KData& kspace, const Monitor& monitor) const {
  const SenseModel model = model_for(app, kspace, options());
  Encoding encoding = model.encoding();
  const bool has_time = encoding.input().shape[SenseModel::time_axis] > 1;
  const auto iterations = static_cast<std::size_t>(
      options().iterations.value_or(has_time ? cine_iterations : still_iterations));
  const CsOptions weights = weights_for(options(), encoding.input().shape);
  Fista solver(
      encoding, model.samples(),
      {.priors =
           priors_for(app, weights, encoding.input(), model.levels().noise * model.levels().gain),
       .squared_norm = model.squared_norm(),
       .first_strength = std::max(1.0, model.levels().signal / model.levels().noise),
       .easing_steps = static_cast<std::size_t>(static_cast<double>(iterations) * easing_share)});
  solver.run(iterations, monitor);
  return model.image(solver.solution());
}

}  // namespace ndcl
