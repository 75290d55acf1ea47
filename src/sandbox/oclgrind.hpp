#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ndcl/runtime/device.hpp"

namespace ndcl::detail {

/// The command that runs a program on a simulator with a device's limits.
std::vector<std::string> oclgrind_command(const Device& device);

/// Oclgrind reports a line's number and not its file, so it gets a source that is numbered through.
std::string without_line_marks(std::string_view expanded);

/// The errors in Oclgrind's log, each kind once for each line of the source.
std::vector<std::string> read_oclgrind_log(std::string_view log, std::string_view expanded);

}  // namespace ndcl::detail
