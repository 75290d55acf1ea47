#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include <array>
#include <set>
#include "ndcl/sandbox/kernel_profile.hpp"
#include "sandbox/tracer/listener.hpp"

namespace ndcl::detail {

constexpr std::size_t wavefront_items = 32;
constexpr std::size_t sector_bytes = 32;

/// What the traced groups did on one line. A request is one access by all items of a wavefront.
struct LineCounts {
  /// By single items.
  double global_loads = 0, global_stores = 0, local_loads = 0, local_stores = 0;
  double needed_sectors = 0, touched_sectors = 0;
  /// Those beyond the needed ones, in requests that touch at least twice as many.
  double scattered_sectors = 0;
  /// The turns of a cache that the requests take at least.
  double cache_turns = 0;
  double needed_bank_turns = 0, bank_turns = 0;
  double branches = 0, divergent_branches = 0;
  /// Items of a request that change what another of it changes too.
  double colliding_atomics = 0;
  /// By the array's size, which is all that tells private arrays apart from item to item.
  std::map<std::size_t, double> private_requests;
};

struct TraceCounts {
  std::size_t groups = 0;
  /// Without the bytes.
  KernelWork work;
  double loaded_bytes = 0, stored_bytes = 0;
  /// Those that wavefronts issue, and their sum over all items.
  double issued = 0, executed = 0;
  /// By the number of a line; 0 has what the compiler has merged from several.
  std::map<std::size_t, LineCounts> lines;

  /// The sizes of the private arrays that cannot be in registers: too large, or indexed differently
  /// from item to item.
  std::set<std::size_t> private_in_memory;

  struct Array {
    std::size_t bytes = 0;
    /// What the groups touch, each on its own.
    double touched_bytes = 0;
  };
  /// By the array, and whether it is stored to.
  std::map<std::pair<std::size_t, bool>, Array> arrays;
};

/// Lines up the items of each wavefront, which a simulator runs one after another: an item's nth
/// visit to an instruction since a barrier goes with its neighbours' nth.
class TraceRecorder final : public TraceListener {
 public:
  /// Instructions from that line on are not the user's.
  explicit TraceRecorder(std::size_t foreign_line) : foreign_line_(foreign_line) {}

  void executed(std::size_t item, const TracedInstruction& instruction,
                std::uintptr_t target) override;
  void accessed(std::size_t item, const TracedInstruction& instruction,
                const TracedAccess& access) override;
  void copied(const TracedAccess& access) override;
  void met(bool is_group_done) override;

  [[nodiscard]] const TraceCounts& counts() const { return counts_; }

 private:
  /// What the items of a wavefront have done at one instruction.
  struct Visits {
    std::size_t line = 0;
    /// Unset for a branch.
    std::optional<TracedAccess> access;
    std::array<std::size_t, wavefront_items> counts{};
    /// The addresses or targets of each item's first visits.
    std::array<std::vector<std::uintptr_t>, wavefront_items> places;
  };

  void enter(std::size_t item);
  void visit(std::size_t key, std::size_t line, const TracedAccess* access, std::uintptr_t place);
  void touch(const TracedAccess& access);
  void finish_wavefront();

  std::size_t foreign_line_;
  TraceCounts counts_;
  std::size_t item_ = 0;
  std::vector<std::array<std::uint32_t, wavefront_items>> executions_;
  std::unordered_map<std::size_t, Visits> visits_;
  /// For the present group and each array, a bit for each byte of each block that it has touched.
  std::map<std::pair<std::size_t, bool>, std::unordered_map<std::size_t, std::uint64_t>> touched_;
};

}  // namespace ndcl::detail
