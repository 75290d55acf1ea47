#pragma once

#include <optional>
#include <string>

#include "ndcl/sandbox/sandbox.hpp"

namespace ndcl::detail {

/// See `SandboxOptions`.
struct Tolerance {
  std::optional<double> relative{};
  std::optional<double> absolute{};
};

/// Of one shape.
KernelComparison compare_output(const std::string& name, const NDArray& array,
                                const NDArray& reference, const Tolerance& tolerance);

/// Their axes meet as those of any two arrays do.
KernelComparison compare_output(const std::string& name, const XData& output,
                                const XData& reference, const Tolerance& tolerance);

bool is_all_nan(const NDArray& array);

}  // namespace ndcl::detail
