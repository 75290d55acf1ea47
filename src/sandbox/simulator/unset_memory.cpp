#include "sandbox/simulator/unset_memory.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <unordered_map>

#include "sandbox/simulator/listening.hpp"
#include "sandbox/simulator/oclgrind.hpp"
#include "system/console.hpp"

namespace ndcl::detail {
namespace {

constexpr std::size_t most_lines_named = 5;

class UnsetReads final : public TraceListener {
 public:
  struct Read {
    std::size_t kernel;
    std::size_t line;
    bool is_local;
    auto operator<=>(const Read&) const = default;
  };

  void allocated(const TracedAccess& array) override {
    const bool has_values = array.kind == TracedAccess::store;
    is_set_[array.values].assign(array.array_bytes, has_values);
    if (!has_values) std::fill_n(array.values, array.array_bytes, filling);
  }

  void accessed(std::size_t /*item*/, const TracedInstruction& instruction,
                const TracedAccess& access) override {
    note(access, instruction.line);
  }
  void copied(const TracedAccess& access) override { note(access, 0); }

  std::byte filling{};
  std::size_t kernel = 0;
  std::set<Read> reads;

 private:
  void note(const TracedAccess& access, std::size_t line) {
    const auto array =
        access.space == TracedAccess::global_memory ? is_set_.end() : is_set_.find(access.values);
    if (array == is_set_.end()) return;
    const auto first = array->second.begin() + access.offset;
    if (access.kind != TracedAccess::store && std::count(first, first + access.bytes, false) > 0)
      reads.insert({kernel, line, access.space == TracedAccess::local_memory});
    if (access.kind != TracedAccess::load) std::fill_n(first, access.bytes, true);
  }

  std::unordered_map<const std::byte*, std::vector<bool>> is_set_;
};

std::string describe_reads(const std::set<UnsetReads::Read>& reads,
                           std::span<const UserKernel> kernels) {
  std::vector<UnsetReads::Read> ordered(reads.begin(), reads.end());
  // Private memory is also read where a vector is set lane by lane.
  std::ranges::stable_sort(ordered, std::greater(), &UnsetReads::Read::is_local);
  ordered.resize(std::min(ordered.size(), most_lines_named));
  std::string text;
  for (const auto& [kernel, line, is_local] : ordered) {
    const SimulatedLines lines(kernels[kernel].call);
    text += fmt::format(
        "\n  unset {} memory is read{}", is_local ? "local" : "private",
        lines.has(line) ? fmt::format(" at {}: {}", lines.place(line), lines.text(line)) : "");
  }
  return text;
}

}  // namespace

std::vector<NDArray> simulate(GuardedRun& run, std::span<const UserKernel> kernels,
                              const BoundCall& bound, KernelReport& report) {
  if (!tracer_file()) return run.run_on({}, bound.launches.size());
  UnsetReads unset;
  const Listening listening(unset);
  const auto run_with = [&](std::byte filling) {
    unset.filling = filling;
    return run.run_on({}, bound.launches.size(),
                      [&](std::size_t kernel) { unset.kernel = kernel; });
  };
  std::vector<NDArray> results = run_with({});
  const std::set<UnsetReads::Read> reads = unset.reads;
  const system::Silence silence;
  // As floats, NaN and about 12.
  for (const std::byte filling : {std::byte{0xFF}, std::byte{0x41}}) {
    const std::vector<NDArray> others =
        reads.empty() || !report.faults.empty() ? std::vector<NDArray>() : run_with(filling);
    for (std::size_t i = 0; i < others.size(); ++i) {
      const BoundArray& array = bound.arrays[i];
      if (array.is_result && !compare_output("", others[i], results[i], {0.0, 0.0}).matches)
        report.faults.push_back(fmt::format("{} depends on memory that was never set{}", array.name,
                                            describe_reads(reads, kernels)));
    }
  }
  return results;
}

}  // namespace ndcl::detail
