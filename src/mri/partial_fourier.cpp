#include "mri/partial_fourier.hpp"

#include <cmath>
#include <numbers>

#include "ndcl/process/pipeline.hpp"

namespace ndcl::detail {
namespace {

/// Of an axis. Scanners leave out an eighth or more, and random sampling seldom as much.
constexpr double least_asymmetry = 0.1;
constexpr std::size_t least_middle = 2;
/// Each halves what is missing.
constexpr int pocs_rounds = 6;

/// Of the places along an axis that have any sample.
struct AcquiredRange {
  std::size_t first = SIZE_MAX;
  std::size_t last = 0;
  std::size_t longest_step = 0;
};

AcquiredRange range_along(const HostView<const bool>& mask, std::size_t axis) {
  const std::size_t stride = mask.shape().stride(axis);
  std::vector<bool> has_samples(mask.shape()[axis]);
  for (std::size_t i = 0; i < mask.size(); ++i) {
    if (mask[i]) has_samples[i / stride % has_samples.size()] = true;
  }
  AcquiredRange range;
  for (std::size_t place = 0; place < has_samples.size(); ++place) {
    if (!has_samples[place]) continue;
    if (range.first < place) range.longest_step = std::max(range.longest_step, place - range.last);
    range.first = std::min(range.first, place);
    range.last = place;
  }
  return range;
}

}  // namespace

std::optional<PartialFourier> PartialFourier::of(const NDArray& mask) {
  const Shape& shape = mask.shape();
  std::array<AcquiredRange, 3> ranges;
  Shape partial{1, 1, 1};
  std::array<std::size_t, 3> reaches{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (shape[axis] == 1) continue;
    const auto [first, last, longest_step] = ranges.at(axis) = range_along(mask.read<bool>(), axis);
    const std::size_t centre = shape[axis] / 2;
    if (first == SIZE_MAX || first + least_middle > centre || last < centre + least_middle)
      continue;
    reaches.at(axis) = std::min(centre - first, last - centre);
    const std::size_t excess = last - first - 2 * reaches.at(axis);
    if (excess > longest_step &&
        static_cast<double>(excess) >= least_asymmetry * static_cast<double>(shape[axis]))
      partial = partial.with(axis, shape[axis]);
  }
  if (partial.count() == 1) return std::nullopt;

  std::vector<bool> is_acquired(partial.count(), true);
  std::vector<float> window(partial.count(), 1);
  for (std::size_t i = 0; i < partial.count(); ++i) {
    for (std::size_t axis = 0, rest = i; axis < 3; rest /= partial[axis++]) {
      if (partial[axis] == 1) continue;
      const std::size_t place = rest % partial[axis];
      const auto distance = static_cast<float>(static_cast<long>(place - partial[axis] / 2)) /
                            static_cast<float>(reaches.at(axis) + 1);
      if (place < ranges.at(axis).first || place > ranges.at(axis).last) is_acquired[i] = false;
      window[i] *=
          std::abs(distance) < 1 ? (1 + std::cos(std::numbers::pi_v<float> * distance)) / 2 : 0;
    }
  }
  return PartialFourier{{partial, std::move(is_acquired)}, {partial, std::move(window)}};
}

NDArray PartialFourier::completed(const CLapp& app, const NDArray& images) const {
  std::string axes;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (window.shape()[axis] > 1) axes += (axes.empty() ? "axes=" : ",") + std::to_string(axis);
  }
  const std::string there = " fft centered=true " + axes;
  const std::string back = " ifft centered=true " + axes;
  std::string text = there + " keep as=spectrum multiply value=@window" + back +
                     " expr code='abs(x) > 0 ? x / abs(x) : 1' keep as=phase use from=@in";
  const std::string round = " expr code='real(x * conj(p)) * p' p=@phase" + there +
                            " expr code='kept != 0 ? s : x' kept=@kept s=@spectrum" + back;
  for (int i = 0; i < pocs_rounds; ++i) text += round;
  return Pipeline::parse(text).run(app, images, {{"window", window}, {"kept", is_acquired}});
}

}  // namespace ndcl::detail
