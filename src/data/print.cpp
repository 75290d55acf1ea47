#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ostream>

#include "ndcl/data/ndarray.hpp"

namespace ndcl {
namespace {

constexpr std::size_t values_at_each_end = 4;

template <class T>
std::string format_element(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return fmt::format("{:.6g}", value);
  } else if constexpr (std::is_integral_v<T>) {
    return fmt::format("{}", +value);
  } else {
    return fmt::format("{:.6g}{:+.6g}i", value.real(), value.imag());
  }
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const NDArray& array) {
  std::vector<std::string> shown;
  dispatch(array.dtype(), [&]<class T>(T /*unused*/) {
    const auto values = array.read<T>();
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (i == values_at_each_end && values.size() > 2 * values_at_each_end + 1) {
        shown.emplace_back("...");
        i = values.size() - values_at_each_end;
      }
      shown.push_back(format_element(values[i]));
    }
  });
  return out << fmt::format("{} [{}]", to_string(array.spec()), fmt::join(shown, ", "));
}

}  // namespace ndcl
