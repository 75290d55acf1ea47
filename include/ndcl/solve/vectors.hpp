#pragma once

#include <memory>

#include "ndcl/core/handle.hpp"
#include "ndcl/data/ndarray.hpp"
#include "ndcl/runtime/clapp.hpp"

namespace ndcl::detail {
class VectorKernels;
}  // namespace ndcl::detail

#pragma GCC visibility push(default)
namespace ndcl {

/// Arithmetic on whole arrays of one shape and floating type, on the CLapp's own stream. It belongs
/// to one thread. Each function throws UsageError for an array of another shape or type.
class Vectors {
 public:
  Vectors(const CLapp& app, const ArraySpec& spec);

  /// x *= factor
  void scale(NDArray& x, double factor);
  /// y += factor * x
  void add(NDArray& y, double factor, const NDArray& x) { combine(y, 1, y, factor, x); }
  /// sum = a * x + b * y, where the sum may be one of the two.
  void combine(NDArray& sum, double a, const NDArray& x, double b, const NDArray& y);

  /// These wait for the device. The first gives the real part of the inner product.
  [[nodiscard]] double dot(const NDArray& x, const NDArray& y);
  [[nodiscard]] double norm(const NDArray& x);

 private:
  void check(const NDArray& array) const;

  ArraySpec spec_;
  detail::Shared<detail::VectorKernels> kernels_;
};

}  // namespace ndcl
#pragma GCC visibility pop
