// The methods that solve for the image.

#include <fmt/format.h>

#include <cmath>

#include "data/axes.hpp"
#include "mri/along_motion.hpp"
#include "mri/brightness_weights.hpp"
#include "mri/model_parts.hpp"
#include "mri/options.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/ops/layout/moves.hpp"
#include "ndcl/ops/measure/reduce.hpp"
#include "ndcl/ops/pointwise/expr.hpp"
#include "ndcl/process/names.hpp"
#include "ndcl/process/pipeline.hpp"
#include "ndcl/solve/solver.hpp"

namespace ndcl {
namespace {

using detail::declare_model;
using detail::use_of;

constexpr Limits iteration_limits{.min = 1, .max = 100'000};

// The defaults serve all the scans of bench/scans.py, with their different masks and noise.
constexpr double tikhonov_per_noise_power = 5;
constexpr double most_tikhonov = 0.02;
constexpr CsOptions still_weights{.wavelet = 0.06, .tv = 0.08};
constexpr CsOptions cine_weights{.tv = 0.02, .time_tv = 0.5};
constexpr int still_iterations = 40;
constexpr int cine_iterations = 50;
/// The share of the iterations in which the priors fall to their weights.
constexpr double easing_share = 0.6;

/// Of the object.
constexpr double most_folded_share = 0.08;
/// Power iteration comes from below, and these few steps end this far short.
constexpr std::size_t norm_steps = 10;
constexpr double norm_shortfall = 1.1;

/// Tells of each iteration with one more field set.
Monitor telling(const Monitor& monitor, std::string Iteration::*field, const std::string& text) {
  if (!monitor) return {};
  return [=](Iteration iteration) {
    iteration.*field = text;
    return monitor(iteration);
  };
}

/// One set of maps then leaves a ghost.
bool is_folded(const SenseModel& model) {
  const auto mask = detail::ModelParts::samples(model).mask.read<bool>();
  const bool is_undersampled = std::ranges::count(mask, true) < std::ssize(mask) * 3 / 4;
  return is_undersampled && detail::ModelParts::folded_share(model) > most_folded_share;
}

/// The root sum of squares of the parts that two sets of maps give, with the phase of the first.
NDArray joined_sets(const CLapp& app, const NDArray& parts) {
  const Axes sets{static_cast<int>(Encoding::set_axis)};
  const Pipeline steps = Reduce({Reduction::rss, sets}) | Keep({"size"}) |
                         Use({Operand::named("in")}) | Crop({0, 1, sets}) |
                         Expr({"abs(x) > 0 ? x * (size / abs(x)) : complex(size, 0)",
                               {{"size", Operand::named("size")}}});
  return steps.run(app, parts);
}

template <class Method>
XData solve_scan(const Method& method, const CLapp& app, const KData& kspace,
                 const Monitor& monitor) {
  SenseModel model = detail::model_for(app, kspace, method);
  const bool unfolds = !method.options().sets && is_folded(model);
  if (unfolds) model = SenseModel(app, kspace, {.sets = 2, .centered = method.options().centered});
  const std::unique_ptr<Operator> encoding = model.any_encoding();
  const Shape& image = encoding->input().shape;
  ImagingProblem problem = model.problem(*encoding);
  problem.squared_norm = model.squared_norm();
  if (problem.squared_norm == 0 && std::same_as<Method, Cs>)
    problem.squared_norm = norm_shortfall * estimate_squared_norm(*encoding, norm_steps);
  problem.problems = image.count() / image.stride(Encoding::first_frame_axis);
  const char* const advice =
      "the object is larger than the field of view, so two sets of maps unfold it; sets=2 gives "
      "its "
      "parts apart";
  const detail::Samples& samples = detail::ModelParts::samples(model);
  const NDArray solution = detail::with_missing_side(
      app, method.solve(problem, telling(monitor, &Iteration::advice, unfolds ? advice : "")),
      samples, method.options().partial_fourier);
  if (!unfolds) return model.image(solution);
  XData joined = samples.layout.outward(joined_sets(app, solution), false);
  joined.set_name("image");
  return joined;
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
  if ((options.time_tv > 0 || options.low_rank > 0 || options.motion) && !has_time) {
    throw UsageError(
        fmt::format("cs: {} needs an axis that is named time, with more than one frame",
                    options.motion        ? "motion"
                    : options.time_tv > 0 ? "time_tv"
                                          : "low_rank"));
  }
  const bool has_weights = options.wavelet || options.tv || options.time_tv || options.low_rank;
  if (has_weights && options.motion && !(options.time_tv > 0 || options.low_rank > 0))
    throw UsageError("cs: motion=true serves time_tv or low_rank; give one of them, or no weight");
  if (has_weights) return options;
  return has_time ? cine_weights : still_weights;
}

std::string weights_as_text(const CsOptions& weights) {
  std::string text;
  for (const auto& [name, weight] : {std::pair("wavelet", weights.wavelet),
                                     {"tv", weights.tv},
                                     {"time_tv", weights.time_tv},
                                     {"low_rank", weights.low_rank}}) {
    if (weight) text += fmt::format("{}{}={:.3g}", text.empty() ? "" : " ", name, *weight);
  }
  return text;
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

/// With an estimate, those in time follow its motion.
std::vector<std::shared_ptr<Prior>> priors_for(const CsOptions& options,
                                               const ImagingProblem& problem,
                                               const NDArray* estimate = nullptr) {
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
  if (options.low_rank > 0)
    priors.push_back(std::make_shared<LocalLowRank>(app, image, time_axis_of(problem).value(),
                                                    options.low_rank.value() * unit));
  if (estimate != nullptr) {
    if (rank < 2) throw UsageError("cs: motion=true needs two or three axes in space");
    priors = {std::make_shared<detail::AlongMotion>(app, *estimate, rank,
                                                    time_axis_of(problem).value(), priors)};
  }
  if (options.tv > 0 && !space.empty())
    priors.push_back(
        std::make_shared<TotalVariation>(app, image, space, options.tv.value() * unit, 1));
  if (options.wavelet > 0)
    priors.push_back(
        std::make_shared<SpatialWavelet>(app, image, rank, options.wavelet.value() * unit));
  return priors;
}

}  // namespace

void SenseOptions::declare(Parameters& parameters) {
  parameters.add("tikhonov", tikhonov,
                 "The weight of the image's energy, for maps of norm 1; by default it follows the "
                 "noise and each pixel's brightness.",
                 {.min = 0});
  parameters.add("iterations", iterations, "The number of steps.", iteration_limits);
  declare_model(parameters, *this);
}

std::optional<KspaceUse> Sense::kspace_use() const {
  return use_of(options());
}

XData Sense::run_on_kspace(const CLapp& app, const KData& kspace, const Monitor& monitor) const {
  return solve_scan(*this, app, kspace, monitor);
}

NDArray Sense::solve(const ImagingProblem& problem, const Monitor& monitor) const {
  check_levels(problem.levels);
  const auto [noise, signal, gain] = problem.levels;
  const auto iterations = static_cast<std::size_t>(options().iterations);
  const double tikhonov = options().tikhonov.value_or(
      std::min(most_tikhonov, tikhonov_per_noise_power * std::pow(noise / signal, 2)));
  if (!options().tikhonov)
    return detail::solve_by_brightness(problem, tikhonov, iterations, monitor);
  ConjugateGradients solver(problem.encoding, problem.samples,
                            {tikhonov * gain * gain, problem.problems, problem.start});
  solver.run(iterations, monitor);
  return solver.solution().clone();
}

void CsOptions::declare(Parameters& parameters) {
  parameters.add("wavelet", wavelet,
                 "The weight of the wavelet coefficients, in units of the noise.", {.min = 0});
  parameters.add("tv", tv, "That of the total variation in space.", {.min = 0});
  parameters.add("time_tv", time_tv, "That of the total variation in time.", {.min = 0});
  parameters.add("low_rank", low_rank, "That of the singular values of small blocks over time.",
                 {.min = 0});
  parameters.add("iterations", iterations, "The number of steps; by default 40, or 50 with time.",
                 iteration_limits);
  parameters.add(
      "motion", motion,
      "Whether to register the frames, and solve again with the priors in time along the motion.");
  declare_model(parameters, *this);
}

std::optional<KspaceUse> Cs::kspace_use() const {
  return use_of(options());
}

XData Cs::run_on_kspace(const CLapp& app, const KData& kspace, const Monitor& monitor) const {
  return solve_scan(*this, app, kspace, monitor);
}

NDArray Cs::solve(const ImagingProblem& problem, const Monitor& monitor) const {
  check_levels(problem.levels);
  const bool has_time = time_axis_of(problem).has_value();
  const auto iterations = static_cast<std::size_t>(
      options().iterations.value_or(has_time ? cine_iterations : still_iterations));
  const double ratio = std::max(1.0, problem.levels.signal / problem.levels.noise);
  const CsOptions weights = weights_for(options(), has_time);
  const Monitor tell = telling(monitor, &Iteration::weights, weights_as_text(weights));
  const std::size_t rounds = options().motion ? 2 : 1;
  NDArray solution;
  bool goes_on = true;
  for (std::size_t round = 0; round < rounds && goes_on; ++round) {
    const NDArray* const estimate = round > 0 ? &solution : nullptr;
    // Strong priors at first would only blur a start that the caller gives.
    Fista solver(
        problem.encoding, problem.samples,
        {.priors = priors_for(weights, problem, estimate),
         .squared_norm = problem.squared_norm,
         .first_strength = problem.start != nullptr ? 1 : ratio,
         .easing_steps = static_cast<std::size_t>(static_cast<double>(iterations) * easing_share),
         .start = round > 0 ? estimate : problem.start});
    const Monitor in_all = [&](Iteration iteration) {
      iteration.done += round * iterations;
      iteration.total *= rounds;
      return goes_on = tell(iteration);
    };
    solver.run(iterations, tell ? in_all : Monitor());
    solution = solver.solution().clone();
  }
  return solution;
}

}  // namespace ndcl
