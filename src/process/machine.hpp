#pragma once

#include <algorithm>
#include <cstddef>
#include <string>

#include "core/arithmetic.hpp"
#include "ndcl/runtime/clapp.hpp"
#include "runtime/runtime.hpp"

// What planners assume about the two kinds of device that kernels are shaped for.

namespace ndcl {

/// A CPU runs few work items, each with explicit vectors and long loops. All else is a GPU.
inline bool is_cpu(const CLapp& app) {
  return app.device().type == DeviceType::cpu;
}

constexpr std::size_t cpu_vector_bytes = 64;
constexpr std::size_t gpu_vector_bytes = 16;
constexpr std::size_t max_lanes = 16;

inline std::size_t tuned(const CLapp& app, const std::string& name, std::size_t fallback) {
  return detail::Runtime::of(app)->tuning.get(name, fallback);
}

/// How many elements of a size a work item moves at a time.
inline std::size_t vector_elements(const CLapp& app, std::size_t element_bytes) {
  return std::min(max_lanes, (is_cpu(app) ? cpu_vector_bytes : gpu_vector_bytes) / element_bytes);
}

/// Whole work groups, with at least that many items.
inline Grid in_groups(std::size_t items, std::size_t group) {
  return {Shape{round_up(items, group)}, Shape{group}};
}

/// A large output will have left a CPU's caches before it is read, so it may bypass them.
inline bool may_stream(const CLapp& app, const ArraySpec& output) {
  return is_cpu(app) && output.bytes() >= tuned(app, "cpu.streaming_bytes", std::size_t{16} << 20);
}

}  // namespace ndcl
