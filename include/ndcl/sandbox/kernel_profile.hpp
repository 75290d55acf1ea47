#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ndcl/sandbox/kernel_call.hpp"

#pragma GCC visibility push(default)
namespace ndcl {

/// What a compiler made of a kernel.
struct KernelResources {
  std::string kernel;
  /// The device or the offline compiler's target.
  std::string target;
  /// For a work item. Each is unset if the compiler does not tell. A register has 4 bytes.
  std::optional<std::size_t> registers{};
  std::optional<std::size_t> spilled_bytes{};
  /// Arrays that are not in registers.
  std::optional<std::size_t> private_bytes{};
  /// For a work group, without the arguments'.
  std::size_t local_bytes = 0;
  /// The work items that run in step; 0 if unknown.
  std::size_t wavefront = 0;
};

std::string to_string(const KernelResources& resources);
std::string to_json(const KernelResources& resources);

/// Compiles each kernel of a call's files for a GPU that need not be there: one of AMD's, such as
/// gfx1030, with Clang, or one of Intel's, such as dg2, with ocloc. Throws BuildError, and
/// DeviceError if that compiler is not installed.
std::vector<KernelResources> compile_offline(const KernelCall& call, const std::string& target);

/// Amounts of work, or the most of each that a device does in a second.
struct KernelWork {
  /// Of global memory.
  double bytes = 0;
  /// A multiply-add counts as two.
  double single_operations = 0;
  double double_operations = 0;
  double integer_operations = 0;
  /// Floating divisions, and calls such as exp or sqrt.
  double functions = 0;
};

/// What one line of the source does, as a GPU with wavefronts of 32 items would see it.
struct LineProfile {
  /// FILE:NUMBER.
  std::string place;
  std::string text;
  /// For a work item, on average.
  double global_loads = 0;
  double global_stores = 0;
  double local_loads = 0;
  double local_stores = 0;
  /// The sectors of 32 bytes that a wavefront's accesses need, over those that they touch.
  std::optional<double> coalescing{};
  /// The turns that its accesses to local memory take, over those that they need.
  std::optional<double> bank_conflicts{};
  /// The share of its branches at which a wavefront's items part.
  std::optional<double> divergence{};
};

/// A reason why a kernel is slower than it could be.
struct KernelFinding {
  enum class Kind {
    strided_access,
    bank_conflict,
    spill,
    few_work_items,
    redundant_access,
    divergence,
    contended_atomics
  };

  Kind kind;
  /// A sentence with the figures, the line and the usual remedy.
  std::string text;
  /// By a rough model of a GPU: the time that it adds, over the kernel's time without any.
  double cost = 0;
};
std::span<const std::string_view> names_of(KernelFinding::Kind);

/// Why one launch takes its time. The counts are those of a sample of work groups on a simulator,
/// scaled to all.
struct KernelProfile {
  std::size_t groups = 0;
  std::size_t simulated_groups = 0;
  /// In a group. Where the driver chooses, it is what a GPU's would.
  std::size_t group_items = 0;
  /// That a work item runs, on average.
  double instructions = 0;
  /// On the device.
  double seconds = 0;
  /// Its bytes are those that must move, if caches spare every repeated access.
  KernelWork work;
  /// As the code asks for them, repeated or not.
  double loaded_bytes = 0;
  double stored_bytes = 0;
  /// Measured on the device. That of memory is a copy's, of as many bytes as the arrays have.
  KernelWork limits;
  /// The time of a kernel that does nothing.
  double launch_seconds = 0;
  KernelResources resources;
  /// Those that touch memory or diverge.
  std::vector<LineProfile> lines;
  /// The dearest first.
  std::vector<KernelFinding> findings;
  /// One sentence.
  std::string main_limit;
};

}  // namespace ndcl
#pragma GCC visibility pop
