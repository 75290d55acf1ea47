#include "ops/declarations.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "ndcl/core/error.hpp"

namespace ndcl {

void declare_size(Parameters& parameters, PerAxis<int>& size) {
  parameters.add("size", size, "Window length n: n/2 elements before the centre and (n-1)/2 after.",
                 {1, max_window});
}

void declare_border(Parameters& parameters, PerAxis<Border>& border, double& cval) {
  parameters.add("border", border, "What lies outside the array.");
  parameters.add("cval", cval, "The value outside the array for border=constant.");
}

void declare_nan(Parameters& parameters, NanPolicy& nan) {
  parameters.add("nan", nan, "Whether a NaN makes the result NaN or is left out.");
}

void declare_gaussian(Parameters& parameters, PerAxis<double>& sigma, double& truncate) {
  parameters.add("sigma", sigma, "The standard deviation in elements; 0 skips an axis.",
                 {.min = 0});
  parameters.add("truncate", truncate, "The window's radius in sigmas.", {.min = 0});
}

void declare_axes(Parameters& parameters, std::vector<int>& axes) {
  parameters.add("axes", axes, "The axes to work along, counted from 0; by default all.",
                 {0, Shape::max_rank - 1});
}

std::vector<std::size_t> chosen_axes(const std::vector<int>& listed, const Shape& shape) {
  std::vector<std::size_t> axes;
  for (std::size_t axis = 0; axis < Shape::max_rank; ++axis) {
    const auto times = std::ranges::count(listed, static_cast<int>(axis));
    if (times > 1)
      throw UsageError(fmt::format("axes={} names axis {} twice", fmt::join(listed, ","), axis));
    if ((listed.empty() || times == 1) && shape[axis] != 1) axes.push_back(axis);
  }
  return axes;
}

bool is_chosen(const std::vector<int>& listed, const Shape& shape, std::size_t axis) {
  return std::ranges::count(chosen_axes(listed, shape), axis) > 0;
}

}  // namespace ndcl
