// Where two spokes cross, their samples must be equal in every coil. That tells the delays, as in
// RING: Rosenzweig, Holme and Uecker, Magnetic Resonance in Medicine 81 (2019), 1898.

#include "scans/delays.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <vector>

#include "data/axes.hpp"
#include "mri/mask.hpp"
#include "mri/scatter.hpp"

namespace ndcl::detail {
namespace {

/// In the plane of k-space, in cycles per field of view.
using Point = std::complex<double>;

constexpr std::size_t least_spokes = 8;
constexpr std::size_t most_spokes = 64;
constexpr std::size_t partners = 3;
constexpr double most_shift = 3;
constexpr double least_shift = 0.02;
/// A spoke is known this far from its middle, at so many places for each cycle.
constexpr double profile_reach = 8;
constexpr double profile_rate = 16;
constexpr auto profile_length = static_cast<std::size_t>(2 * profile_reach * profile_rate) + 1;
constexpr long sinc_radius = 12;

double cross(Point a, Point b) {
  return (std::conj(a) * b).imag();
}

Point shift_of(Point direction, const Delays& delays) {
  const auto [xx, yy, xy] = delays;
  return {xx * direction.real() + xy * direction.imag(),
          xy * direction.real() + yy * direction.imag()};
}

double sinc(double x) {
  return x == 0 ? 1 : std::sin(std::numbers::pi * x) / (std::numbers::pi * x);
}

/// A readout's evenly spaced points.
struct Line {
  Point first;
  Point step;
};

/// The readouts of a trajectory, each by the index of its first point.
class ReadoutPoints {
 public:
  explicit ReadoutPoints(const KData& kspace)
      : values_(kspace.trajectory().value().read<double>()),
        shape_(std::span(values_.shape().begin() + 1, values_.shape().end())),
        stride_(shape_.stride(find_axis(kspace.axes(), Axis::x).value())),
        length_(kspace.length(Axis::x)) {}

  [[nodiscard]] const Shape& shape() const { return shape_; }

  [[nodiscard]] Line line(std::size_t first) const {
    return {at(first, 0),
            (at(first, length_ - 1) - at(first, 0)) / static_cast<double>(length_ - 1)};
  }

  /// Whether it is straight, and passes the centre with samples to spare on both sides.
  [[nodiscard]] bool is_spoke(std::size_t first) const {
    const auto [start, step] = line(first);
    for (std::size_t i = 0; i < length_; ++i) {
      if (!(std::abs(at(first, i) - start - static_cast<double>(i) * step) < 0.05)) return false;
    }
    const Point direction = step / std::abs(step);
    return std::abs(step) < 1.1 && std::abs(cross(start, direction)) < most_shift &&
           (start / direction).real() < -2 * most_shift &&
           (at(first, length_ - 1) / direction).real() > 2 * most_shift;
  }

 private:
  [[nodiscard]] Point at(std::size_t first, std::size_t sample) const {
    const std::size_t index = 2 * (first + sample * stride_);
    return {values_[index], values_[index + 1]};
  }

  HostView<const double> values_;
  Shape shape_;
  std::size_t stride_;
  std::size_t length_;
};

struct Spoke {
  Point direction;
  /// The point nearest to the centre.
  Point middle;
  /// All coils' values at each place round that point.
  std::vector<std::complex<double>> profile;
};

template <class Value>
Spoke spoke_of(const KData& kspace, const HostView<const Value>& values, std::size_t first,
               const Line& line) {
  const auto stride = [&](Axis name) {
    return values.shape().stride(find_axis(kspace.axes(), name).value_or(0));
  };
  const std::size_t along = stride(Axis::x);
  const std::size_t across = stride(Axis::coil);
  const std::size_t coils = kspace.length(Axis::coil);
  const auto length = static_cast<long>(kspace.length(Axis::x));
  const double centre = -(line.first / line.step).real();
  Spoke spoke{line.step / std::abs(line.step), line.first + centre * line.step,
              std::vector<std::complex<double>>(profile_length * coils)};
  for (std::size_t place = 0; place < profile_length; ++place) {
    const double at =
        centre + (static_cast<double>(place) / profile_rate - profile_reach) / std::abs(line.step);
    const long end = std::min(length, std::lround(at) + sinc_radius);
    for (long i = std::max(0L, std::lround(at) - sinc_radius + 1); i < end; ++i) {
      const double distance = at - static_cast<double>(i);
      const double weight = sinc(distance) * sinc(distance / sinc_radius);
      for (std::size_t coil = 0; coil < coils; ++coil)
        spoke.profile[place * coils + coil] +=
            weight * std::complex<double>(values[first + i * along + coil * across]);
    }
  }
  return spoke;
}

/// The first that hold samples, of the middle slice and the first echo. Empty if a readout is no
/// spoke.
std::vector<Spoke> first_spokes(const KData& kspace) {
  const NDArray& samples = kspace.array();
  const ReadoutPoints points(kspace);
  const std::size_t readouts = kspace.length(Axis::y);
  std::vector<Spoke> spokes;
  for (std::size_t i = 0; i < readouts * kspace.length(Axis::time) && spokes.size() < most_spokes;
       ++i) {
    std::size_t first = 0;
    for (const auto& [name, place] : {std::pair(Axis::y, i % readouts),
                                      {Axis::time, i / readouts},
                                      {Axis::z, kspace.length(Axis::z) / 2},
                                      {Axis::slice, kspace.length(Axis::slice) / 2}})
      first += place * samples.shape().stride(find_axis(kspace.axes(), name).value_or(0));
    const auto& mask = kspace.mask();
    if (mask && !mask->read<bool>()[broadcast_index(mask->shape(), samples.shape(), first)])
      continue;
    const std::size_t own = broadcast_index(points.shape(), samples.shape(), first);
    if (!points.is_spoke(own)) return {};
    Spoke spoke =
        samples.dtype() == DType::complex64
            ? spoke_of(kspace, samples.read<std::complex<float>>(), first, points.line(own))
            : spoke_of(kspace, samples.read<std::complex<double>>(), first, points.line(own));
    if (std::ranges::count(spoke.profile, 0.0) < std::ssize(spoke.profile))
      spokes.push_back(std::move(spoke));
  }
  return spokes;
}

class Crossings {
 public:
  /// Each spoke meets the next few that are steep to it, between which the object changes least.
  explicit Crossings(const std::vector<Spoke>& spokes)
      : coils_(spokes.front().profile.size() / profile_length) {
    for (auto one = spokes.begin(); one != spokes.end(); ++one) {
      const std::size_t enough = pairs_.size() + partners;
      for (auto other = one + 1; other != spokes.end() && pairs_.size() < enough; ++other) {
        if (std::abs(cross(one->direction, other->direction)) > 0.7)
          pairs_.emplace_back(&*one, &*other);
      }
    }
  }

