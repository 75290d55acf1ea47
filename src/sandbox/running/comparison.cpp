#include "sandbox/running/comparison.hpp"

#include <fmt/format.h>

#include <limits>

#include <algorithm>
#include <cmath>
#include "data/axes.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/data/difference.hpp"

namespace ndcl::detail {
namespace {

double usual_tolerance(DType dtype) {
  return real_of(dtype) == DType::float32 ? 1e-5 : real_of(dtype) == DType::float64 ? 1e-12 : 0;
}

/// A sum that cancels has the rounding errors of its terms, so an element near 0 cannot be held to
/// its own size. This is the size that it counts as: one that a few large values do not raise.
double least_scale(const NDArray& reference) {
  constexpr std::size_t samples = 4096;
  std::vector<double> sizes;
  dispatch(reference.dtype(), [&]<class T>(T /*unused*/) {
    const auto values = reference.read<T>();
    // From each stretch the first that is not 0, so that a sparse array has its say.
    const std::size_t stretch = values.size() / samples + 1;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const double size =
          std::abs(static_cast<std::conditional_t<std::is_arithmetic_v<T>, double, T>>(values[i]));
      if (size == 0 || !std::isfinite(size)) continue;
      sizes.push_back(size);
      i = (i / stretch + 1) * stretch + sizes.size() % stretch / 2 - 1;
    }
  });
  if (sizes.empty()) return 0;
  std::ranges::sort(sizes);
  return std::min(sizes.back(), 10 * sizes[sizes.size() / 4]);
}

KernelComparison unlike(const std::string& name, std::string description) {
  return {name, false, std::numeric_limits<double>::infinity(), std::move(description)};
}

}  // namespace

KernelComparison compare_output(const std::string& name, const XData& output,
                                const XData& reference, const Tolerance& tolerance) {
  const Shape& shape = output.array().shape();
  NDArray expected;
  try {
    expected = laid_out_like(reference, {output.array().spec(), output.geometry()});
  } catch (const UsageError& cause) {
    return unlike(name, fmt::format("taking {} as the data and its reference as an operand, {}",
                                    name, cause.what()));
  }
  // A vector is a row in one format and a column in another.
  if (long_axes(shape).size() == 1 && long_axes(expected.shape()).size() == 1 &&
      expected.count() == shape.count())
    expected.reshape(shape);
  if (expected.shape() == shape) return compare_output(name, output.array(), expected, tolerance);
  return unlike(name, fmt::format("{0} is {1}, and its reference {2}; {0}.shape= sets its lengths",
                                  name, to_string(shape), to_string(reference.array().shape())));
}

KernelComparison compare_output(const std::string& name, const NDArray& array,
                                const NDArray& reference, const Tolerance& tolerance) {
  const double allowed = tolerance.relative.value_or(
      std::max(usual_tolerance(array.dtype()), usual_tolerance(reference.dtype())));
  const double absolute = tolerance.absolute ? *tolerance.absolute
                          : allowed > 0      ? allowed * least_scale(reference)
                                             : 0;
  const Difference difference(array, reference, allowed, absolute);
  if (difference.worst.empty()) return {name, true, 0, name + " equals its reference"};
  const std::string bounds = fmt::format("{:.3g} of each value or {:.3g}", allowed, absolute);
  const std::string verdict = difference.count == 0
                                  ? "matches within " + bounds
                                  : fmt::format("differs in {} of {} elements, beyond {}",
                                                difference.count, array.count(), bounds);
  return {name, difference.count == 0, difference.share,
          fmt::format("{} {}; {}", name, verdict, difference.worst)};
}

bool is_all_nan(const NDArray& array) {
  return array.count() > 0 && dispatch(array.dtype(), [&]<class T>(T /*unused*/) {
           // NOLINTNEXTLINE(misc-redundant-expression): only NaN differs from itself.
           return std::ranges::none_of(array.read<T>(), [](T value) { return value == value; });
         });
}

}  // namespace ndcl::detail
