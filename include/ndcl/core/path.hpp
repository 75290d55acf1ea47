#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace ndcl {

// ndcl's text is UTF-8. A path's own conversions use the local code page on Windows.

inline std::filesystem::path path_of(std::string_view text) {
  return std::u8string(text.begin(), text.end());
}

inline std::string text_of(const std::filesystem::path& path) {
  const std::u8string text = path.u8string();
  return {text.begin(), text.end()};
}

}  // namespace ndcl
