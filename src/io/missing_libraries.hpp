#pragma once

#include <filesystem>
#include <string_view>

namespace ndcl {

/// Throws FileError if ndcl was built without the library that it needs to write that format.
void require_library_to_write(const std::filesystem::path& path, std::string_view format);

}  // namespace ndcl
