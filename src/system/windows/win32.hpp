#pragma once

#define WIN32_LEAN_AND_MEAN
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>

#include <string>
#include <system_error>

namespace ndcl::system {

/// Its message is UTF-8, which that of std::system_category is not.
std::error_code last_error();

/// Calls one of the functions that fill a buffer, and give a length of at least that if it is
/// short.
std::wstring text_from(const auto& get) {
  for (std::wstring text(MAX_PATH, L'\0');; text.resize(2 * text.size())) {
    const std::size_t length = get(text.data(), static_cast<DWORD>(text.size()));
    if (length < text.size()) return text.erase(length);
  }
}

}  // namespace ndcl::system
