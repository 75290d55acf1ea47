#include <fmt/format.h>

#include <fmt/ranges.h>
#include <cctype>
#include "file_options.hpp"
#include "json.hpp"
#include "ndcl/core/path.hpp"
#include "ndcl/core/text.hpp"
#include "ndcl/data/statistics.hpp"
#include "ndcl/io/location.hpp"
#include "table.hpp"

namespace ndcl::cli {
namespace {

/// For each axis in space, such as "right" or "superior".
std::vector<std::string_view> headings_of(const Geometry& geometry) {
  std::vector<std::string_view> headings;
  for (std::size_t axis = 0; axis < geometry.axes.size(); ++axis) {
    if (const Heading heading = heading_at(geometry, axis); heading != Heading::unknown)
      headings.push_back(name_of(heading));
  }
  return headings;
}

/// As in RAS.
std::string orientation_code(const Geometry& geometry) {
  std::string code;
  for (const std::string_view heading : headings_of(geometry))
    code += static_cast<char>(std::toupper(heading.front()));
  return code;
}

std::vector<std::string_view> axis_names(const Geometry& geometry) {
  std::vector<std::string_view> names;
  names.reserve(geometry.axes.size());
  for (const Axis axis : geometry.axes) names.push_back(name_of(axis));
  return names;
}

/// Null where it is unknown.
Json spacing_json(const Geometry& geometry) {
  Json spacing = Json::array();
  for (const double value : geometry.spacing) spacing.push_back(value != 0 ? Json(value) : Json());
  return spacing;
}

Json variable_json(const VariableInfo& variable, const std::optional<Statistics>& statistics) {
  const auto& [name, shape, dtype, kind, geometry] = variable;
  Json json{{"name", name},
            {"kind", kind},
            {"shape", std::vector(shape.begin(), shape.end())},
            {"dtype", dtype ? Json(name_of(*dtype)) : Json()}};
  if (!geometry.axes.empty()) json["axes"] = axis_names(geometry);
  if (!geometry.spacing.empty()) {
    json.update({{"spacing", spacing_json(geometry)},
                 {"space_unit", name_of(geometry.space_unit)},
                 {"time_unit", name_of(geometry.time_unit)}});
  }
  if (const auto& orientation = geometry.orientation)
    json.update({{"origin", orientation->origin},
                 {"directions", orientation->directions},
                 {"orientation", orientation_code(geometry)},
                 {"world", name_of(orientation->world)}});
  if (!geometry.columns.empty()) json["columns"] = geometry.columns;
  if (!geometry.channels.empty()) json["channels"] = geometry.channels;
  if (statistics) {
    json.update({{"min", statistics->min},
                 {"max", statistics->max},
                 {"mean", statistics->mean},
                 {"nan_count", statistics->nan_count},
                 {"inf_count", statistics->inf_count}});
  }
  return json;
}

std::string describe(const Geometry& geometry) {
  std::string text =
      geometry.axes.empty() ? "" : fmt::format("axes {}", fmt::join(axis_names(geometry), ","));
  for (std::size_t axis = 0; axis < geometry.spacing.size(); ++axis) {
    const std::optional<double> spacing = known_spacing(geometry, axis);
    text += axis == 0 ? "  spacing " : ",";
    text += spacing ? fmt::format("{:.6g}", *spacing) : "unknown";
  }
  std::vector<std::string_view> units{name_of(geometry.space_unit), name_of(geometry.time_unit)};
  std::erase(units, name_of(SpaceUnit::unknown));
  if (!units.empty()) text += fmt::format(" ({})", fmt::join(units, ", "));
  if (const auto& orientation = geometry.orientation) {
    text += fmt::format("  orientation {}  origin {:.6g} ({})", orientation_code(geometry),
                        fmt::join(orientation->origin, ","), name_of(orientation->world));
  }
  if (!geometry.channels.empty())
    text += fmt::format("  channels {}", fmt::join(geometry.channels, ","));
  if (!geometry.columns.empty())
    text += fmt::format("columns {}", fmt::join(geometry.columns, ","));
  return text;
}

std::string describe(const Statistics& statistics, DType dtype) {
  const int digits = is_integer(dtype) ? 16 : 6;
  return fmt::format("{}min {:.{}g}  max {:.{}g}  mean {:.6g}  NaN {}{}",
                     is_complex(dtype) ? "magnitude: " : "", statistics.min, digits, statistics.max,
                     digits, statistics.mean, statistics.nan_count,
                     statistics.inf_count > 0 ? fmt::format("  Inf {}", statistics.inf_count) : "");
}

std::vector<std::string> to_row(const VariableInfo& variable,
                                const std::optional<Statistics>& statistics) {
  const auto& [name, shape, dtype, kind, geometry] = variable;
  if (!dtype) return {"", name, to_string(shape), kind};
  std::vector<std::string> row{
      "", name, to_string(shape),
      fmt::format("{}{}", name_of(*dtype), kind == "numeric" ? "" : ", " + kind),
      format_bytes(ArraySpec{shape, *dtype}.bytes())};
  if (statistics) row.push_back(describe(*statistics, *dtype));
  row.push_back(describe(geometry));
  return row;
}

ExitStatus show_info(const Arguments& arguments) {
  const Location location = parse_location(arguments.text("FILE"));
  const LoadOptions options = load_options(arguments, arguments.list("FILE"));
  const FileInfo info = inspect(arguments.text("FILE"), options);

  Json variables = Json::array();
  Table table;
  for (const VariableInfo& variable : info.variables) {
    std::optional<Statistics> statistics;
    if (arguments.has("--stats") && variable.dtype)
      statistics.emplace(
          load(to_string(Location{location.path, variable.name}), {options.raw}).array());
    arguments.has("--json") ? variables.push_back(variable_json(variable, statistics))
                            : table.push_back(to_row(variable, statistics));
  }
  if (arguments.has("--json")) {
    print_json(
        {{"path", text_of(location.path)}, {"format", info.format}, {"variables", variables}});
  } else {
    fmt::print("{}: {}\n", text_of(location.path), info.format);
    print_table(table);
  }
  return done;
}

}  // namespace

Command info_command() {
  return {"info", "List what a file holds",
          with_load_options({{"FILE", Option::required, "PATH, or PATH:NAME for one variable"},
                             {"--stats", Option::flag,
                              "Read the values, and add their range, mean and count of NaN"},
                             json_option()}),
          show_info};
}

}  // namespace ndcl::cli
