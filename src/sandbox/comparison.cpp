#include "sandbox/comparison.hpp"

#include <fmt/format.h>

#include <limits>

#include "ndcl/data/difference.hpp"

namespace ndcl::detail {
namespace {

double usual_tolerance(DType dtype) {
  return real_of(dtype) == DType::float32 ? 1e-5 : real_of(dtype) == DType::float64 ? 1e-12 : 0;
}

}  // namespace

KernelComparison compare_output(const std::string& name, const NDArray& array,
                                const NDArray& reference, std::optional<double> tolerance) {
  // A vector is a row in one format and a column in another.
  if (!agree_when_squeezed(array.shape(), reference.shape())) {
    return {name, false, std::numeric_limits<double>::infinity(),
            fmt::format("{0} is {1}, and its reference {2}; {0}.shape= sets its lengths", name,
                        to_string(array.shape()), to_string(reference.shape()))};
  }
  const double allowed = tolerance.value_or(
      std::max(usual_tolerance(array.dtype()), usual_tolerance(reference.dtype())));
  const Difference difference(array, reference, allowed);
  if (difference.worst.empty()) return {name, true, 0, name + " equals its reference"};
  const std::string verdict = difference.count == 0 ? fmt::format("matches within {}", allowed)
                                                    : fmt::format("differs in {} of {} elements",
                                                                  difference.count, array.count());
  return {name, difference.count == 0, difference.share,
          fmt::format("{} {}; {}", name, verdict, difference.worst)};
}

}  // namespace ndcl::detail
