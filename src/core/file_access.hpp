#pragma once

#include <filesystem>

namespace ndcl {

/// Gives an open file the owner, group, mode and access list of `model`. Only root can give a file
/// away, and only a member can give it to a group; another group gets no more than anyone does.
/// With `is_unfinished`, the owner may also read and write it.
void copy_access(const std::filesystem::path& model, int descriptor, bool is_unfinished);

}  // namespace ndcl
