#include "overlay.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "ndcl/data/difference.hpp"

namespace ndcl::cli {
namespace {

/// The golden angle keeps the hues of near numbers apart.
std::array<double, 3> colour_of(double label) {
  std::array<double, 3> colour{};
  for (double turns = label * std::numbers::phi; double& part : colour) {
    part = std::clamp(0.5 + 0.9 * std::cos(2 * std::numbers::pi * turns), 0.0, 1.0);
    turns += 1.0 / 3;
  }
  return colour;
}

Slices slices_of(const XData& labels, const XData& image, const Arguments& arguments) try {
  const Shape& shape = image.array().shape();
  const NDArray placed = laid_out_like(labels, {image.array().spec(), image.geometry()});
  std::vector<std::size_t> strides(std::max(shape.rank(), placed.shape().rank()));
  for (std::size_t axis = 0; axis < strides.size(); ++axis) {
    const std::size_t length = placed.shape()[axis];
    if ((length != 1 && length != shape[axis]) || is_complex(placed.dtype()))
      throw UsageError(fmt::format("a {} array does not label the {} image",
                                   to_string(labels.array().spec()), to_string(shape)));
    if (length > 1) strides[axis] = placed.shape().stride(axis);
  }
  return {image, arguments, placed, strides};
} catch (const UsageError& error) {
  throw UsageError(fmt::format("--labels: {}", error.what()));
}

}  // namespace

Overlay::Overlay(const XData& labels, const XData& image, const Arguments& arguments)
    : slices_(slices_of(labels, image, arguments)) {}

void Overlay::draw(Canvas& canvas, std::size_t slice, std::size_t top, std::size_t left,
                   const Shape& tile) const {
  const Shape& shape = slices_.shape;
  const auto label_at = [&](std::size_t y, std::size_t x) {
    return slices_
        .values[(slice * shape[1] + std::min(x, tile[1] - 1) * shape[1] / tile[1]) * shape[0] +
                std::min(y, tile[0] - 1) * shape[0] / tile[0]];
  };
  for (std::size_t x = 0; x < tile[1]; ++x) {
    for (std::size_t y = 0; y < tile[0]; ++y) {
      const double label = label_at(y, x);
      if (label == 0 || !std::isfinite(label)) continue;
      const bool is_inside = label_at(y + 1, x) == label && label_at(y, x + 1) == label &&
                             label_at(std::max<std::size_t>(y, 1) - 1, x) == label &&
                             label_at(y, std::max<std::size_t>(x, 1) - 1) == label;
      canvas.tint(top + y, left + x, colour_of(label), is_inside ? 0.3 : 1);
    }
  }
}

}  // namespace ndcl::cli
