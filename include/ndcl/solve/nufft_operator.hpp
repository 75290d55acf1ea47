#pragma once

#include <memory>

#include "ndcl/ops/fourier/nufft.hpp"
#include "ndcl/solve/operator.hpp"

namespace ndcl::detail {
class NonUniformTransform;
}  // namespace ndcl::detail

#pragma GCC visibility push(default)
namespace ndcl {

/// The step `Nufft` and its exact adjoint, which share their tables and their grids.
class NufftOperator final : public Operator {
 public:
  /// The images are complex, and the trajectory is an array. Throws UsageError as the step does.
  NufftOperator(const CLapp& app, const ArraySpec& images, const Nufft::Options& options);

 private:
  void apply_forward(const NDArray& x, NDArray& result) override;
  void apply_adjoint(const NDArray& y, NDArray& result) override;

  std::shared_ptr<detail::NonUniformTransform> transform_;
};

}  // namespace ndcl
#pragma GCC visibility pop
