#include "io/tiff/imagej.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>

#include "core/text.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/core/parameters.hpp"

namespace ndcl {
namespace {

template <class Unit>
struct Spelling {
  std::string_view word;
  Unit unit;
};

// The first spelling of a unit is the one to write.
constexpr std::array<Spelling<SpaceUnit>, 7> space_spellings{{{"meter", SpaceUnit::m},
                                                              {"m", SpaceUnit::m},
                                                              {"mm", SpaceUnit::mm},
                                                              {"micron", SpaceUnit::um},
                                                              {"microns", SpaceUnit::um},
                                                              {"um", SpaceUnit::um},
                                                              {"\\u00B5m", SpaceUnit::um}}};
constexpr std::array<Spelling<TimeUnit>, 5> time_spellings{{{"sec", TimeUnit::s},
                                                            {"s", TimeUnit::s},
                                                            {"ms", TimeUnit::ms},
                                                            {"msec", TimeUnit::ms},
                                                            {"us", TimeUnit::us}}};

template <class Unit, std::size_t Count>
Unit unit_named(const std::array<Spelling<Unit>, Count>& units, std::string_view word) {
  const auto* const found = std::ranges::find(units, word, &Spelling<Unit>::word);
  return found == units.end() ? Unit::unknown : found->unit;
}

template <class Unit, std::size_t Count>
std::string unit_line(std::string_view key, const std::array<Spelling<Unit>, Count>& units,
                      Unit unit) {
  const auto* const found = std::ranges::find(units, unit, &Spelling<Unit>::unit);
  return found == units.end() ? "" : fmt::format("{}={}\n", key, found->word);
}

}  // namespace

std::optional<Hyperstack> parse_hyperstack(std::string_view description) {
  if (!description.starts_with("ImageJ=")) return std::nullopt;
  std::map<std::string_view, std::string_view> values;
  for (const std::string_view line : split(description, '\n')) {
    const auto parts = split(line.substr(0, line.find('\r')), '=');
    if (parts.size() == 2) values[parts[0]] = parts[1];
  }
  const auto count = [&](std::string_view key) {
    return values.contains(key) ? ParameterType<std::size_t>::parse(values[key], {.min = 1}) : 1;
  };
  const auto distance = [&](std::string_view key) {
    const double value = values.contains(key) ? ParameterType<double>::parse(values[key], {}) : 1;
    return std::isnormal(value) ? std::abs(value) : 1;
  };

  Hyperstack stack{count("channels"),     count("slices"),
                   count("frames"),       distance("spacing"),
                   distance("finterval"), unit_named(space_spellings, values["unit"])};
  if (values.contains("finterval"))
    stack.time_unit =
        values.contains("tunit") ? unit_named(time_spellings, values["tunit"]) : TimeUnit::s;
  if (stack.channels == 1 && stack.slices == 1 && stack.frames == 1) stack.slices = count("images");
  return stack;
}

std::string format_hyperstack(const Hyperstack& stack) {
  std::string text = fmt::format(
      "ImageJ=1.11a\nimages={}\nchannels={}\nslices={}\nframes={}\nhyperstack=true\n"
      "mode=grayscale\nspacing={}\n{}",
      stack.channels * stack.slices * stack.frames, stack.channels, stack.slices, stack.frames,
      stack.slice_spacing, unit_line("unit", space_spellings, stack.space_unit));
  if (stack.time_unit != TimeUnit::unknown || stack.frame_interval != 1) {
    text += fmt::format("finterval={}\n{}", stack.frame_interval,
                        unit_line("tunit", time_spellings, stack.time_unit));
  }
  return text;
}

}  // namespace ndcl
