#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#pragma GCC visibility push(default)
namespace ndcl {

struct Location {
  std::filesystem::path path;
  /// Empty if none was given.
  std::string name;
};

/// Splits PATH:NAME. A colon belongs to the path unless what precedes it is a file's name.
/// A path without an extension becomes PATH.cfl if only that exists. Throws UsageError if no
/// name follows the colon.
Location parse_location(const std::string& text);

std::string to_string(const Location& location);

/// The files that a path stands for: both of a pair, or else itself.
std::vector<std::filesystem::path> files_of(const std::filesystem::path& path);

/// Whether saving to one would change the other, under whatever name. They need not exist. A
/// folder shares the pictures that are in it.
bool share_a_file(const std::filesystem::path& first, const std::filesystem::path& second);

/// By the extension: "MAT", "NIfTI", "PNG", "raw" and so on. Empty if ndcl knows none.
std::string_view format_name(const std::filesystem::path& path);

/// Throws FileError unless a file can be made or replaced there.
void check_replaceable(const std::filesystem::path& path);

/// Replaces the file whole or not at all. Throws FileError.
void save_text(const std::string& path, std::string_view text);

}  // namespace ndcl
#pragma GCC visibility pop
