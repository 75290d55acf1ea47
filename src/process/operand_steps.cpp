#include "process/operand_steps.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "data/axes.hpp"
#include "ndcl/core/error.hpp"

namespace ndcl::detail {

std::string permuting(const AxisOrder& order) {
  return std::ranges::is_sorted(order) ? ""
                                       : fmt::format("permute order={}", fmt::join(order, ","));
}

std::string placing(const AxisPlacement& placement, std::size_t rank) {
  std::string turning = permuting(placement.order(rank));
  if (placement.flipped.empty()) return turning;
  return fmt::format("flip axes={}{}{}", fmt::join(placement.flipped, ","),
                     turning.empty() ? "" : " ", turning);
}

Respacing respacing(const ArrayInfo& operand, const ArrayInfo& data,
                    const std::vector<std::size_t>& along, Pairing pairing) {
  const Shape& old = operand.spec.shape;
  const std::size_t rank = old.significant_rank();
  std::vector<double> ratios = spacing_ratios(operand.geometry, data.geometry, along);
  const std::vector<std::size_t> axes = long_axes(old);
  const auto other =
      std::ranges::find_if(axes, [&](std::size_t axis) { return ratios[axis] != 1; });
  if (other == axes.end() || old.count() == 0) return {};
  if (pairing == Pairing::window || rank > 3) {
    throw UsageError(fmt::format(
        "its spacing along axis {} is {:.4g} times the data's; resize it, or convert it "
        "to .npy to apply it element by element",
        *other, 1 / ratios[*other]));
  }

  const bool is_psf = pairing == Pairing::psf;
  const auto centre = [&](std::size_t length) {
    const double middle = static_cast<double>(length - 1) / 2;
    return is_psf ? std::ceil(middle) : middle;
  };
  std::vector<double> spacing = operand.geometry.spacing;
  std::vector<double> sigmas(rank);
  std::vector<std::size_t> lengths(rank, 1);
  std::vector<double> matrix((rank + 1) * (rank + 1));
  matrix.back() = 1;
  for (const std::size_t axis : axes) {
    const double ratio = ratios[axis];
    const auto radius = static_cast<std::size_t>(std::lround(centre(old[axis]) / ratio));
    lengths[axis] = ratio == 1 ? old[axis] : is_psf ? 2 * radius + 1 : data.spec.shape[along[axis]];
    if (ratio != 1) spacing[axis] *= ratio;
    // A larger element averages over its width.
    sigmas[axis] = std::sqrt(std::max(0.0, ratio * ratio - 1) / 12);
    matrix[axis * (rank + 2)] = ratio;
    matrix[axis * (rank + 1) + rank] = centre(old[axis]) - ratio * centre(lengths[axis]);
  }
  return {fmt::format("gaussian sigma={} warp transforms={} shape={} method=cubic border={}",
                      fmt::join(sigmas, ","), fmt::join(matrix, ","), fmt::join(lengths, ","),
                      is_psf ? "constant" : "nearest"),
          spacing};
}

}  // namespace ndcl::detail
