#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

// The machine, and what this process has of it.

namespace ndcl::system {

/// As in "Linux 6.1.0 x86_64".
std::string description();

/// The value of an environment variable, as UTF-8. It is empty if that is unset.
std::string environment(const char* name);
/// An empty value removes it.
void set_environment(const char* name, const std::string& value);

/// What is free, or the limit of a container or a batch job if that is less.
std::size_t available_memory();

/// Allocations that are aligned to this lie in huge pages, where the system has them.
constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;

/// Takes a multiple of the alignment, and gives null if there is not so much.
void* allocate_aligned(std::size_t bytes, std::size_t alignment);
void free_aligned(void* memory);
/// Returns what the heap has kept of freed blocks.
void trim_heap();

/// Whether threads can be tied to cores, and this process may use all of those.
bool may_use_every_core();

/// The most that this process may write to one file.
std::size_t file_size_limit();

std::filesystem::path program_path();
/// The shared library that the function is part of.
std::filesystem::path library_of(void (*function)());

/// Has a forked copy of this process call it first.
void call_after_fork(void (*function)());

/// Whether a variable has come down from a process that has loaded a library with that in its path.
bool is_inherited_from_user_of(const char* variable, std::string_view library);

}  // namespace ndcl::system
