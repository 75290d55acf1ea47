// ImageJ's description: lines of key=value. Pages run through channels, slices and frames.

#include <fmt/format.h>

#include <cmath>
#include <map>

#include "core/text.hpp"
#include "io/tiff/descriptions.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/core/parameters.hpp"

namespace ndcl {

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
    return ParameterType<double>::parse(text(key, "1"), {});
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
  if (values.contains("finterval"))
    layout.measure(Axis::time, number("finterval"), text("tunit", "sec"));
  // Function 0 is a straight line.
  if (text("cf", "") == "0" && values.contains("c0")) {
    layout.intercept = number("c0");
    layout.slope = number("c1");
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
      "grayscale\nspacing={}\n",
      stack.pages(), spec.shape[Hyperstack::channels] / samples, spec.shape[Hyperstack::slices],
      spec.shape[Hyperstack::frames], spacing_at(geometry, Hyperstack::slices));
  if (geometry.space_unit != SpaceUnit::unknown)
    text += fmt::format("unit={}\n", space_units.at(static_cast<std::size_t>(geometry.space_unit)));
  const double interval = spacing_at(geometry, Hyperstack::frames);
  if (geometry.time_unit != TimeUnit::unknown || interval != 1)
    text += fmt::format("finterval={}\n", interval);
  if (geometry.time_unit != TimeUnit::unknown)
    text += fmt::format("tunit={}\n", time_units.at(static_cast<std::size_t>(geometry.time_unit)));
  return text;
}

}  // namespace ndcl
