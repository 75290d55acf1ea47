#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ndcl/runtime/clapp.hpp"

namespace ndcl {

struct EmbeddedFile {
  /// Relative to kernels/.
  std::string_view name;
  std::string_view text;
};

/// The project's kernels. The build generates the definition.
std::span<const EmbeddedFile> embedded_kernels();

/// One self-contained text with the macros and every include written in, so that it can key a
/// cache. #line directives keep each line's own file and number for the compiler's log.
std::string expand_source(std::string_view source, const Defines& defines);

/// The same for a file, or for the .cl files of a folder.
std::string expand_path(const std::filesystem::path& path, const Defines& defines);

/// The same for a source, which may be empty, and the files or folders that follow it.
std::string expand_together(std::string_view source,
                            const std::vector<std::filesystem::path>& paths, const Defines& defines,
                            const std::vector<std::string>& include_folders);

/// What follows `#keyword` if the line is that directive.
std::optional<std::string_view> directive(std::string_view line, std::string_view keyword);

/// Where each line of an expanded source comes from, as FILE:NUMBER.
std::vector<std::string> line_places(std::string_view expanded);

/// NVIDIA's compiler ignores #line and reports <kernel>:N. This puts the file and line in its
/// place.
std::string locate_errors(std::string_view log, std::string_view expanded);

}  // namespace ndcl
