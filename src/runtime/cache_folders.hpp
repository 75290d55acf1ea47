#pragma once

#include <filesystem>
#include <string>

namespace ndcl::detail {

/// ndcl's folder in the one that an XDG variable names, or else in `usual`. Empty if both are.
std::filesystem::path user_folder(const char* variable, const std::filesystem::path& usual);

/// Why compiled kernels cannot be kept in a folder, which need not exist yet. Empty if they can.
std::string why_unfit_for_cache(const std::filesystem::path& folder);

/// A folder of that name among the temporary files, which only this user can enter, for a home that
/// is read-only or full. Empty if there can be none.
std::filesystem::path spare_cache_folder(const std::string& name);

/// Where ndcl keeps its own programs.
std::filesystem::path default_cache_folder();

}  // namespace ndcl::detail
