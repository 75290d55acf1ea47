#include "ndcl/data/statistics.hpp"

#include <algorithm>
#include <cmath>

#include "core/wide_real.hpp"

namespace ndcl {

Statistics::Statistics(const NDArray& array) : min(INFINITY), max(-INFINITY), mean(NAN) {
  // Values whose sum could overflow are summed apart, scaled down.
  constexpr double scale = 0x1p64;
  constexpr double huge = 0x1p900;
  WideReal of_huge;
  double sum = 0;
  double lost = 0;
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
      if (std::abs(value) > huge) {
        of_huge = of_huge + value / scale;
        continue;
      }
      const WideReal next = WideReal::exact_sum(sum, value);
      sum = next.rounded();
      lost += next.rest();
    }
  });
  const std::size_t finite = array.count() - nan_count - inf_count;
  if (finite == 0)
    min = max = NAN;
  else
    mean = (of_huge / finite * scale + WideReal::exact_sum(sum, lost) / finite).rounded();
}

}  // namespace ndcl
