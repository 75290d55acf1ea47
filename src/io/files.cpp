#include "ndcl/io/files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "io/array_file.hpp"
#include "io/mat/write.hpp"
#include "io/saving.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/core/path.hpp"

namespace ndcl {

std::span<const std::string_view> names_of(MatVersion /*unused*/) {
  static constexpr std::array<std::string_view, 3> names{"auto", "5", "7.3"};
  return names;
}

std::span<const std::string_view> names_of(MatLayout /*unused*/) {
  static constexpr std::array<std::string_view, 2> names{"plain", "opencliper"};
  return names;
}

FileInfo inspect(const std::string& location, const LoadOptions& options) {
  const auto [path, name] = parse_location(location);
  return ArrayFile(path, options).list(name);
}

XData load(const std::string& location, const LoadOptions& options) {
  const auto [path, name] = parse_location(location);
  return ArrayFile(path, options).load(name);
}

KData load_kdata(const std::string& location, const std::vector<Axis>& axes,
                 const LoadOptions& options) {
  const auto [path, name] = parse_location(location);
  return ArrayFile(path, options).load_kdata(name, axes);
}

void save(const std::string& location, const XData& data, const SaveOptions& options) {
  save_as(parse_location(location), data.array(), data.geometry(), data.name(), options);
}

void save(const std::string& location, const NDArray& array, const SaveOptions& options) {
  save_as(parse_location(location), array, {}, "", options);
}

void save(const std::string& location, const KData& data, const SaveOptions& options) {
  const Location parsed = parse_location(location);
  if (options.mat_layout == MatLayout::opencliper) {
    check_writable(parsed, options);
    return opencliper::save(parsed, data, options);
  }
  if (data.mask() || data.maps() || data.trajectory()) {
    refuse_write(parsed.path,
                 "only a .mat file with MatLayout::opencliper holds a mask, maps and a trajectory; "
                 "use that, or save the arrays one by one");
  }
  save_as(parsed, data.array(), {.axes = data.axes()}, "", options);
}

void save(const std::string& path, const std::vector<NamedArray>& variables,
          const SaveOptions& options) {
  if (!check_writable({path_of(path), ""}, options).is_mat() ||
      options.mat_layout != MatLayout::plain)
    refuse_write(path_of(path), "only a .mat file with the plain layout holds several arrays");
  std::vector<NamedValues> named;
  for (const auto& [name, array] : variables) {
    check_variable_name(name);
    if (std::ranges::count(named, name, &NamedValues::name) > 0)
      throw UsageError(fmt::format("cannot save two variables as '{}'", name));
    named.push_back({name, values_in(with_tidy_flags(array))});
  }
  save_mat(path_of(path), named, options.force ? Replacing::file : Replacing::variable, options);
}

void abandon_unfinished_files() {
  AtomicFile::abandon_all();
}

}  // namespace ndcl
