#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace ndcl {

struct Location {
  std::filesystem::path path;
  /// Empty if none was given.
  std::string name;
};

/// Splits PATH:NAME. A colon belongs to the path unless what precedes it is a file's name.
Location parse_location(const std::string& text);

/// Throws FileError unless the path is a file that can be opened, in a format that ndcl knows.
void check_readable(const std::filesystem::path& path);

/// Throws unless the location's format, name and folder allow saving to it.
void check_writable(const Location& location);

[[noreturn]] void refuse_read(const std::filesystem::path& path, std::string_view cause);

}  // namespace ndcl
