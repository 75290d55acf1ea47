#include "ndcl/solve/vectors.hpp"

#include <fmt/format.h>

#include <cmath>

#include "ndcl/core/error.hpp"
#include "solve/vector_kernels.hpp"

namespace ndcl {

Vectors::Vectors(const CLapp& app, const ArraySpec& spec) : spec_(spec) {
  detail::check_floating(app, spec.dtype, "vector arithmetic");
  kernels_ = std::make_shared<detail::VectorKernels>(app, spec);
}

void Vectors::check(const NDArray& array) const {
  if (array.spec() == spec_) return;
  throw UsageError(
      fmt::format("these vectors are {}, not {}", to_string(spec_), to_string(array.spec())));
}

void Vectors::scale(NDArray& x, double factor) {
  check(x);
  kernels_->launch("scale", x, factor);
}

void Vectors::combine(NDArray& sum, double a, const NDArray& x, double b, const NDArray& y) {
  for (const NDArray* const array : {&std::as_const(sum), &x, &y}) check(*array);
  kernels_->launch("weighted_sum", sum, a, x, b, y);
}

double Vectors::dot(const NDArray& x, const NDArray& y) {
  double exponent = 0;
  for (const NDArray* const array : {&x, &y}) {
    check(*array);
    kernels_->take_unit_from(*array);
    exponent += std::logb(kernels_->unit()) / 2;
  }
  const double unit = std::exp2(std::floor(exponent));
  NDArray parts = kernels_->parts();
  kernels_->launch("shifted_dot", unit, x, y, 0, overwrite(parts));
  return detail::VectorKernels::total(parts) / unit / unit;
}

double Vectors::norm(const NDArray& x) {
  check(x);
  return kernels_->norm(x);
}

}  // namespace ndcl
