#pragma once

#include <initializer_list>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "ndcl/core/shape.hpp"

#pragma GCC visibility push(default)
namespace ndcl {

namespace detail {
/// The axis that each of `count` values is for, or those that a single value is for.
std::vector<std::size_t> axes_of_values(std::string_view name, std::size_t count,
                                        const Shape& shape, std::span<const int> axes);
}  // namespace detail

/// One value for every axis longer than 1, or a list with one value per axis.
template <class T>
class PerAxis {
 public:
  PerAxis(T value) : values_{value} {}
  PerAxis(std::initializer_list<T> values) : values_(values) {}
  PerAxis(std::vector<T> values) : values_(std::move(values)) {}

  /// The values as given.
  [[nodiscard]] const std::vector<T>& values() const { return values_; }

  /// A value for each of the `Shape::max_rank` axes, `neutral` where none applies. If `axes` are
  /// listed, the values are for those alone. Throws UsageError, naming the parameter `name`, if a
  /// list does not fit.
  [[nodiscard]] std::vector<T> resolve(const Shape& shape, T neutral, std::string_view name,
                                       std::span<const int> axes = {}) const {
    std::vector<T> resolved(Shape::max_rank, neutral);
    std::size_t next = 0;
    for (const std::size_t axis : detail::axes_of_values(name, values_.size(), shape, axes))
      resolved[axis] = values_[values_.size() > 1 ? next++ : 0];
    return resolved;
  }

 private:
  std::vector<T> values_;
};

}  // namespace ndcl
#pragma GCC visibility pop
