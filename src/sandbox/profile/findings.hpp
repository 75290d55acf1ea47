#pragma once

#include "ndcl/runtime/device.hpp"
#include "sandbox/profile/trace.hpp"
#include "sandbox/simulator/oclgrind.hpp"

namespace ndcl::detail {

/// Scales the counts to all `groups`, and finds what would slow down any GPU.
KernelProfile profile_from(const TraceCounts& counts, std::size_t groups, std::size_t group_items,
                           const SimulatedLines& lines);

/// For a profile that has the device's figures too: adds the findings that those give, ranks all,
/// and names the main limit.
void conclude(KernelProfile& profile, const Device& device);

/// The share of each of the device's limits that the launch reaches, the largest first.
std::vector<std::pair<double, std::string_view>> shares_of_limits(const KernelProfile& profile);

}  // namespace ndcl::detail
