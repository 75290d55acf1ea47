#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "ndcl/solve/operator.hpp"
#include "ndcl/solve/prior.hpp"

namespace ndcl {

namespace detail {
class Vectors;
}

/// Fits Ax to data y, a step at a time from x = 0. The operator must outlive it. Its scalars stay
/// on the device, so a step does not wait.
class Solver {
 public:
  virtual ~Solver();

  void step();

  /// Takes steps until there have been `iterations` more, or the monitor returns false. Throws
  /// SolverError if they diverge.
  void run(std::size_t iterations, const Monitor& monitor = {});

  [[nodiscard]] const NDArray& solution() const { return solution_; }

  /// The norm of the gradient of the smooth terms, over that at x = 0. It waits for the device.
  [[nodiscard]] double residual() const;

 protected:
  /// `problems` equal parts of x have scalars of their own.
  Solver(Operator& map, const NDArray& data, std::size_t problems);

 private:
  friend class ConjugateGradients;
  friend class Fista;
  virtual void advance() = 0;

  Operator& map_;
  std::unique_ptr<detail::Vectors> vectors_;
  NDArray solution_;
  /// A'y, the point at which the normal is applied, and its result.
  NDArray target_;
  NDArray point_;
  NDArray mapped_;
  /// The parts of the gradient's squared norm, now and at the start.
  NDArray squares_;
  NDArray first_squares_;
  double first_norm_ = 0;
  std::size_t steps_ = 0;
};

struct ConjugateGradientsOptions {
  /// Adds tikhonov * |x|^2 / 2 to what is minimised.
  double tikhonov = 0;
  /// How many equal, consecutive parts of x the operator keeps apart, such as frames. Each then
  /// converges as it would alone.
  std::size_t problems = 1;
};

/// Minimises |Ax - y|^2 / 2. Steps beyond convergence change nothing.
class ConjugateGradients final : public Solver {
 public:
  ConjugateGradients(Operator& map, const NDArray& data,
                     const ConjugateGradientsOptions& options = {});

 private:
  void advance() override;

  double tikhonov_;
  NDArray remainder_;
  NDArray curvatures_;
  NDArray next_squares_;
};

struct FistaOptions {
  /// Each step applies them in this order.
  std::vector<std::shared_ptr<Prior>> priors{};
  /// At least the largest eigenvalue of the normal. 0 has it estimated.
  double squared_norm = 0;
  /// The priors start this many times as strong, and fall to their own weights over
  /// `easing_steps`. That fills in what the data leave open much sooner.
  double first_strength = 1;
  std::size_t easing_steps = 0;
};

/// Minimises |Ax - y|^2 / 2 plus priors, by proximal gradient steps with momentum.
class Fista final : public Solver {
 public:
  Fista(Operator& map, const NDArray& data, FistaOptions options = {});

 private:
  void advance() override;

  FistaOptions options_;
  double pace_ = 1;
};

}  // namespace ndcl
