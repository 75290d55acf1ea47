#pragma once

#include "command.hpp"
#include "ndcl/data/xdata.hpp"
#include "ndcl/scans/kspace_file.hpp"

namespace ndcl::cli {

/// Puts KSPACE and OUT before a command's own options, and how to read and write them after.
std::vector<Option> with_kspace_options(std::vector<Option> options);

/// Throws, before anything is read, if an output cannot be written or would replace an input.
void protect_kspace(const Arguments& arguments, const std::string& output);

KspaceFile open_kspace(const Arguments& arguments);

/// --spacing is the result's.
void apply_spacing(XData& result, const Arguments& arguments);

}  // namespace ndcl::cli
