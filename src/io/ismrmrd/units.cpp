#include "io/ismrmrd/units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>

#include "ndcl/core/error.hpp"

namespace ndcl {

std::array<double, 3> factors_to_cycles(const ScanHeader& header,
                                        const std::array<double, 2>& reach) {
  using Factors = std::array<double, 3>;
  const auto times = [](const auto& lengths, double factor) {
    return Factors{static_cast<double>(lengths[0]) * factor,
                   static_cast<double>(lengths[1]) * factor,
                   static_cast<double>(lengths[2]) * factor};
  };
  const ScanHeader::Space& wanted = header.reconstructed;
  const ScanHeader::Space& encoded = header.encoded;
  const double share =
      encoded.field[0] > 0 && wanted.field[0] > 0 ? wanted.field[0] / encoded.field[0] : 1;
  constexpr double per_radian = std::numbers::inv_pi / 2;
  // The usual three come first: per pixel, radians, and per field of view. Then a band that ends at
  // 1, cycles per oversampled field of view, and cycles or radians per mm and per m.
  constexpr std::size_t usual = 3;
  const std::array units{times(wanted.matrix, 1),
                         times(wanted.matrix, per_radian),
                         Factors{1, 1, 1},
                         times(wanted.matrix, 0.5),
                         Factors{share, share, 1},
                         times(wanted.field, 1),
                         times(wanted.field, per_radian),
                         times(wanted.field, 1e-3),
                         times(wanted.field, 1e-3 * per_radian)};
  const auto filled = [&](const Factors& unit) {
    return 2 * std::max(reach[0] * unit[0] / static_cast<double>(wanted.matrix[0]),
                        reach[1] * unit[1] / static_cast<double>(wanted.matrix[1]));
  };
  // The wanted matrix may be finer than what was encoded.
  const double encoded_band = std::min(
      1.0, share * static_cast<double>(encoded.matrix[0]) / static_cast<double>(wanted.matrix[0]));
  const double slack = 0.02 + 2 / static_cast<double>(wanted.matrix[0]);
  for (const double band : {1.0, encoded_band}) {
    for (const Factors& unit : units) {
      if (std::abs(filled(unit) - band) <= slack * band) return unit;
    }
  }
  for (const Factors& unit : std::span(units).first(usual)) {
    if (filled(unit) > 0.8 && filled(unit) < 1) return unit;
  }
  throw UsageError(
      fmt::format("the file's trajectory reaches {:.4g}, which in no usual unit is the band of its "
                  "{}x{} matrix; "
                  "give the trajectory's units",
                  std::max(reach[0], reach[1]), wanted.matrix[0], wanted.matrix[1]));
}

}  // namespace ndcl
