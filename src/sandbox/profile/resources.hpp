#pragma once

#include "ndcl/sandbox/kernel_profile.hpp"
#include "sandbox/binding/interface.hpp"

namespace ndcl::detail {

/// What has a device's compiler tell of registers, with a space before it.
std::string resource_options(const Device& device);

/// As far as the driver tells.
KernelResources resources_of(const CLapp& app, const UserKernel& kernel);

/// For each kernel in a binary for AMD's or Intel's GPUs; none for any other.
std::vector<KernelResources> resources_in_binary(std::string_view binary,
                                                 const std::string& target);

/// Fills in what NVIDIA's log says of the kernel.
void read_ptxas_log(std::string_view log, KernelResources& resources);

}  // namespace ndcl::detail
