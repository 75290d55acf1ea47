#pragma once

#include "command.hpp"
#include "ndcl/runtime/clapp.hpp"
#include "ndcl/runtime/sharing.hpp"

namespace ndcl::cli {

CLapp open_device(const std::string& selector, const AppOptions& options = {});

/// Adds the options of a command that can use several devices and ranks, within a budget.
std::vector<Option> with_sharing_options(std::vector<Option> options);

/// Joins the team, if there is one.
Sharing sharing_of(const Arguments& arguments);

/// This rank's share of those in the list.
std::vector<CLapp> open_devices(const std::string& list, const Team& team,
                                const AppOptions& options = {});

/// "NAME", or "NAME and NAME, as the first of 4 ranks".
std::string describe_workers(const std::vector<CLapp>& apps, const Team& team);

}  // namespace ndcl::cli
