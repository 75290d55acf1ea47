#include "data/host_cast.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "ndcl/core/error.hpp"

#include "core/promotion.hpp"

namespace ndcl {
namespace {

template <class To, class From>
To cast(From value) {
  using Range = std::numeric_limits<To>;
  if constexpr (std::same_as<To, bool>) {
    return value != From{};
  } else if constexpr (!std::is_arithmetic_v<To>) {
    using Real = typename To::value_type;
    return {static_cast<Real>(std::real(value)), static_cast<Real>(std::imag(value))};
  } else if constexpr (std::floating_point<To> || std::same_as<From, bool>) {
    return static_cast<To>(value);
  } else if constexpr (std::integral<From>) {
    if (std::in_range<To>(value)) return static_cast<To>(value);
    return value > 0 ? Range::max() : Range::min();
  } else {
    const From nearest = std::nearbyint(value);
    if (nearest >= static_cast<From>(Range::max())) return Range::max();
    if (nearest <= static_cast<From>(Range::min())) return Range::min();
    return std::isnan(value) ? To{} : static_cast<To>(nearest);
  }
}

}  // namespace

NDArray cast_on_host(const NDArray& array, DType to) {
  NDArray result(array.shape(), to);
  dispatch(array.dtype(), [&]<class From>(From /*unused*/) {
    dispatch(to, [&]<class To>(To /*unused*/) {
      if constexpr (is_complex(dtype_of<From>) && std::is_arithmetic_v<To> &&
                    !std::same_as<To, bool>) {
        throw UsageError(fmt::format("{} values cannot become {}", name_of(dtype_of<From>),
                                     name_of(dtype_of<To>)));
      } else {
        std::ranges::transform(array.read<From>(), result.overwrite<To>().begin(),
                               [](From value) { return cast<To>(value); });
      }
    });
  });
  return result;
}

NDArray as_complex(NDArray array) {
  if (is_complex(array.dtype())) return array;
  return cast_on_host(array, complex_type(array.dtype()));
}

}  // namespace ndcl
