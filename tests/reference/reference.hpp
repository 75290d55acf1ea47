#pragma once

#include <string>
#include <vector>

#include "ndcl/ndcl.hpp"
#include "support/arrays.hpp"

// Every step by its definition, in extended precision. This shares no code with the library, and
// nothing here is separable.

#define CHECK_CLOSE(result, expected) \
  CHECK_THAT(::ndcl::test::first_mismatch(result, expected), Catch::Matchers::Equals(""))

namespace ndcl::test {

struct Expected {
  Shape shape;
  std::vector<Wide> values{};
  /// What each error is measured against: for a filter, the largest finite magnitude in its window.
  std::vector<long double> scales{};

  void add(Wide value, long double scale) {
    values.push_back(value);
    scales.push_back(scale);
  }
};

Expected reference(const NDArray& input, const MeanOptions& options);
Expected reference(const NDArray& input, const GaussianOptions& options);
Expected reference(const NDArray& input, const StdOptions& options);
Expected reference(const NDArray& input, const BilateralOptions& options);
template <OrderKind Kind>
Expected reference(const NDArray& input, const OrderOptions<Kind>& options);
template <WeightingKind Kind>
Expected reference(const NDArray& input, const WeightingOptions<Kind>& options);
template <DerivativeKind Kind>
Expected reference(const NDArray& input, const DerivativeOptions<Kind>& options);

Expected reference(const NDArray& input, const CastOptions& options);
Expected reference(const NDArray& input, const ScaleOptions& options);
Expected reference(const NDArray& input, const ClipOptions& options);
Expected reference(const NDArray& input, const ThresholdOptions& options);
Expected reference(const NDArray& input, const PowOptions& options);
Expected reference(const NDArray& input, const LogOptions& options);
/// For one of `reference_codes`, each of which suits real and complex values of any size.
Expected reference(const NDArray& input, const ExprOptions& options);
std::vector<std::string> reference_codes();
template <UnaryKind Kind>
Expected reference(const NDArray& input, const UnaryOptions<Kind>& options);
template <ArithmeticKind Kind>
Expected reference(const NDArray& input, const ArithmeticOptions<Kind>& options);

Expected reference(const NDArray& input, const ReduceOptions& options);
Expected reference(const NDArray& input, const NormalizeOptions& options);
Expected reference(const NDArray& input, const CropOptions& options);
Expected reference(const NDArray& input, const PadOptions& options);
Expected reference(const NDArray& input, const PermuteOptions& options);
Expected reference(const NDArray& input, const FlipOptions& options);
Expected reference(const NDArray& input, const ResizeOptions& options);
template <FftDirection Kind>
Expected reference(const NDArray& input, const FourierOptions<Kind>& options);
template <FftDirection Kind>
Expected reference(const NDArray& input, const FourierShiftOptions<Kind>& options);

/// Empty if `result` is within 1e-6 (single precision) or 1e-14 of the scales, and has the same
/// NaNs and infinities; or else the first element that is not.
std::string first_mismatch(const NDArray& result, const Expected& expected);

}  // namespace ndcl::test
