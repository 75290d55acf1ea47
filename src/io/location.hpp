#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "ndcl/io/files.hpp"

namespace ndcl {

struct Format;

struct Location {
  std::filesystem::path path;
  /// Empty if none was given.
  std::string name;
};

/// Splits PATH:NAME. A colon belongs to the path unless what precedes it is a file's name.
Location parse_location(const std::string& text);

std::string to_string(const Location& location);

/// The files that a path stands for: both of a pair, or else itself.
std::vector<std::filesystem::path> files_of(const std::filesystem::path& path);

/// Whether saving to one would change the other, under whatever name. They need not exist.
bool share_a_file(const std::filesystem::path& first, const std::filesystem::path& second);

/// Throws FileError unless the path is a file that can be opened.
void check_readable(const std::filesystem::path& path);

/// Throws UsageError unless MATLAB takes the name.
void check_variable_name(const std::string& name);

/// Throws unless the location's format, name and folder allow saving to it in that way.
const Format& check_writable(const Location& location, const SaveOptions& options);

[[noreturn]] void refuse_read(const std::filesystem::path& path, std::string_view cause);

}  // namespace ndcl
