#include "io/location.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>

#include "core/atomic_file.hpp"
#include "io/formats.hpp"
#include "io/mat/variable_path.hpp"
#include "io/missing_libraries.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/core/path.hpp"

namespace ndcl {
namespace fs = std::filesystem;
namespace {

bool has_known_extension(const fs::path& path) {
  return format_of(path) != nullptr;
}

bool is_present(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

/// The name of a dataset may have slashes and colons of its own, and a drive has a colon too.
std::size_t colon_before_name(std::string_view text) {
  constexpr std::array separators{'/', static_cast<char>(fs::path::preferred_separator), '\0'};
  const auto next_separator = [&](std::size_t at) {
    return text.find_first_of(separators.data(), at);
  };
  const std::size_t after_drive = text_of(path_of(text).root_name()).size();
  for (std::size_t colon = text.find(':', after_drive); colon != std::string::npos;
       colon = text.find(':', colon + 1)) {
    const Format* const format = format_of(path_of(text.substr(0, colon)));
    if (format != nullptr && (format->is_hdf5() || format->list == list_npz) &&
        !is_present(path_of(text.substr(0, next_separator(colon)))))
      return colon;
  }
  const std::size_t colon = text.rfind(':');
  if (colon == std::string::npos || colon < after_drive ||
      next_separator(colon) != std::string::npos)
    return std::string::npos;
  return has_known_extension(path_of(text.substr(0, colon))) || !has_known_extension(path_of(text))
             ? colon
             : std::string::npos;
}

bool is_picture_in(const fs::path& folder, const fs::path& path) {
  std::error_code absent;
  if (!fs::is_directory(folder, absent) || !is_present(path)) return false;
  // A plane may be a link to elsewhere.
  return std::ranges::any_of(fs::directory_iterator(folder, absent), [&](const auto& entry) {
    const std::string_view format = format_name(entry.path());
    return (format == "TIFF" || format == "PNG") && fs::equivalent(entry.path(), path, absent);
  });
}

}  // namespace

Location parse_location(const std::string& text) {
  const fs::path whole = path_of(text);
  if (is_present(whole)) return {whole, ""};
  if (const fs::path values = path_of(text + ".cfl");
      !text.empty() && text != "-" && !has_known_extension(whole) && is_present(values))
    return {values, ""};
  const std::size_t colon = colon_before_name(text);
  if (colon == std::string::npos) return {whole, ""};
  Location location{path_of(text.substr(0, colon)), text.substr(colon + 1)};
  // As when a script's variable is unset.
  if (location.name.empty() && has_known_extension(location.path))
    throw UsageError(
        fmt::format("'{}' has no name after its colon; give one, or leave the colon out", text));
  return location;
}

std::string to_string(const Location& location) {
  return text_of(location.path) + (location.name.empty() ? "" : ":" + location.name);
}

std::vector<fs::path> files_of(const fs::path& path) {
  const Format* const format = format_of(path);
  return format != nullptr && format->begin == begin_cfl ? cfl_pair(path) : std::vector{path};
}

bool share_a_file(const fs::path& first, const fs::path& second) {
  std::error_code ignored;
  const auto resolved = [&](const fs::path& path) {
    return fs::weakly_canonical(fs::absolute(path, ignored), ignored);
  };
  for (const fs::path& one : files_of(first)) {
    for (const fs::path& other : files_of(second)) {
      if (fs::equivalent(one, other, ignored)) return true;
      if (const fs::path name = resolved(one); !name.empty() && name == resolved(other))
        return true;
    }
  }
  return is_picture_in(first, second) || is_picture_in(second, first);
}

std::string_view format_name(const fs::path& path) {
  const Format* const format = format_of(path);
  return format != nullptr ? format->name : "";
}

void save_text(const std::string& path, std::string_view text) {
  AtomicFile atomic(path_of(path));
  std::ofstream out(atomic.path());
  out << text;
  out.close();
  if (!out) refuse_incomplete(path_of(path), std::generic_category().message(errno));
  atomic.commit();
}

void check_replaceable(const fs::path& path) {
  const AtomicFile trial(path);
}

void check_readable(const fs::path& path) {
  std::error_code ignored;
  if (fs::status(path, ignored).type() == fs::file_type::not_found) {
    const bool is_pattern = text_of(path).find('*') != std::string::npos;
    refuse_read(path, is_pattern
                          ? "there is no such file, and a shell does not expand * before :NAME"
                          : "there is no such file; check the path");
  }
  if (is_present(path) && !fs::is_regular_file(path)) refuse_read(path, "it is not a regular file");
  if (!std::ifstream(path)) refuse_read(path, std::generic_category().message(errno));
}

void check_variable_name(const std::string& name) {
  if (is_variable_name(name)) return;
  if (name.find_first_of(".({") != std::string::npos) {
    throw UsageError(
        fmt::format("cannot save as '{}': ndcl does not write inside a struct or a cell; give "
                    "PATH:NAME with a plain name",
                    name));
  }
  throw UsageError(
      fmt::format("cannot save as '{}': give PATH:NAME with a letter and then up to "
                  "62 letters, digits and underscores as the name",
                  name));
}

const Format& check_writable(const Location& location, const SaveOptions& options) {
  const Format* const format = format_of(location.path);
  if (format == nullptr) refuse_write(location.path, unknown_format());
  require_library_to_write(location.path, format->name);
  const auto refuse_if = [&](bool condition, std::string_view cause) {
    if (condition)
      throw UsageError(fmt::format("cannot write '{}': {}", text_of(location.path), cause));
  };
  if (!format->is_mat() && format->begin == nullptr && format->pack == nullptr &&
      format->save == nullptr)
    refuse_write(location.path, "ndcl only reads this format; use .mat, .nii, .npy, .tif or .csv");
  refuse_if(
      !format->is_mat() && !format->is_hdf5() && !location.name.empty(),
      "only .mat and .h5 files are written by name; leave the name out, or give another file");
  refuse_if(!format->is_mat() && (options.mat_version != MatVersion::automatic ||
                                  options.mat_layout != MatLayout::plain),
            "only a .mat file has a MAT version or layout");
  refuse_if(options.compress && !format->is_mat() && format->pack == nullptr,
            "its format is never compressed; use .mat, .nii.gz, .tif or .h5");
  refuse_if(location.name.ends_with('/'), "the dataset has no name after its group");
  if (format->is_mat() && !location.name.empty()) check_variable_name(location.name);
  for (const fs::path& path : files_of(location.path)) check_replaceable(path);
  if (format->begin == begin_cfl) check_cfl_writable(location.path);
  return *format;
}

Replacing replacing_at(const Location& location, const SaveOptions& options) {
  if (!location.name.empty()) return Replacing::variable;
  return options.force ? Replacing::file : Replacing::array;
}

void refuse_loss(const fs::path& path, std::string_view cause, Replacing replacing) {
  refuse_write(path,
               fmt::format("{}; save to a new file{}", cause,
                           replacing == Replacing::array ? ", or force its replacement" : ""));
}

void refuse_read(const fs::path& path, std::string_view cause) {
  throw FileError(fmt::format("cannot read '{}': {}", text_of(path), cause));
}

}  // namespace ndcl
