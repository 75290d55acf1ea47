#pragma once

#include "cli/command.hpp"
#include "ndcl/io/files.hpp"

namespace ndcl::cli {

/// Adds --shape, --dtype and --offset.
std::vector<Option> with_load_options(std::vector<Option> options);

/// They apply to those of the inputs that are raw. Throws UsageError if none is.
LoadOptions load_options(const Arguments& arguments, const std::vector<std::string>& inputs);

/// Adds --compress, --mat-version, --mat-layout, and those of Overwriting.
std::vector<Option> with_save_options(std::vector<Option> options);
SaveOptions save_options(const Arguments& arguments);

}  // namespace ndcl::cli
