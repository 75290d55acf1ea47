#include "data/difference.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

namespace ndcl {
namespace {

using Value = Difference::Value;
constexpr std::size_t block = 4096;

std::vector<Value> widen(const NDArray& array, const std::byte* bytes, std::size_t first) {
  return dispatch(array.dtype(), [&]<class T>(T /*unused*/) {
    const T* const values = reinterpret_cast<const T*>(bytes);
    return std::vector<Value>(values + first, values + std::min(first + block, array.count()));
  });
}

long double magnitude(Value value) {
  return value.imag() == 0 ? std::abs(value.real()) : std::abs(value);
}

long double gap(long double a, long double b) {
  if (a == b || (std::isnan(a) && std::isnan(b))) return 0;
  return std::isnan(a - b) ? std::numeric_limits<long double>::infinity() : a - b;
}

}  // namespace

Difference::Difference(const NDArray& array, const NDArray& reference, double tolerance) {
  const auto array_bytes = array.read<std::byte>();
  const auto reference_bytes = reference.read<std::byte>();
  for (std::size_t first = 0; first < reference.count(); first += block) {
    for (const Value element : widen(reference, reference_bytes.data(), first)) {
      const auto size = static_cast<double>(magnitude(element));
      if (std::isfinite(size)) scale = std::max(scale, size);
    }
  }
  for (std::size_t first = 0; first < reference.count(); first += block) {
    const std::vector<Value> ours = widen(array, array_bytes.data(), first);
    const std::vector<Value> theirs = widen(reference, reference_bytes.data(), first);
    for (std::size_t i = 0; i < ours.size(); ++i) {
      const auto distance = static_cast<double>(magnitude(
          {gap(ours[i].real(), theirs[i].real()), gap(ours[i].imag(), theirs[i].imag())}));
      if (distance > tolerance * scale) ++count;
      if (distance <= largest) continue;
      largest = distance;
      index = first + i;
      value = ours[i];
      expected = theirs[i];
    }
  }
}

}  // namespace ndcl
