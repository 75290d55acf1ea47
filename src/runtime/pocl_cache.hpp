#pragma once

#include <span>
#include <string>

#include "ndcl/runtime/device.hpp"

// PoCL runs every kernel from a file in a cache of its own. It lists no device if it cannot make
// that folder, and ends the process if a file there is damaged or cannot be written.

namespace ndcl::detail::pocl {

bool drives(std::string_view platform);

/// The first call, which must come before OpenCL's first, gives PoCL another folder if its own is
/// unfit. Each gives a warning about that, or nothing.
const std::string& settle_cache();

/// What is wrong with the folder now, and the way out. Empty if nothing is.
std::string cache_problem();

/// Throws DeviceError if a build from source could not write its files.
void check_room_to_compile();

/// An option under which a build finds nothing in the cache, and so nothing damaged.
std::string fresh_entry_option();

/// Removes the damaged files of a binary's entry, which PoCL then makes again. Throws DeviceError
/// if it could not write them.
void prepare_entry(std::span<const unsigned char> binary);

}  // namespace ndcl::detail::pocl
