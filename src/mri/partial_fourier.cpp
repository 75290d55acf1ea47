#include "mri/partial_fourier.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "data/axes.hpp"
#include "ndcl/mri/encoding.hpp"
#include "ndcl/ops/filter/gaussian.hpp"
#include "ndcl/ops/fourier/fft.hpp"
#include "ndcl/ops/measure/reduce.hpp"
#include "ndcl/ops/pointwise/arithmetic.hpp"
#include "ndcl/ops/pointwise/elementary.hpp"
#include "ndcl/ops/pointwise/expr.hpp"
#include "ndcl/process/names.hpp"
#include "ndcl/process/pipeline.hpp"

namespace ndcl::detail {
namespace {

/// Of an axis. Scanners leave out an eighth or more.
constexpr double least_asymmetry = 0.1;
constexpr long least_middle = 2;
/// Random sampling puts this many of its outermost lines on one side once in 8000 times.
constexpr std::size_t least_random_lines = 14;
constexpr std::size_t least_regular_lines = 4;
/// Each halves what is missing.
constexpr int pocs_rounds = 6;
/// In pixels.
constexpr double trust_sigma = 4;

/// Those along an axis that have any sample, in rising order.
std::vector<long> frequencies_along(const HostView<const bool>& mask, std::size_t axis) {
  const std::size_t stride = mask.shape().stride(axis);
  std::vector<bool> has_samples(mask.shape()[axis]);
  for (std::size_t i = 0; i < mask.size(); ++i) {
    if (mask[i]) has_samples[i / stride % has_samples.size()] = true;
  }
  std::vector<long> frequencies;
  for (std::size_t place = 0; place < has_samples.size(); ++place) {
    if (has_samples[place])
      frequencies.push_back(static_cast<long>(place - has_samples.size() / 2));
  }
  return frequencies;
}

/// Whether the lines without a mirror image are too many, or too even, to be chance.
bool is_one_sided(std::vector<long> frequencies, long reach) {
  std::erase_if(frequencies, [&](long one) { return std::abs(one) <= reach; });
  if (frequencies.size() >= least_random_lines) return true;
  if (frequencies.size() < least_regular_lines) return false;
  std::adjacent_difference(frequencies.begin(), frequencies.end(), frequencies.begin());
  return std::equal(frequencies.begin() + 2, frequencies.end(), frequencies.begin() + 1);
}

}  // namespace

std::optional<PartialFourier> PartialFourier::of(const NDArray& mask) {
  PartialFourier partial;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::size_t length = mask.shape()[axis];
    const std::vector<long> frequencies = frequencies_along(mask.read<bool>(), axis);
    if (frequencies.empty()) continue;
    const Band band = partial.bands_.at(axis) = {frequencies.front(), frequencies.back()};
    const auto excess = static_cast<double>(std::abs(band.high + band.low));
    if (band.reach() >= least_middle && excess >= least_asymmetry * static_cast<double>(length) &&
        is_one_sided(frequencies, band.reach()))
      partial.shape_ = partial.shape_.with(axis, length);
  }
  return partial.shape_.count() > 1 ? std::optional(partial) : std::nullopt;
}

PartialFourier PartialFourier::narrowed() const {
  PartialFourier narrow = *this;
  for (Band& band : narrow.bands_) {
    long& short_end = -band.low < band.high ? band.low : band.high;
    short_end = short_end * 3 / 4;
  }
  return narrow;
}

NDArray PartialFourier::profile(float (*factor)(const Band&, long)) const {
  std::vector<float> values(shape_.count(), 1);
  for (std::size_t i = 0; i < values.size(); ++i) {
    for (std::size_t axis = 0, rest = i; axis < 3; rest /= shape_[axis++]) {
      const auto frequency = static_cast<long>(rest % shape_[axis] - shape_[axis] / 2);
      if (shape_[axis] > 1) values[i] *= factor(bands_.at(axis), frequency);
    }
  }
  return {shape_, std::move(values)};
}

NDArray PartialFourier::acquired() const {
  return profile([](const Band& band, long frequency) {
    return frequency >= band.low && frequency <= band.high ? 1.0F : 0.0F;
  });
}

Axes PartialFourier::axes() const {
  Axes partial;
  for (const std::size_t axis : long_axes(shape_)) partial.push_back(static_cast<int>(axis));
  return partial;
}

NDArray PartialFourier::completed(const CLapp& app, const NDArray& images) const {
  const NDArray window = profile([](const Band& band, long frequency) {
    const float distance = static_cast<float>(frequency) / static_cast<float>(band.reach() + 1);
    return std::abs(distance) < 1 ? (1 + std::cos(std::numbers::pi_v<float> * distance)) / 2 : 0;
  });
  const Fft there({axes(), true});
  const Ifft back({axes(), true});
  const auto named = Operand::named;
  Pipeline steps = there | Keep({"spectrum"}) | Multiply({named("window")}) | back |
                   Expr({"abs(x) > 0 ? x / abs(x) : 1"}) | Keep({"phase"}) | Use({named("in")});
  for (int i = 0; i < pocs_rounds; ++i) {
    steps = steps | Expr({"real(x * conj(p)) * p", {{"p", named("phase")}}}) | there |
            Expr({"kept != 0 ? s : x", {{"kept", named("kept")}, {"s", named("spectrum")}}}) | back;
  }
  const NDArray kept = acquired();
  return steps.run(app, images, {{"window", window}, {"kept", kept}});
}

NDArray PartialFourier::completed_where_trusted(const CLapp& app, const NDArray& images) const {
  const auto named = Operand::named;
  const auto within = [&](const NDArray& band, const NDArray& whole) {
    return (Fft({axes(), true}) | Multiply({named("band")}) | Ifft({axes(), true}))
        .run(app, whole, {{"band", band}});
  };
  const PartialFourier narrow = narrowed();
  const NDArray fewer = narrow.acquired();
  const NDArray held = Subtract({named("fewer")}).run(app, acquired(), {{"fewer", fewer}});
  const NDArray actual = within(held, images);
  const NDArray predicted = within(held, narrow.completed(app, within(fewer, images)));

  std::vector<double> sigma(images.shape().rank());
  for (std::size_t axis = 0; axis < 3; ++axis)
    sigma[axis] = images.shape()[axis] > 1 ? trust_sigma : 0;
  const Pipeline near_product =
      Expr({"x * conj(p)", {{"p", named("p")}}}) | Real() |
      Reduce({Reduction::sum, {Encoding::coil_axis, Encoding::set_axis}}) |
      Gaussian({.sigma = sigma, .truncate = 2, .border = Border::wrap});
  const NDArray agreement = near_product.run(app, actual, {{"p", predicted}});
  const NDArray power = near_product.run(app, predicted, {{"p", predicted}});

  // The factor that fits the prediction best is cubed, since the missing side lies further out.
  const NDArray trust = Expr({"x > 0 ? pow(fmin(x / p, 1), 3) : 0", {{"p", named("p")}}})
                            .run(app, agreement, {{"p", power}});
  return Expr({"old + trust * (x - old)", {{"old", named("old")}, {"trust", named("trust")}}})
      .run(app, completed(app, images), {{"old", images}, {"trust", trust}});
}

}  // namespace ndcl::detail
