// ImageJ's description: lines of key=value. Pages run through channels, slices and frames.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "core/text.hpp"
#include "io/tiff/descriptions.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/core/parameters.hpp"

namespace ndcl {
namespace {

constexpr std::size_t last_curve = 13;

using Coefficients = std::array<double, 5>;

/// ImageJ's calibration functions, by their numbers. Where one has no value, it gives what ImageJ
/// shows.
double calibrated(std::size_t function, const Coefficients& coefficients, double x) {
  const auto [a, b, c, d, e] = coefficients;
  switch (function) {
    case 4:
      return a * std::exp(b * x);
    case 5:
      return a * std::pow(x, b);
    case 6:
      return x == 0 ? -1000 * a : a * std::log(b * x);
    case 7:
      return d + (a - d) / (1 + std::pow(x / c, b));
    case 8:
      return x <= a ? 0 : b * std::pow(x - a, c) * std::exp((a - x) / d);
    case 9:
      return x <= c ? NAN : a + b * std::log(x - c);
    case 10:
      return x < a || x >= d ? 0 : c * std::pow((x - a) / (d - x), 1 / b);
    case 11:
      return a * std::exp(-b * x) + c;
    case 12:
      return a + (b - a) * std::exp(-(x - c) * (x - c) / (2 * d * d));
    case 13:
      return a * (1 - std::exp(-b * x)) + c;
    default:
      return a + x * (b + x * (c + x * (d + x * e)));
  }
}

std::function<double(double)> calibration_of(std::size_t function, const Coefficients& coefficients,
                                             bool clips, const Page& page) {
  constexpr std::size_t none = 20;
  constexpr std::size_t optical_density = 21;
  if (function == none) return {};
  if (function == optical_density && page.kind.bits == 8) {
    return [is_inverted = page.is_min_white](double x) {
      return std::log10(255 / std::max(is_inverted ? 255 - x : x, 0.5));
    };
  }
  if (function > last_curve) {
    throw UsageError(fmt::format(
        "its values have ImageJ's calibration function {}, which ndcl does not know; convert it "
        "to 32 bits in ImageJ",
        function));
  }
  return [=](double x) {
    const double value = calibrated(function, coefficients, x);
    return clips && value < 0 ? 0 : value;
  };
}

}  // namespace

std::optional<Layout> parse_imagej(const Page& page, std::size_t pages) {
  if (!page.description.starts_with("ImageJ=")) return std::nullopt;
  std::map<std::string_view, std::string_view> values;
  for (const std::string_view line : split(page.description, '\n')) {
    const auto parts = split(line.substr(0, line.find('\r')), '=');
    if (parts.size() == 2) values[parts[0]] = parts[1];
  }
  const auto text = [&](std::string_view key, std::string_view otherwise) {
    return values.contains(key) ? values[key] : otherwise;
  };
  const auto count = [&](std::string_view key) {
    return ParameterType<std::size_t>::parse(text(key, "1"), {.min = 1});
  };
  const auto number = [&](std::string_view key) {
    return ParameterType<double>::parse(text(key, "0"), {});
  };

  std::vector<StoredAxis> planes{{Axis::channel, count("channels")},
                                 {Axis::z, count("slices")},
                                 {Axis::time, count("frames")}};
  if (Layout{planes}.count() == 1) planes[1].length = std::max(count("images"), pages);
  Layout layout{axes_of_pages(page.kind, planes)};
  if (std::isnan(page.density[0] + page.density[1]))
    throw UsageError("its pixel size is truncated or damaged; copy or save it again");
  const std::string_view unit = text("unit", "");
  layout.measure(Axis::x, 1 / page.density[1], unit);
  layout.measure(Axis::y, 1 / page.density[0], text("yunit", unit));
  layout.measure(Axis::z, number("spacing"), text("zunit", unit));
  layout.measure(Axis::time, number("finterval"), text("tunit", "sec"));
  layout.has_lookup_table = true;
  if (values.contains("cf") && (values.contains("c0") || number("cf") > last_curve)) {
    layout.calibration =
        calibration_of(ParameterType<std::size_t>::parse(text("cf", ""), {}),
                       {number("c0"), number("c1"), number("c2"), number("c3"), number("c4")},
                       text("zeroclip", "") == "true", page);
  }
  return layout;
}

bool fits_imagej(DType dtype) {
  return dtype == DType::float32 || (size_of(dtype) <= 2 && dtype != DType::int8);
}

std::string format_imagej(const Hyperstack& stack) {
  // In the orders of SpaceUnit and TimeUnit.
  constexpr std::array space_units{"", "meter", "mm", "micron", "nm", "\\u00C5"};
  constexpr std::array time_units{"", "sec", "ms", "us", "Hz", "ppm", "rad/s"};
  const auto& [spec, geometry, samples] = stack;
  std::string text = fmt::format(
      "ImageJ=1.11a\nimages={}\nchannels={}\nslices={}\nframes={}\nhyperstack=true\nmode="
      "grayscale\n",
      stack.pages(), spec.shape[Hyperstack::channels] / samples, spec.shape[Hyperstack::slices],
      spec.shape[Hyperstack::frames]);
  if (const auto depth = known_spacing(geometry, Hyperstack::slices))
    text += fmt::format("spacing={}\n", *depth);
  if (geometry.space_unit != SpaceUnit::unknown)
    text += fmt::format("unit={}\n", space_units.at(static_cast<std::size_t>(geometry.space_unit)));
  // An interval without a unit would be read as seconds.
  if (const auto interval = known_spacing(geometry, Hyperstack::frames);
      interval && geometry.time_unit != TimeUnit::unknown) {
    text += fmt::format("finterval={}\ntunit={}\n", *interval,
                        time_units.at(static_cast<std::size_t>(geometry.time_unit)));
  }
  return text;
}

}  // namespace ndcl
