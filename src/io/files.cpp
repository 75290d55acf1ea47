#include "ndcl/io/files.hpp"

#include "io/mat.hpp"
#include "io/variable_path.hpp"

namespace ndcl {
namespace {

void save_as(const std::string& text, const NDArray& array, std::string_view own_name,
             const SaveOptions& options) {
  Location location = parse_location(text);
  check_writable(location);
  const bool is_named = !location.name.empty();
  if (!is_named) location.name = variable_name_for(own_name);
  save_mat(location, array, is_named, options);
}

}  // namespace

FileInfo inspect(const std::string& path) {
  check_readable(path);
  return inspect_mat(path);
}

XData load(const std::string& location) {
  const Location parsed = parse_location(location);
  check_readable(parsed.path);
  return load_mat(parsed);
}

void save(const std::string& location, const XData& data, const SaveOptions& options) {
  save_as(location, data.array(), data.name(), options);
}

void save(const std::string& location, const NDArray& array, const SaveOptions& options) {
  save_as(location, array, "", options);
}

}  // namespace ndcl
