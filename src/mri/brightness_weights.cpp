#include "mri/brightness_weights.hpp"

#include <fmt/format.h>

#include "core/arithmetic.hpp"
#include "data/axes.hpp"
#include "ndcl/ops/filter/gaussian.hpp"
#include "ndcl/ops/pointwise/expr.hpp"
#include "ndcl/process/pipeline.hpp"
#include "ndcl/solve/solver.hpp"

namespace ndcl::detail {
namespace {

/// A pixel as bright as the signal's level gets this many times the first weight.
constexpr double weight_at_signal = 2;
/// Of the signal's level; a pixel counts as at least so bright.
constexpr double least_brightness = 0.1;

/// An encoding with further rows, which hold the weights' roots and whose data are 0. Those show
/// only in the normal.
class WeightedEncoding final : public Operator {
 public:
  WeightedEncoding(Operator& encoding, const NDArray& weights)
      : Operator(encoding.app(), encoding.input(), encoding.output()),
        encoding_(encoding),
        weights_(weights),
        plain_(input()),
        add_(Expr({"plain + w * x",
                   {{"plain", Operand::named("plain")}, {"w", Operand::named("w")}}})
                 .plan(app(), input(),
                       {.inputs = {{"plain", {input()}}, {"w", {weights.spec()}}}})) {}

 private:
  void apply_forward(const NDArray& x, NDArray& result) override { encoding_.forward(x, result); }
  void apply_adjoint(const NDArray& y, NDArray& result) override { encoding_.adjoint(y, result); }

  void apply_normal(const NDArray& x, NDArray& result) override {
    encoding_.normal(x, plain_);
    add_.run(app(), x, result, {{"plain", plain_}, {"w", weights_}});
  }

  Operator& encoding_;
  const NDArray& weights_;
  NDArray plain_;
  Plan add_;
};

NDArray weights_from(const NDArray& image, const ImagingProblem& problem, double at_signal) {
  const auto [noise, signal, gain] = problem.levels;
  std::vector<double> sigma(image.shape().rank());
  for (std::size_t axis = 0; axis < std::min(sigma.size(), problem.axes.size()); ++axis)
    sigma[axis] = is_spatial(problem.axes[axis]) && image.shape()[axis] > 1 ? 1 : 0;
  return (Expr({"abs(x * unit) * abs(x * unit)", {{"unit", gain / signal}}}) |
          Gaussian({.sigma = sigma, .truncate = 2, .border = Border::wrap}) |
          Expr({"weight * rsqrt(x + least * least)",
                {{"weight", at_signal * gain * gain}, {"least", least_brightness}}}))
      .run(problem.encoding.app(), image);
}

}  // namespace

Monitor until_residual(double tolerance, const Monitor& monitor) {
  if (tolerance == 0) return monitor;
  return [=](const Iteration& iteration) {
    return (!monitor || monitor(iteration)) && iteration.residual >= tolerance;
  };
}

NDArray solve_by_brightness(const ImagingProblem& problem, double first_weight,
                            std::size_t iterations, double tolerance, const Monitor& monitor) {
  const double power = problem.levels.gain * problem.levels.gain;
  const double at_signal = weight_at_signal * first_weight;
  std::size_t done = 0;
  bool goes_on = true;
  const Monitor counting = [&](const Iteration& one) {
    goes_on =
        monitor({++done, iterations, one.residual,
                 fmt::format("tikhonov={:.3g} at the signal's level, and less where the image "
                             "is brighter",
                             at_signal)});
    return goes_on;
  };
  const Monitor watch = until_residual(tolerance, monitor ? counting : Monitor());
  const std::size_t first_steps = divide_up(iterations, 3);
  const NDArray first = [&] {
    ConjugateGradients solver(problem.encoding, problem.samples,
                              {first_weight * power, problem.problems, problem.start});
    solver.run(first_steps, watch);
    return solver.solution().clone();
  }();

  const NDArray weights = weights_from(first, problem, at_signal);
  WeightedEncoding weighted(problem.encoding, weights);
  ConjugateGradients solver(weighted, problem.samples, {0, problem.problems, &first});
  solver.run(goes_on ? iterations - first_steps : 0, watch);
  // A weight that nobody asked for should not dim what is fully measured.
  return Expr({"x * (1 + w / power)", {{"w", Operand::named("w")}, {"power", power}}})
      .run(problem.encoding.app(), solver.solution(), {{"w", weights}});
}

}  // namespace ndcl::detail
