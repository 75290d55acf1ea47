#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "io/blank.hpp"
#include "ndcl/io/files.hpp"
#include "ndcl/io/location.hpp"

namespace ndcl {

struct Format;

/// Throws FileError unless the path is a file that can be opened.
void check_readable(const std::filesystem::path& path);

/// Throws UsageError unless MATLAB takes the name.
void check_variable_name(const std::string& name);

/// Throws unless the location's format, name and folder allow saving to it in that way.
const Format& check_writable(const Location& location, const SaveOptions& options);

Replacing replacing_at(const Location& location, const SaveOptions& options);

/// Throws FileError for a file whose other contents would be lost.
[[noreturn]] void refuse_loss(const std::filesystem::path& path, std::string_view cause,
                              Replacing replacing);

[[noreturn]] void refuse_read(const std::filesystem::path& path, std::string_view cause);

}  // namespace ndcl
