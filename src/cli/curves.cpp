#include "curves.hpp"

#include <fmt/format.h>

#include <cmath>

#include "canvas.hpp"
#include "ndcl/core/error.hpp"

namespace ndcl::cli {
namespace {

constexpr std::size_t curve_width = 768;
constexpr std::size_t curve_height = 96;
constexpr std::size_t curve_pitch = curve_height + Canvas::line_height + 8;
constexpr std::size_t most_curves = 64;
constexpr std::uint8_t zero_grey = 80;

/// Values that are not finite leave a gap.
void draw_curve(Canvas& canvas, std::size_t top, const std::string& name,
                std::span<const double> values) {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  for (const double value : values) {
    if (std::isfinite(value))
      std::tie(low, high) = std::pair(std::min(low, value), std::max(high, value));
  }
  canvas.write(
      top, 0, curve_width,
      low > high ? name + ": no values" : fmt::format("{}: {:.4g} to {:.4g}", name, low, high));
  const auto row_of = [&](double value) {
    const double share = high > low ? (high / 2 - value / 2) / (high / 2 - low / 2) : 0.5;
    return static_cast<double>(top + Canvas::line_height) + share * (curve_height - 1);
  };
  for (std::size_t x = 0; low <= 0 && high >= 0 && x < curve_width; ++x)
    canvas.set(std::lround(row_of(0)), x, zero_grey);
  const double pitch = (curve_width - 1) / std::max(1.0, static_cast<double>(values.size()) - 1);
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!std::isfinite(values[i])) continue;
    const bool goes_on = i + 1 < values.size() && std::isfinite(values[i + 1]);
    const double rise = goes_on ? row_of(values[i + 1]) - row_of(values[i]) : 0;
    const long dots = goes_on ? std::lround(pitch + std::abs(rise)) + 1 : 1;
    for (long dot = 0; dot < dots; ++dot) {
      const double share = static_cast<double>(dot) / static_cast<double>(dots);
      canvas.set(std::lround(row_of(values[i]) + share * rise),
                 std::lround((static_cast<double>(i) + share) * pitch), UINT8_MAX);
    }
  }
}

}  // namespace

NDArray draw_curves(const XData& table) {
  const std::vector<std::string>& names = table.geometry().columns;
  if (names.size() > most_curves)
    throw UsageError(
        fmt::format("show draws up to {} columns as curves, and the table has {}; "
                    "add --plane 0,1 to see it as an image",
                    most_curves, names.size()));
  const std::size_t rows = table.array().shape()[0];
  std::vector<double> values;
  values.reserve(table.array().count());
  dispatch(table.array().dtype(), [&]<class T>(T /*unused*/) {
    for (const T value : table.array().read<T>())
      values.push_back(static_cast<double>(std::real(value)));
  });
  Canvas canvas(names.size() * curve_pitch, curve_width);
  for (std::size_t column = 0; column < names.size(); ++column)
    draw_curve(canvas, column * curve_pitch, names[column], {values.data() + column * rows, rows});
  return std::move(canvas).finish();
}

}  // namespace ndcl::cli
