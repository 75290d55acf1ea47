#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include "ndcl/data/kdata.hpp"
#include "ndcl/data/xdata.hpp"
#include "ndcl/process/plan.hpp"

namespace ndcl {

class PlanBuilder;

namespace detail {
struct Combination;
}

/// Which input elements along one axis an output element depends on. Unless that is all of them,
/// the process may be given slabs, which are shorter along the axis.
struct Reach {
  std::size_t before = 0;
  std::size_t after = 0;
  /// Any of them; `before` and `after` then mean nothing.
  bool whole = false;
  /// Whether it goes on at the other end of the axis.
  bool wraps = false;

  bool operator==(const Reach&) const = default;
};

/// How far an iterative method has come.
struct Iteration {
  std::size_t done = 0;
  std::size_t total = 0;
  /// See `Solver::residual`.
  double residual = 0;
};

/// Is called after each iteration, and ends the method early by returning false.
using Monitor = std::function<bool(const Iteration&)>;

/// An operation on arrays. It is immutable and holds parameters, so threads may share it.
class Process {
 public:
  virtual ~Process() = default;

  /// Compiles and allocates for one shape and type. Throws if the process cannot take them.
  [[nodiscard]] Plan plan(const CLapp& app, const ArraySpec& input) const;

  /// Plans and runs once. The result stays on the device until it is read.
  [[nodiscard]] NDArray run(const CLapp& app, const NDArray& input) const;
  [[nodiscard]] XData run(const CLapp& app, const XData& input) const;

  /// A reconstruction makes an image of k-space. Any other process works on the samples.
  [[nodiscard]] XData run(const CLapp& app, const KData& input, const Monitor& monitor = {}) const {
    return run_on_kspace(app, input, monitor);
  }

  /// The process as `Pipeline::parse` reads it, except that an array in memory is only described.
  [[nodiscard]] virtual std::string text() const = 0;

  /// The result's shape and type; by default the input's. Throws UsageError for an unfit input.
  [[nodiscard]] virtual ArraySpec output(const ArraySpec& input) const { return input; }

  [[nodiscard]] virtual Reach reach(const ArraySpec& /*input*/, std::size_t /*axis*/) const {
    return {.whole = true};
  }

  /// What the result's axes mean; by default what the input's do.
  [[nodiscard]] virtual Geometry geometry(const ArraySpec& /*input*/, Geometry geometry) const {
    return geometry;
  }

 protected:
  Process() = default;
  Process(const Process&) = default;
  Process& operator=(const Process&) = default;

 private:
  friend class detail::Planner;
  friend struct detail::Combination;

  [[nodiscard]] virtual std::shared_ptr<const detail::Combination> combination(
      const ArraySpec& /*input*/) const {
    return nullptr;
  }

  [[nodiscard]] virtual XData run_on_kspace(const CLapp& app, const KData& input,
                                            const Monitor& monitor) const;

  /// Adds the work that turns `builder.spec()` into its `output`.
  virtual void build(PlanBuilder& builder) const = 0;
};

}  // namespace ndcl
