#include "ndcl/data/statistics.hpp"

#include <algorithm>
#include <cmath>

namespace ndcl {

Statistics::Statistics(const NDArray& array) : min(INFINITY), max(-INFINITY), mean(NAN) {
  long double sum = 0;
  dispatch(array.dtype(), [&]<class T>(T /*unused*/) {
    for (const T element : array.read<T>()) {
      const auto real = static_cast<double>(std::real(element));
      const double value = std::is_arithmetic_v<T> ? real : std::hypot(real, std::imag(element));
      if (!std::isfinite(value)) {
        ++(std::isnan(real) || std::isnan(std::imag(element)) ? nan_count : inf_count);
        continue;
      }
      min = std::min(min, value);
      max = std::max(max, value);
      sum += value;
    }
  });
  const std::size_t finite = array.count() - nan_count - inf_count;
  if (finite == 0)
    min = max = NAN;
  else
    mean = static_cast<double>(sum / static_cast<long double>(finite));
}

}  // namespace ndcl