  /// The squared differences at the crossings, over the power there. About 1 is no agreement.
  [[nodiscard]] double mismatch(const Delays& delays) const {
    double difference = 0;
    double power = 0;
    for (const auto& [one, other] : pairs_) {
      const Point apart =
          other->middle - one->middle + shift_of(other->direction - one->direction, delays);
      const double sine = cross(one->direction, other->direction);
      const double a = cross(apart, other->direction) / sine;
      const double b = cross(apart, one->direction) / sine;
      if (std::max(std::abs(a), std::abs(b)) >= profile_reach) return 1;
      for (std::size_t coil = 0; coil < coils_; ++coil) {
        const std::complex<double> first = value_at(*one, a, coil);
        const std::complex<double> second = value_at(*other, b, coil);
        // Spokes of a round object agree anywhere, and the centre then wins by its power.
        difference += std::norm(first - second) + 1e-5 * std::norm(value_at(*one, 0, coil));
        power += std::norm(first) + std::norm(second);
      }
    }
    return power > 0 ? difference / power : 1;
  }

 private:
  [[nodiscard]] std::complex<double> value_at(const Spoke& spoke, double distance,
                                              std::size_t coil) const {
    const double place = (distance + profile_reach) * profile_rate;
    const std::size_t before = std::min(static_cast<std::size_t>(place), profile_length - 2);
    const std::complex<double>* const value = &spoke.profile[before * coils_ + coil];
    return value[0] + (place - static_cast<double>(before)) * (value[coils_] - value[0]);
  }

  std::size_t coils_;
  std::vector<std::pair<const Spoke*, const Spoke*>> pairs_;
};

/// A coarse grid finds the valley, and ever smaller steps its bottom.
Delays best_delays(const Crossings& crossings) {
  constexpr double coarse = 0.5;
  constexpr auto steps = static_cast<int>(most_shift / coarse);
  Delays best{};
  double least = crossings.mismatch(best);
  const auto improves = [&](const Delays& tried) {
    const double mismatch = crossings.mismatch(tried);
    if (!(mismatch < least)) return false;
    least = mismatch;
    best = tried;
    return true;
  };
  for (int x = -steps; x <= steps; ++x) {
    for (int y = -steps; y <= steps; ++y) improves({x * coarse, y * coarse, 0});
  }
  constexpr std::array<Delays, 4> ways{{{1, 1, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  for (double step = coarse / 2; step > 1e-3;) {
    bool has_moved = false;
    for (const auto& [xx, yy, xy] : ways) {
      for (const double by : {step, -step})
        has_moved |= improves({best[0] + by * xx, best[1] + by * yy, best[2] + by * xy});
    }
    if (!has_moved) step /= 2;
  }
  return best;
}

}  // namespace

std::optional<Delays> estimate_delays(const KData& kspace) {
  const auto& trajectory = kspace.trajectory();
  if (!trajectory || trajectory->shape()[0] != 2 || kspace.length(Axis::x) < 2) return std::nullopt;
  const std::vector<Spoke> spokes = first_spokes(kspace);
  if (spokes.size() < least_spokes) return std::nullopt;
  const Crossings crossings(spokes);
  const Delays delays = best_delays(crossings);
  const bool is_clear = crossings.mismatch(delays) < std::min(0.1, crossings.mismatch({}) / 2);
  const bool matters =
      std::ranges::any_of(delays, [](double one) { return std::abs(one) > least_shift; });
  return is_clear && matters ? std::optional(delays) : std::nullopt;
}

void apply_delays(KData& kspace, const Delays& delays) {
  const Shape size = image_size_of(kspace);
  NDArray moved = kspace.trajectory().value().clone();
  {
    const ReadoutPoints points(kspace);
    const std::size_t stride = points.shape().stride(find_axis(kspace.axes(), Axis::x).value());
    const std::size_t length = kspace.length(Axis::x);
    const auto values = moved.update<double>();
    for (std::size_t i = 0; i < points.shape().count(); ++i) {
      const Point step = points.line(i - i / stride % length * stride).step;
      const Point shift = step != 0.0 ? shift_of(step / std::abs(step), delays) : 0;
      // The spectrum of an image of pixels goes on at the band's other end.
      values[2 * i] = std::remainder(values[2 * i] + shift.real(), static_cast<double>(size[0]));
      values[2 * i + 1] =
          std::remainder(values[2 * i + 1] + shift.imag(), static_cast<double>(size[1]));
    }
  }
  kspace.set_trajectory(std::move(moved));
  kspace.set_image_size(size);
}

}  // namespace ndcl::detail
