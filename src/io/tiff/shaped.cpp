// tifffile's description: JSON with the array's shape, the slowest axis first.

#include <algorithm>
#include <nlohmann/json.hpp>

#include "io/tiff/descriptions.hpp"

namespace ndcl {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view axis_letters = "YXCZT";
constexpr std::array lettered_axes{Axis::y, Axis::x, Axis::channel, Axis::z, Axis::time};
/// ndcl's own entry, with the spacing along those axes, or 0, and the units.
constexpr const char* spacing_key = "ndcl";

/// The entries that matter. They come before the user's own, where Python writes NaN, which JSON
/// lacks.
Json entries_in(std::string_view text) {
  constexpr int most_depth = 3;
  Json entries = Json::object();
  std::string key;
  const auto keep = [&](int depth, Json::parse_event_t event, Json& value) {
    using Event = Json::parse_event_t;
    if (depth == 1 && event == Event::key) key = value.get<std::string>();
    const bool is_wanted = key == "shape" || key == "axes" || key == spacing_key;
    if (depth == 1 && is_wanted &&
        (event == Event::value || event == Event::array_end || event == Event::object_end))
      entries[key] = value;
    return depth == 0 || (is_wanted && depth <= most_depth);
  };
  std::ignore = Json::parse(text, keep, false);
  return entries;
}

/// A name is given once, but for channels and then samples.
void name_by_letters(std::vector<StoredAxis>& axes, std::string letters) {
  std::ranges::reverse(letters);
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const std::size_t place = axis_letters.find(letters[i] == 'S' ? 'C' : letters[i]);
    if (place != std::string_view::npos && letters.find(letters[i]) == i)
      axes[i].name = lettered_axes.at(place);
  }
}

void measure_all(Layout& layout, const Json& own) {
  const auto text = [&](const char* key) {
    return own.contains(key) && own[key].is_string() ? own[key].get<std::string>() : "";
  };
  if (!own.contains("spacing") || !own["spacing"].is_array() ||
      own["spacing"].size() != lettered_axes.size())
    return;
  for (std::size_t i = 0; i < lettered_axes.size(); ++i) {
    const Axis name = lettered_axes.at(i);
    if (const Json& spacing = own["spacing"][i]; spacing.is_number() && name != Axis::channel)
      layout.measure(name, spacing.get<double>(),
                     text(name == Axis::time ? "time_unit" : "space_unit"));
  }
}

}  // namespace

std::optional<Layout> parse_shaped(const Page& page) {
  if (!page.description.starts_with('{')) return std::nullopt;
  Json entries = entries_in(page.description);
  const Json shape = entries["shape"];
  const auto is_length = [](const Json& length) {
    return length.is_number_unsigned() && length > 0;
  };
  if (!shape.is_array() || shape.size() > Shape::max_rank ||
      !std::all_of(shape.begin(), shape.end(), is_length))
    return std::nullopt;
  Layout layout;
  for (auto length = shape.rbegin(); length != shape.rend(); ++length)
    layout.axes.push_back({Axis::unknown, length->get<std::size_t>()});
  if (layout.count() % page.kind.count() != 0) return std::nullopt;

  if (const Json letters = entries["axes"];
      letters.is_string() && letters.get<std::string>().size() == shape.size())
    name_by_letters(layout.axes, letters.get<std::string>());
  const auto has = [&](Axis name) {
    return std::ranges::count(layout.axes, name, &StoredAxis::name) > 0;
  };
  if (!has(Axis::x) || !has(Axis::y)) {
    // The page's own axes take the place of the fastest.
    auto rest = layout.axes.begin();
    std::size_t count = 1;
    while (count < page.kind.count()) count *= rest++->length;
    if (count != page.kind.count()) return std::nullopt;
    std::vector<StoredAxis> planes(rest, layout.axes.end());
    for (StoredAxis& axis : planes) axis.name = Axis::unknown;
    layout.axes = axes_of_pages(page.kind, planes);
  }
  // A plain stack is one of slices, as it is without a description.
  const auto is_open = [](const StoredAxis& axis) {
    return axis.name == Axis::unknown && axis.length > 1;
  };
  if (!has(Axis::z) && !has(Axis::time) && std::ranges::count_if(layout.axes, is_open) == 1)
    std::ranges::find_if(layout.axes, is_open)->name = Axis::z;
  measure_all(layout, entries[spacing_key]);
  return layout;
}

std::string format_shaped(const Hyperstack& stack) {
  const auto& [spec, geometry, samples] = stack;
  Json shape = Json::array();
  std::string letters;
  using enum Hyperstack::Slot;
  for (const Hyperstack::Slot slot : {frames, slices, channels, rows, columns}) {
    if (slot > columns && spec.shape[slot] == 1) continue;
    shape.push_back(spec.shape[slot]);
    letters += axis_letters[slot];
  }
  return Json{{"shape", shape},
              {"axes", letters},
              {spacing_key,
               {{"spacing", geometry.spacing},
                {"space_unit", name_of(geometry.space_unit)},
                {"time_unit", name_of(geometry.time_unit)}}}}
      .dump();
}

}  // namespace ndcl
