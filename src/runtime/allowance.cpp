#include "runtime/allowance.hpp"

#include <fmt/format.h>

#include <numeric>

#include "core/teamwork.hpp"
#include "core/text.hpp"
#include "ndcl/core/error.hpp"
#include "runtime/runtime.hpp"
#include "system/machine.hpp"

namespace ndcl::detail {
namespace {

/// The rest is for drivers, libraries and other programs.
constexpr std::size_t usable(std::size_t bytes) {
  return bytes / 5 * 4;
}

}  // namespace

std::size_t memory_limit(const CLapp& app) {
  const std::size_t bound = Runtime::of(app.stream())->memory_bound;
  return std::min(bound > 0 ? bound : SIZE_MAX, app.device().memory_bytes);
}

Allowance::Allowance(const std::vector<CLapp>& apps, const Sharing& sharing)
    : own_workers(apps.size()), ranks(sharing.team.size) {
  if (apps.empty()) throw UsageError("a job needs at least one device");
  const Team& team = sharing.team;
  const std::size_t bound =
      sharing.memory > 0 ? sharing.memory : Runtime::of(apps.front().stream())->memory_bound;
  bytes = (bound > 0 ? bound : usable(system::available_memory()) / team.local_size) / apps.size();
  for (const CLapp& app : apps) {
    bytes = std::min(bytes, usable(app.device().memory_bytes));
    array_bytes = std::min(array_bytes, app.device().max_allocation_bytes);
  }
  bytes = least_of(team, bytes);
  array_bytes = least_of(team, array_bytes);
  for (const std::size_t count : gather(team, std::vector{apps.size()})) workers += count;
}

void Allowance::refuse(const std::string& work, std::size_t needed, std::size_t largest,
                       const std::string& advice) const {
  const bool is_one_array = largest > array_bytes;
  const std::size_t missing = is_one_array ? largest : needed * own_workers;
  throw MemoryError(
      fmt::format("{} needs at least {} bytes ({}){}, and {} may be used; {}", work, missing,
                  format_bytes(missing), is_one_array ? " in one allocation" : "",
                  format_bytes(is_one_array ? array_bytes : bytes * own_workers), advice),
      missing);
}

}  // namespace ndcl::detail
