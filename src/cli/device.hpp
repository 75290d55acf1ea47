#pragma once

#include <fmt/core.h>

#include "cli/command.hpp"
#include "ndcl/runtime/clapp.hpp"

namespace ndcl::cli {

/// The one that `device_option` names.
inline CLapp open_device(const Arguments& arguments, const AppOptions& options = {}) {
  CLapp app(select_device(arguments.text("--device")), options);
  for (const std::string& warning : app.warnings()) fmt::print(stderr, "warning: {}\n", warning);
  return app;
}

}  // namespace ndcl::cli
