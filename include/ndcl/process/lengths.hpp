#pragma once

#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "ndcl/core/parameters.hpp"

#pragma GCC visibility push(default)
namespace ndcl {

namespace detail {
/// Empty unless some value has a unit.
std::vector<Length> parse_lengths(std::string_view text);
/// In elements, as a PerAxis takes them beside the step's `axes`.
std::vector<double> count_elements(const std::vector<Length>& lengths, bool is_window,
                                   const Resolver& resolver);
}  // namespace detail

/// A PerAxis that counts elements, and may be given in units instead. Planning turns those into
/// elements by the array's spacing, and for whole numbers into the nearest odd one.
template <class T>
class Lengths : public PerAxis<T> {
 public:
  using PerAxis<T>::PerAxis;
  Lengths(PerAxis<T> elements) : PerAxis<T>(std::move(elements)) {}
  Lengths(Length length) : Lengths(std::vector{std::move(length)}) {}
  Lengths(std::vector<Length> lengths)
      : PerAxis<T>(std::vector<T>()), measured_(std::move(lengths)) {}

  /// If it has these, it has no `values`.
  [[nodiscard]] const std::vector<Length>& measured() const { return measured_; }

 private:
  std::vector<Length> measured_;
};

template <class T>
struct ParameterType<Lengths<T>> {
  using Elements = ParameterType<PerAxis<T>>;
  static constexpr auto kind = ParameterKind::length;
  static constexpr bool is_list = true;
  static constexpr bool is_per_axis = true;

  static Lengths<T> parse(std::string_view text, Limits limits) {
    std::vector<Length> measured = detail::parse_lengths(text);
    if (measured.empty()) return Elements::parse(text, limits);
    return measured;
  }
  static std::string format(const Lengths<T>& lengths) { return to_string(to_value(lengths)); }
  static std::string describe(Limits limits) {
    return Elements::describe(limits) + ", or a length such as 6mm";
  }
  static ParameterValue to_value(const Lengths<T>& lengths) {
    const std::vector<Length>& measured = lengths.measured();
    if (measured.empty()) return Elements::to_value(lengths);
    return measured.size() == 1 ? ParameterValue(measured.front()) : ParameterValue(measured);
  }

  static bool resolve(Lengths<T>& lengths, detail::Resolver& resolver) {
    if (lengths.measured().empty()) return false;
    std::vector<T> elements;
    for (const double count :
         detail::count_elements(lengths.measured(), std::is_integral_v<T>, resolver))
      elements.push_back(static_cast<T>(count));
    lengths = elements;
    return true;
  }
};

}  // namespace ndcl
#pragma GCC visibility pop
