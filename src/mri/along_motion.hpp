#pragma once

#include <memory>

#include "ndcl/motion/warp_operator.hpp"
#include "ndcl/solve/prior.hpp"

namespace ndcl::detail {

/// Priors on a series whose frames have been moved onto each other.
class AlongMotion final : public Prior {
 public:
  /// The motion is that of an estimate, whose first `rank` axes are space.
  AlongMotion(const CLapp& app, const NDArray& estimate, std::size_t rank, std::size_t time_axis,
              bool is_cyclic, std::vector<std::shared_ptr<Prior>> priors);

  /// Takes one step on the dual problem, from where the last call ended.
  void apply(NDArray& x, double step) override;

 private:
  std::vector<std::shared_ptr<Prior>> priors_;
  WarpOperator warp_;
  double rate_;
  Vectors vectors_;
  /// The dual over the rate, and the warp's adjoint of that.
  NDArray dual_;
  NDArray pull_;
  NDArray moved_;
  NDArray between_;
};

}  // namespace ndcl::detail
