#include "io/location.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <fstream>

#include "core/atomic_file.hpp"
#include "core/text.hpp"
#include "io/variable_path.hpp"
#include "ndcl/core/error.hpp"

namespace ndcl {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view unknown_format = "the extension chooses the format, and ndcl knows .mat";

bool has_known_extension(const fs::path& path) {
  return to_lower(path.extension().string()) == ".mat";
}

bool is_present(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

}  // namespace

Location parse_location(const std::string& text) {
  const std::size_t colon = text.rfind(':');
  if (colon == std::string::npos || text.find('/', colon) != std::string::npos ||
      is_present(text)) {
    return {text, ""};
  }
  Location location{text.substr(0, colon), text.substr(colon + 1)};
  const bool splits = has_known_extension(location.path) || !has_known_extension(text);
  return splits ? location : Location{text, ""};
}

void check_readable(const fs::path& path) {
  std::error_code ignored;
  if (fs::status(path, ignored).type() == fs::file_type::not_found) {
    refuse_read(path, "there is no such file; check the path");
  }
  if (is_present(path) && !fs::is_regular_file(path)) refuse_read(path, "it is not a regular file");
  if (!std::ifstream(path)) refuse_read(path, std::generic_category().message(errno));
  if (!has_known_extension(path)) refuse_read(path, unknown_format);
}

void check_writable(const Location& location) {
  if (!has_known_extension(location.path)) refuse_write(location.path, unknown_format);
  if (!location.name.empty() && !is_variable_name(location.name)) {
    throw UsageError(
        fmt::format("cannot save as '{}': give PATH:NAME with a letter and then up to "
                    "62 letters, digits and underscores as the name",
                    location.name));
  }
  const AtomicFile trial(location.path);
}

void refuse_read(const fs::path& path, std::string_view cause) {
  throw FileError(fmt::format("cannot read '{}': {}", path.string(), cause));
}

}  // namespace ndcl
