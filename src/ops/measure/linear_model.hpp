#pragma once

#include <cstddef>
#include <optional>

#include "ndcl/data/ndarray.hpp"
#include "ndcl/ops/measure/regress.hpp"

namespace ndcl::detail {

/// All of ordinary least squares that depends on the design alone. A series is first projected on
/// an orthonormal basis of the regressors, so that rounding does not grow with their likeness.
struct LinearModel {
  /// Throws UsageError if the design or the contrasts do not suit that many frames.
  LinearModel(const RegressOptions& options, std::size_t frames);

  /// Frames x components. The matrices are float64.
  NDArray basis;
  /// Components x regressors.
  NDArray to_betas;
  /// Components x contrasts. It gives each effect, divided by its error for noise of variance 1.
  NDArray to_effects;
};

}  // namespace ndcl::detail
