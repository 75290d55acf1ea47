#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <string>

#include "core/arithmetic.hpp"
#include "ndcl/runtime/clapp.hpp"
#include "runtime/runtime.hpp"
#include "runtime/signature.hpp"

// What planners assume about the two kinds of device that kernels are shaped for.

namespace ndcl {

/// A CPU runs few work items, each with explicit vectors and long loops. All else is a GPU. So is
/// Mesa's driver for CPUs, which has a work item in each vector lane and splits explicit vectors.
inline bool is_cpu(const CLapp& app) {
  return app.device().type == DeviceType::cpu && app.device().platform != "rusticl";
}

constexpr std::size_t cpu_vector_bytes = 64;
constexpr std::size_t gpu_vector_bytes = 16;
constexpr std::size_t max_lanes = 16;
/// Work items that a GPU runs in step.
constexpr std::size_t warp_items = 32;

inline std::size_t tuned(const CLapp& app, const std::string& name, std::size_t fallback) {
  return detail::Runtime::of(app)->tuning.get(name, fallback);
}

/// How many elements of a size a work item moves at a time.
inline std::size_t vector_elements(const CLapp& app, std::size_t element_bytes) {
  return std::min(max_lanes, (is_cpu(app) ? cpu_vector_bytes : gpu_vector_bytes) / element_bytes);
}

/// The local memory that a GPU's work group of that size should have at most. With more, too few
/// groups would run side by side.
std::size_t local_room(const CLapp& app, std::size_t group = 256);

/// The items of a group that has that much work and local memory, in whole wavefronts.
std::size_t group_for(const CLapp& app, std::size_t items, std::size_t local_bytes = 0);

/// Whether a GPU has far fewer registers for each item than NVIDIA's.
inline bool has_few_registers(const CLapp& app) {
  return tuned(app, "gpu.few_registers", 0) != 0;
}

/// For the fields of a kernel's argument.
constexpr cl_int as_int(std::size_t number) {
  return static_cast<cl_int>(number);
}
constexpr cl_long as_long(std::size_t number) {
  return static_cast<cl_long>(number);
}

/// What one core may fill of its second-level cache, which PoCL gives as the size of local memory.
inline std::size_t half_cache_kib(const CLapp& app) {
  return std::clamp<std::size_t>(app.device().local_memory_bytes / 2048, 256, 512);
}

/// Whole work groups, with at least that many items.
inline Grid in_groups(std::size_t items, std::size_t group) {
  return {Shape{round_up(items, group)}, Shape{group}};
}

/// The same in smaller groups, if the kernel cannot have that many items in one.
inline Grid in_groups(std::size_t items, std::size_t group, const Kernel& kernel) {
  return in_groups(items, std::min(group, kernel.max_work_group_size()));
}

/// GROUP in kernels/core/group.cl, and the grid of a kernel that uses it.
inline std::size_t reducing_group(const CLapp& app) {
  return is_cpu(app) ? 1 : 128;
}

inline Grid in_whole_groups(const CLapp& app, const Kernel& kernel, std::size_t groups) {
  const std::size_t items =
      std::bit_floor(std::min(reducing_group(app), kernel.max_work_group_size()));
  return in_groups(groups * items, items);
}

/// For a kernel whose source fixes its work group. Only once it is built does it tell its own
/// limit, so `make(limit)` is called with lower ones until its `kernel` can take its `grid`.
auto within_group_limit(const CLapp& app, std::size_t most, const auto& make) {
  for (std::size_t limit = std::min(most, app.device().max_work_group_size);;) {
    auto made = make(limit);
    const std::size_t own_limit = made.kernel.max_work_group_size();
    if (own_limit >= std::min(limit, made.grid.local.value_or(Shape()).count())) return made;
    limit = own_limit;
  }
}

/// The type for indices into arrays of up to `count` elements. GPUs are much faster with int.
inline DType index_dtype(const CLapp& app, std::size_t count) {
  // Kernels form positions of up to a few times an axis's length.
  return !is_cpu(app) && count < INT32_MAX / 4 ? DType::int32 : DType::int64;
}

inline std::string index_type(const CLapp& app, std::size_t count) {
  return opencl_type(index_dtype(app, count));
}

inline void add_numbers(Defines& defines,
                        std::initializer_list<std::pair<const char*, std::size_t>> numbers) {
  for (const auto& [macro, value] : numbers) defines[macro] = std::to_string(value);
}

/// A large output will have left a CPU's caches before it is read, so it may bypass them.
inline bool may_stream(const CLapp& app, const ArraySpec& output) {
  return is_cpu(app) && output.bytes() >= tuned(app, "cpu.streaming_bytes", std::size_t{16} << 20);
}

}  // namespace ndcl
