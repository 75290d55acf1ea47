#include "reference/common.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>

namespace ndcl::test {
namespace {

bool is_close(Exact value, Exact expected, Exact allowed) {
  return value == expected || (std::isnan(value) && std::isnan(expected)) ||
         std::abs(value - expected) <= allowed;
}

}  // namespace

std::map<std::string, Reference>& references() {
  static std::map<std::string, Reference> all;
  return all;
}

Exact Sample::largest() const {
  Exact largest = 0;
  for (const Wide value : values) largest = std::max(largest, finite_magnitude(value));
  return largest;
}

Wide Sample::sum() const {
  return std::accumulate(values.begin(), values.end(), Wide());
}

Exact Sample::squares_about(Wide centre) const {
  Exact squares = 0;
  for (const Wide value : values) squares += std::norm(value - centre);
  return squares;
}

Exact Sample::deviation() const {
  return values.empty() ? nan_value
                        : std::sqrt(squares_about(mean()) / std::max<Exact>(1, count() - 1));
}

Exact Sample::ranked(Exact share) const {
  if (values.empty() || std::ranges::any_of(values, is_nan)) return nan_value;
  std::vector<Exact> sorted(values.size());
  std::ranges::transform(values, sorted.begin(), [](Wide value) { return value.real(); });
  std::ranges::sort(sorted);
  return sorted[std::min(static_cast<std::size_t>(share * count()), sorted.size() - 1)];
}

std::string first_mismatch(const NDArray& result, const Expected& expected) {
  if (result.shape() != expected.shape)
    return fmt::format("the shape is {}, not {}", to_string(result.shape()),
                       to_string(expected.shape));
  const std::vector<Wide> values = widened(result);
  const Exact tolerance = real_of(result.dtype()) == DType::float32 ? 1e-6L : 1e-14L;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Wide wanted = expected.values.at(i);
    const Exact allowed = tolerance * expected.scales[i];
    // 0 / 0 leaves NaN in an imaginary part that a real result does not have.
    const bool ignores_imaginary = !is_complex(result.dtype()) && std::isnan(wanted.imag());
    if (is_close(values[i].real(), wanted.real(), allowed) &&
        (ignores_imaginary || is_close(values[i].imag(), wanted.imag(), allowed)))
      continue;
    return fmt::format("at ({}): {:.17g}{:+.17g}i, not {:.17g}{:+.17g}i",
                       fmt::join(result.shape().position_of(i), ","), values[i].real(),
                       values[i].imag(), wanted.real(), wanted.imag());
  }
  return "";
}

}  // namespace ndcl::test
