#include "sandbox/comparison.hpp"

#include <fmt/format.h>

#include <limits>

#include "data/difference.hpp"

namespace ndcl::detail {
namespace {

double usual_tolerance(DType dtype) {
  return real_of(dtype) == DType::float32 ? 1e-5 : real_of(dtype) == DType::float64 ? 1e-12 : 0;
}

/// A vector is a row in one format and a column in another.
std::vector<std::size_t> squeezed(const Shape& shape) {
  std::vector lengths(shape.begin(), shape.end());
  std::erase(lengths, 1);
  return lengths;
}

}  // namespace

KernelComparison compare_output(const std::string& name, const NDArray& array,
                                const NDArray& reference, std::optional<double> tolerance) {
  if (squeezed(array.shape()) != squeezed(reference.shape())) {
    return {name, false, std::numeric_limits<double>::infinity(),
            fmt::format("{} is {}, and its reference {}", name, to_string(array.shape()),
                        to_string(reference.shape()))};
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
