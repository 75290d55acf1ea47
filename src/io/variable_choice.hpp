#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "ndcl/io/files.hpp"

namespace ndcl {

/// The variable that a location without a name means. Throws FileError unless there is just one.
std::string default_variable(const std::filesystem::path& path,
                             const std::vector<VariableInfo>& variables);

/// Throws a FileError that gives `cause` and lists the variables.
[[noreturn]] void refuse_variable(const std::filesystem::path& path, const std::string& cause,
                                  const std::vector<VariableInfo>& variables);

}  // namespace ndcl
