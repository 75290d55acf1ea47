#include "ndcl/solve/solver.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "ndcl/core/error.hpp"
#include "solve/vector_kernels.hpp"

namespace ndcl {
namespace {

using detail::VectorKernels;

/// Without a monitor, the device is waited for only this often.
constexpr std::size_t steps_between_checks = 16;
/// The residual of conjugate gradients may rise, but by no more than the root of the condition.
constexpr double diverged_residual = 1e4;
/// Power iteration ends a little short.
constexpr double norm_margin = 1.05;

std::size_t checked_problems(const Operator& map, std::size_t problems) {
  if (problems > 0 && map.input().shape.count() % problems == 0) return problems;
  throw UsageError(
      fmt::format("{} values are not {} equal problems", map.input().shape.count(), problems));
}

}  // namespace

Solver::Solver(Operator& map, const NDArray& data, std::size_t problems, const NDArray* start)
    : map_(map),
      vectors_(map.app(), map.input()),
      kernels_(
          std::make_unique<VectorKernels>(map.app(), map.input(), checked_problems(map, problems))),
      solution_(map.input()),
      target_(map.input()),
      squares_(kernels_->parts()) {
  map.adjoint(data, target_);
  kernels_->take_unit_from(target_);
  measure(target_);
  first_squares_ = squares_.clone();
  first_norm_ = std::sqrt(VectorKernels::total(first_squares_));
  if (!std::isfinite(first_norm_)) throw SolverError("the data or the operator hold NaN or Inf");
  if (start == nullptr) return;
  if (start->spec() != map.input()) {
    throw UsageError(fmt::format("a solver for {} cannot start from {}", to_string(map.input()),
                                 to_string(start->spec())));
  }
  solution_.copy_from(*start);
}

Solver::~Solver() = default;

void Solver::measure(const NDArray& gradient) {
  kernels_->launch("shifted_dot", kernels_->unit(), gradient, gradient, 0, overwrite(squares_));
}

void Solver::take_gradient(const NDArray& point, NDArray& gradient) {
  map_.normal(point, gradient);
  vectors_.add(gradient, -1, target_);
  measure(gradient);
}

void Solver::step() {
  advance();
  ++steps_;
}

void Solver::run(std::size_t iterations, const Monitor& monitor) {
  for (std::size_t done = 1; done <= iterations; ++done) {
    step();
    if (!monitor && done % steps_between_checks != 0 && done != iterations) continue;
    const double now = residual();
    if (!(now < diverged_residual)) {
      throw SolverError(
          fmt::format("the solver diverges: its residual is {:.3g} after {} iterations. Check the "
                      "operator with "
                      "adjoint_error, and its norm, or regularise more",
                      now, steps_));
    }
    if (monitor && !monitor({done, iterations, now})) return;
  }
}

double Solver::residual() const {
  const double norm = std::sqrt(VectorKernels::total(squares_));
  return first_norm_ > 0 ? norm / first_norm_ : norm;
}

ConjugateGradients::ConjugateGradients(Operator& map, const NDArray& data,
                                       const ConjugateGradientsOptions& options)
    : Solver(map, data, options.problems, options.start),
      tikhonov_(options.tikhonov),
      direction_(map.input()),
      mapped_(map.input()),
      curvatures_(kernels_->parts()),
      next_squares_(kernels_->parts()) {
  if (!(tikhonov_ >= 0)) throw UsageError("the Tikhonov weight must not be negative");
  if (options.start != nullptr) {
    take_gradient(solution_, mapped_);
    vectors_.combine(target_, -1, mapped_, -tikhonov_, solution_);
    measure(target_);
  }
  remainder_ = std::move(target_);
  direction_.copy_from(remainder_);
}

void ConjugateGradients::advance() {
  const double unit = kernels_->unit();
  map_.normal(direction_, mapped_);
  kernels_->launch("shifted_dot", unit, direction_, mapped_, tikhonov_, overwrite(curvatures_));
  kernels_->launch("cg_descend", unit, solution_, remainder_, direction_, mapped_, tikhonov_,
                   first_squares_, squares_, curvatures_, overwrite(next_squares_));
  kernels_->launch("cg_turn", direction_, remainder_, squares_, next_squares_);
  std::swap(squares_, next_squares_);
}

Fista::Fista(Operator& map, const NDArray& data, FistaOptions options)
    : Solver(map, data, 1, options.start),
      options_(std::move(options)),
      point_(map.input()),
      mapped_(map.input()) {
  if (!(options_.squared_norm >= 0 && options_.first_strength > 0))
    throw UsageError(
        "the squared norm must not be negative, and the first strength must be positive");
  if (options_.squared_norm == 0) options_.squared_norm = norm_margin * estimate_squared_norm(map);
  if (std::exchange(options_.start, nullptr) == nullptr) return;
  point_.copy_from(solution_);
  take_gradient(point_, mapped_);
}

void Fista::advance() {
  const double step = options_.squared_norm > 0 ? 1 / options_.squared_norm : 0;
  map_.normal(point_, mapped_);
  kernels_->launch("fista_descend", kernels_->unit(), mapped_, point_, target_, step,
                   overwrite(squares_));

  const double eased =
      steps_ < options_.easing_steps
          ? static_cast<double>(steps_) / static_cast<double>(options_.easing_steps)
          : 1;
  for (const auto& prior : options_.priors)
    prior->apply(mapped_, step * std::pow(options_.first_strength, 1 - eased));

  const double last_pace = std::exchange(pace_, (1 + std::sqrt(1 + 4 * pace_ * pace_)) / 2);
  kernels_->launch("fista_lead", overwrite(point_), mapped_, solution_,
                   std::min((last_pace - 1) / pace_, options_.most_momentum));
  std::swap(solution_, mapped_);
}

}  // namespace ndcl
