#pragma once

#include "command.hpp"
#include "ndcl/sandbox/tuner.hpp"

// The options of `ndcl kernel`, and what they mean to the library.

namespace ndcl::cli {

std::vector<Option> kernel_options();

KernelCall kernel_call(const Arguments& arguments);
SandboxOptions sandbox_options(const Arguments& arguments);
KernelTuneOptions tune_options(const Arguments& arguments);

}  // namespace ndcl::cli
