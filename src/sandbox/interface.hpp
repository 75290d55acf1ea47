#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ndcl/runtime/clapp.hpp"
#include "runtime/signature.hpp"

namespace ndcl::detail {

/// What the compiler knows about a user's kernel.
struct KernelInterface {
  /// `name` may be empty if there is one kernel. Throws UsageError.
  KernelInterface(const CLapp& app, const Program& program, const std::string& name);

  /// With the component and lanes behind each typedef.
  Signature signature;
  /// For each parameter, the size of its value or of what it points to.
  std::vector<std::size_t> unit_bytes;
  /// From reqd_work_group_size.
  std::optional<Shape> required_group;
};

}  // namespace ndcl::detail
