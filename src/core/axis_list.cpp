#include "core/axis_list.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "ndcl/core/error.hpp"
#include "ndcl/core/per_axis.hpp"

namespace ndcl {
namespace {

[[noreturn]] void refuse_unresolved(std::string_view what) {
  throw UsageError(fmt::format(
      "{} needs the array's geometry; use outline, plan or run, which can be given that", what));
}

}  // namespace

std::vector<std::size_t> listed_axes(std::span<const int> listed) {
  for (const int axis : listed) {
    if (axis < 0) refuse_unresolved("an axis that is given by its role");
    if (std::cmp_greater_equal(axis, Shape::max_rank))
      throw UsageError(fmt::format("axes count from 0 up to {}", Shape::max_rank - 1));
    if (std::ranges::count(listed, axis) > 1)
      throw UsageError(fmt::format("axes={} names axis {} twice", fmt::join(listed, ","), axis));
  }
  return {listed.begin(), listed.end()};
}

std::vector<std::size_t> chosen_axes(std::span<const int> listed, const Shape& shape) {
  std::vector<std::size_t> axes = listed_axes(listed);
  if (axes.empty()) {
    axes.resize(shape.rank());
    std::iota(axes.begin(), axes.end(), 0);
  }
  std::erase_if(axes, [&](std::size_t axis) { return shape[axis] == 1; });
  std::ranges::sort(axes);
  return axes;
}

bool is_chosen(std::span<const int> listed, const Shape& shape, std::size_t axis) {
  return std::ranges::count(chosen_axes(listed, shape), axis) > 0;
}

std::vector<std::size_t> detail::axes_of_values(std::string_view name, std::size_t count,
                                                const Shape& shape, std::span<const int> axes) {
  if (count == 0) refuse_unresolved(fmt::format("{} has no value, or a unit that", name));
  if (count == 1) {
    std::vector<std::size_t> chosen = chosen_axes(axes, shape);
    std::erase_if(chosen, [&](std::size_t axis) { return shape[axis] == 0; });
    return chosen;
  }
  if (!axes.empty() && count != axes.size()) {
    throw UsageError(
        fmt::format("{} has {} values, but axes lists {}; give one value, or one for each of those",
                    name, count, axes.size()));
  }
  if (!axes.empty()) return listed_axes(axes);
  if (count < shape.significant_rank() || count > Shape::max_rank) {
    throw UsageError(fmt::format(
        "{} has {} values, but the array is {}; give one value, or one for each of its {} axes",
        name, count, to_string(shape), shape.significant_rank()));
  }
  std::vector<std::size_t> all(count);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

}  // namespace ndcl
