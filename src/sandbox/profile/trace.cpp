#include "sandbox/profile/trace.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "core/arithmetic.hpp"

namespace ndcl::detail {
namespace {

/// A loop's later rounds are taken to be like these.
constexpr std::size_t most_visits_kept = 512;
constexpr std::size_t banks = 32;
constexpr std::size_t bank_bytes = 4;
/// Of the 1 KiB that a GPU's work item can have in registers, other values need a good part.
constexpr std::size_t register_array_bytes = 512;
/// Arrays lie so far apart.
constexpr int offset_bits = 40;

using Places = std::vector<std::uintptr_t>;

/// The distinct blocks of that size that accesses touch.
Places blocks_of(const Places& places, std::size_t bytes, std::size_t block) {
  Places blocks;
  for (const std::uintptr_t place : places) {
    for (std::uintptr_t one = place / block; one <= (place + bytes - 1) / block; ++one)
      blocks.push_back(one);
  }
  std::ranges::sort(blocks);
  blocks.erase(std::unique(blocks.begin(), blocks.end()), blocks.end());
  return blocks;
}

/// `weight` is the number of requests that this one stands for.
void count_request(const std::optional<TracedAccess>& access, const Places& places, double weight,
                   std::size_t number, TraceCounts& counts) {
  LineCounts& line = counts.lines[number];
  const auto add = [&](double& sum, std::size_t amount) {
    sum += weight * static_cast<double>(amount);
  };
  const std::size_t distinct = blocks_of(places, 1, 1).size();
  if (!access) {
    add(line.branches, 1);
    add(line.divergent_branches, distinct > 1 ? 1 : 0);
  } else if (access->kind == TracedAccess::atomic) {
    add(line.colliding_atomics, places.size() - distinct);
  } else if (access->space == TracedAccess::global_memory) {
    const std::size_t needed = divide_up(distinct * access->bytes, sector_bytes);
    const std::size_t touched = blocks_of(places, access->bytes, sector_bytes).size();
    add(line.needed_sectors, std::min(needed, touched));
    add(line.touched_sectors, touched);
    add(line.scattered_sectors, touched >= 2 * needed && touched > 2 ? touched - needed : 0);
    add(line.cache_turns, divide_up(needed * sector_bytes, banks * bank_bytes));
  } else if (access->space == TracedAccess::local_memory) {
    const Places words = blocks_of(places, access->bytes, bank_bytes);
    std::array<std::size_t, banks> turns{};
    for (const std::uintptr_t word : words) ++turns.at(word % banks);
    add(line.needed_bank_turns, divide_up(words.size(), banks));
    add(line.bank_turns, std::ranges::max(turns));
  } else {
    add(line.private_requests[access->array_bytes], divide_up(access->bytes, 4));
    if (distinct > 1 || access->array_bytes >= register_array_bytes)
      counts.private_in_memory.insert(access->array_bytes);
  }
}

}  // namespace

void TraceRecorder::enter(std::size_t item) {
  if (item / wavefront_items != item_ / wavefront_items) finish_wavefront();
  item_ = item;
}

void TraceRecorder::visit(std::size_t key, std::size_t line, const TracedAccess* access,
                          std::uintptr_t place) {
  Visits& visits = visits_[key];
  visits.line = line;
  if (access != nullptr) visits.access = *access;
  const std::size_t lane = item_ % wavefront_items;
  if (visits.counts.at(lane)++ < most_visits_kept) visits.places.at(lane).push_back(place);
}

void TraceRecorder::executed(std::size_t item, const TracedInstruction& instruction,
                             std::uintptr_t target) {
  if (instruction.line >= foreign_line_) return;
  enter(item);
  if (executions_.size() <= instruction.number) executions_.resize(instruction.number + 1);
  ++executions_[instruction.number].at(item % wavefront_items);
  const auto operations = static_cast<double>(instruction.operations);
  KernelWork& work = counts_.work;
  if (instruction.kind == TracedInstruction::single_operation) work.single_operations += operations;
  if (instruction.kind == TracedInstruction::double_operation) work.double_operations += operations;
  if (instruction.kind == TracedInstruction::integer_operation)
    work.integer_operations += operations;
  if (instruction.kind == TracedInstruction::function) work.functions += operations;
  if (instruction.kind == TracedInstruction::branch)
    visit(16 * instruction.number + 15, instruction.line, nullptr, target);
}

void TraceRecorder::accessed(std::size_t item, const TracedInstruction& instruction,
                             const TracedAccess& access) {
  if (instruction.line >= foreign_line_) return;
  enter(item);
  touch(access);
  if (access.space != TracedAccess::private_memory) {
    LineCounts& line = counts_.lines[instruction.line];
    const bool is_local = access.space == TracedAccess::local_memory;
    if (access.kind != TracedAccess::store) ++(is_local ? line.local_loads : line.global_loads);
    if (access.kind != TracedAccess::load) ++(is_local ? line.local_stores : line.global_stores);
  }
  // An image has a layout of the device's own. A private array's number differs from item to item.
  if (instruction.kind == TracedInstruction::image || access.bytes == 0) return;
  const std::uintptr_t start =
      access.space == TracedAccess::private_memory ? 0 : access.array << offset_bits;
  visit(16 * instruction.number + 3 * std::size_t{access.space} + access.kind, instruction.line,
        &access, start + access.offset);
}

void TraceRecorder::copied(const TracedAccess& access) {
  touch(access);
}

void TraceRecorder::touch(const TracedAccess& access) {
  if (access.space != TracedAccess::global_memory) return;
  for (const bool is_store : {false, true}) {
    if (access.kind == (is_store ? TracedAccess::load : TracedAccess::store)) continue;
    (is_store ? counts_.stored_bytes : counts_.loaded_bytes) += static_cast<double>(access.bytes);
    counts_.arrays[{access.array, is_store}].bytes = access.array_bytes;
    auto& blocks = touched_[{access.array, is_store}];
    for (std::size_t byte = access.offset; byte < access.offset + access.bytes; ++byte)
      blocks[byte / 64] |= std::uint64_t{1} << byte % 64;
  }
}

void TraceRecorder::finish_wavefront() {
  for (auto& lanes : executions_) {
    counts_.issued += std::ranges::max(lanes);
    counts_.executed += std::accumulate(lanes.begin(), lanes.end(), 0.0);
    lanes = {};
  }
  Places places;
  for (const auto& [key, visits] : visits_) {
    const std::size_t requests = std::ranges::max(visits.counts);
    const std::size_t kept = std::min(requests, most_visits_kept);
    for (std::size_t round = 0; round < kept; ++round) {
      places.clear();
      for (const Places& own : visits.places) {
        if (round < own.size()) places.push_back(own[round]);
      }
      count_request(visits.access, places,
                    static_cast<double>(requests) / static_cast<double>(kept), visits.line,
                    counts_);
    }
  }
  visits_.clear();
}

void TraceRecorder::met(bool is_group_done) {
  finish_wavefront();
  if (!is_group_done) return;
  ++counts_.groups;
  for (const auto& [array, blocks] : std::exchange(touched_, {})) {
    for (const auto& [block, bytes] : blocks)
      counts_.arrays[array].touched_bytes += std::popcount(bytes);
  }
}

}  // namespace ndcl::detail
