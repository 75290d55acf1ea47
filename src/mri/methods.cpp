#include "ndcl/mri/methods.hpp"

#include <fmt/format.h>

#include <cmath>

#include "data/axes.hpp"
#include "mri/samples.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/mri/model.hpp"
#include "ndcl/ops/fourier/fft.hpp"
#include "ndcl/ops/measure/reduce.hpp"
#include "ndcl/ops/pointwise/arithmetic.hpp"
#include "ndcl/ops/pointwise/expr.hpp"
#include "ndcl/ops/pointwise/intensity.hpp"
#include "ndcl/process/pipeline.hpp"
#include "ndcl/solve/solver.hpp"
#include "process/builtin.hpp"

namespace ndcl {
namespace {

const Builtin<Rss, Combine, Sense, Cs> reconstruction_steps(Subject::reconstruction);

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
KspaceUse use_of(const Options& options) {
  return {.is_centered = options.centered, .sets = static_cast<std::size_t>(options.sets)};
}

SenseModel model_for(const CLapp& app, const KData& kspace, const Process& method) {
  const KspaceUse use = method.kspace_use().value();
  return {app, kspace, {.sets = use.sets, .centered = use.is_centered}};
}

template <class Method>
XData solve_cartesian(const Method& method, const CLapp& app, const KData& kspace,
                      const Monitor& monitor) {
  const SenseModel model = model_for(app, kspace, method);
  Encoding encoding = model.encoding();
  const Shape& image = encoding.input().shape;
  ImagingProblem problem = model.problem(encoding);
  problem.squared_norm = model.squared_norm();
  problem.problems = image.count() / image.stride(Encoding::first_frame_axis);
  return model.image(method.solve(problem, monitor));
}

Reduce over_coils() {
  return Reduce({Reduction::rss, {Encoding::coil_axis}});
}

void check_levels(const KData::Levels& levels) {
  if (levels.noise > 0 && levels.signal > 0 && levels.gain > 0) return;
  throw UsageError("the noise, the signal and the gain of a problem must be positive");
}

/// Null unless it has more than one frame.
std::optional<std::size_t> time_axis_of(const ImagingProblem& problem) {
  const std::optional<std::size_t> axis = find_axis(problem.axes, Axis::time);
  return axis && problem.encoding.input().shape[*axis] > 1 ? axis : std::nullopt;
}

CsOptions weights_for(const CsOptions& options, bool has_time) {
  if (options.time_tv > 0 && !has_time)
    throw UsageError("cs: time_tv needs an axis that is named time, with more than one frame");
  if (options.wavelet || options.tv || options.time_tv) return options;
  return has_time ? cine_weights : still_weights;
}

/// A wavelet takes the first three axes for space, of which an image may have fewer.
class SpatialWavelet final : public Prior {
 public:
  SpatialWavelet(const CLapp& app, const ArraySpec& image, std::size_t rank, double weight)
      : volumes_{rank > 0 ? image.shape[0] : 1, rank > 1 ? image.shape[1] : 1,
                 rank > 2 ? image.shape[2] : 1, image.shape.count() / image.shape.stride(rank)},
        wavelet_(app, {volumes_, image.dtype}, weight) {}

  void apply(NDArray& x, double step) override {
    const Shape shape = x.shape();
    x.reshape(volumes_);
    wavelet_.apply(x, step);
    x.reshape(shape);
  }

