#pragma once

#include <filesystem>
#include <string_view>

#include "io/formats.hpp"

// OpenCLIPER's kind of CFL pair: width x height x coils x frames, with maps and masks in files
// beside it.

namespace ndcl::opencliper {

/// Whether the pair's header or the files beside it are OpenCLIPER's.
bool is_own_pair(const std::filesystem::path& values, std::string_view header);

StoredArray open_pair(const std::filesystem::path& values, std::string_view header);

}  // namespace ndcl::opencliper
