#pragma once

#include <cstddef>
#include <filesystem>

// What POSIX leaves open, and linux.cpp and macos.cpp each define.

namespace ndcl::system {

/// Gives 0, or -1 and sets errno.
int reserve_blocks(int descriptor, std::size_t offset, std::size_t bytes);

/// An empty `model` leaves the file without a list.
void copy_access_list(const std::filesystem::path& model, int descriptor);

bool is_mounted_noexec(const std::filesystem::path& folder);

void prefer_huge_pages(void* memory, std::size_t bytes);

}  // namespace ndcl::system