 private:
  Shape volumes_;
  WaveletSparsity wavelet_;
};

std::vector<std::shared_ptr<Prior>> priors_for(const CsOptions& options,
                                               const ImagingProblem& problem) {
  const CLapp& app = problem.encoding.app();
  const ArraySpec& image = problem.encoding.input();
  const double unit = problem.levels.noise * problem.levels.gain;
  check_axes(problem.axes);
  if (!std::ranges::is_partitioned(problem.axes, is_spatial) || problem.axes.empty() ||
      !is_spatial(problem.axes.front()))
    throw UsageError("cs: the image's axes must be named, with those in space first");
  const auto rank = static_cast<std::size_t>(std::ranges::count_if(problem.axes, is_spatial));
  std::vector<std::size_t> space = long_axes(image.shape);
  std::erase_if(space, [&](std::size_t axis) { return axis >= rank; });

  std::vector<std::shared_ptr<Prior>> priors;
  if (options.time_tv > 0)
    priors.push_back(std::make_shared<TotalVariation>(
        app, image, std::vector{time_axis_of(problem).value()}, options.time_tv.value() * unit, 2));
  if (options.tv > 0 && !space.empty())
    priors.push_back(
        std::make_shared<TotalVariation>(app, image, space, options.tv.value() * unit, 1));
  if (options.wavelet > 0)
    priors.push_back(
        std::make_shared<SpatialWavelet>(app, image, rank, options.wavelet.value() * unit));
  return priors;
}

}  // namespace

void RssOptions::declare(Parameters& parameters) {
  declare_centered(parameters, centered);
}

std::optional<KspaceUse> Rss::kspace_use() const {
  return KspaceUse{.is_centered = options().centered, .has_maps = false};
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

std::optional<KspaceUse> Combine::kspace_use() const {
  KspaceUse use = use_of(options());
  use.is_centered = use.is_centered && options().convention == Convention::unitary;
  return use;
}

XData Combine::run_on_kspace(const CLapp& app, const KData& kspace,
                             const Monitor& /*monitor*/) const {
  const SenseModel model = model_for(app, kspace, *this);
  Encoding encoding = model.encoding();
  NDArray sum(encoding.input());
  encoding.adjoint(model.samples(), sum);
  if (options().convention == Convention::opencliper) {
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

std::optional<KspaceUse> Sense::kspace_use() const {
  return use_of(options());
}

XData Sense::run_on_kspace(const CLapp& app, const KData& kspace, const Monitor& monitor) const {
  return solve_cartesian(*this, app, kspace, monitor);
}

NDArray Sense::solve(const ImagingProblem& problem, const Monitor& monitor) const {
  check_levels(problem.levels);
  const auto [noise, signal, gain] = problem.levels;
  const double tikhonov = options().tikhonov.value_or(
      std::min(most_tikhonov, tikhonov_per_noise_power * std::pow(noise / signal, 2)));
  ConjugateGradients solver(problem.encoding, problem.samples,
                            {tikhonov * gain * gain, problem.problems, problem.start});
  solver.run(static_cast<std::size_t>(options().iterations), monitor);
  if (options().tikhonov) return solver.solution().clone();
  // A weight that nobody asked for should not dim what is fully measured.
  return Scale({.by = 1 + tikhonov}).run(problem.encoding.app(), solver.solution());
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

std::optional<KspaceUse> Cs::kspace_use() const {
  return use_of(options());
}

XData Cs::run_on_kspace(const CLapp& app, const KData& kspace, const Monitor& monitor) const {
  return solve_cartesian(*this, app, kspace, monitor);
}

NDArray Cs::solve(const ImagingProblem& problem, const Monitor& monitor) const {
  check_levels(problem.levels);
  const bool has_time = time_axis_of(problem).has_value();
  const auto iterations = static_cast<std::size_t>(
      options().iterations.value_or(has_time ? cine_iterations : still_iterations));
  // Strong priors at first would only blur an estimate.
  const double ratio = problem.start != nullptr ? 1 : problem.levels.signal / problem.levels.noise;
  Fista solver(
      problem.encoding, problem.samples,
      {.priors = priors_for(weights_for(options(), has_time), problem),
       .squared_norm = problem.squared_norm,
       .first_strength = std::max(1.0, ratio),
       .easing_steps = static_cast<std::size_t>(static_cast<double>(iterations) * easing_share),
       .start = problem.start});
  solver.run(iterations, monitor);
  return solver.solution().clone();
}

}  // namespace ndcl
