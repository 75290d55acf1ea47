#include "fusion/merging.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace ndcl::fusion {
namespace {

/// What it needs in memory, besides what its load hook reads.
std::vector<TermId> later_needs(const Terms& terms, const Launch& launch) {
  std::vector<TermId> needs;
  if (launch.pass) {
    const Term& pass = terms[*launch.pass];
    needs.assign(pass.inputs.end() - static_cast<std::ptrdiff_t>(pass.stored_inputs),
                 pass.inputs.end());
  }
  for (const Visit& visit : launch.store) {
    if (visit.is_read) needs.push_back(visit.term);
  }
  return needs;
}

class Merger {
 public:
  Merger(const Terms& terms, std::vector<Launch> launches, std::span<const TermId> wanted)
      : terms_(terms), launches_(std::move(launches)) {
    for (std::size_t i = 0; i < launches_.size(); ++i) {
      for (const TermId output : launches_[i].outputs) writers_[output] = i;
      for (const TermId term : later_needs(terms, launches_[i])) readers_[term].insert(i);
      for (const Visit& visit : launches_[i].load) {
        if (visit.is_read) readers_[visit.term].insert(i);
      }
    }
    for (const TermId term : wanted) readers_[term].insert(launches_.size());
  }

  std::vector<Launch> merged(const std::function<bool(TermId, TermId)>& can_merge) && {
    for (std::size_t second = 0; second < launches_.size(); ++second) {
      const std::optional<std::size_t> first = latest_source(second);
      if (!first || launches_[*first].middle) continue;
      const std::optional<TermId> one = launches_[*first].pass;
      const std::optional<TermId> other = launches_[second].pass;
      if (one && other && can_merge(*one, *other) && can_wait(*first, second))
        merge(*first, second, *one);
    }
    std::erase_if(launches_, [](const Launch& one) { return !one.pass && one.outputs.empty(); });
    return std::move(launches_);
  }

 private:
  [[nodiscard]] std::optional<std::size_t> latest_source(std::size_t launch) const {
    std::optional<std::size_t> latest;
    for (const Visit& visit : launches_[launch].load) {
      if (const auto writer = writers_.find(visit.term); visit.is_read && writer != writers_.end())
        latest = std::max(latest.value_or(0), writer->second);
    }
    return latest;
  }

  /// Whether the first's outputs are early enough if the second's kernel computes them.
  [[nodiscard]] bool can_wait(std::size_t first, std::size_t second) const {
    const std::vector<TermId> needs = later_needs(terms_, launches_[second]);
    return std::ranges::none_of(launches_[first].outputs, [&](TermId output) {
      const auto is_moved = [&](const Visit& one) { return one.term == output && one.is_moved; };
      const auto readers = readers_.find(output);
      return (readers != readers_.end() && *readers->second.begin() < second) ||
             std::ranges::count(needs, output) > 0 ||
             std::ranges::any_of(launches_[second].load, is_moved);
    });
  }

  void merge(std::size_t first, std::size_t second, TermId first_pass) {
    Launch earlier = std::exchange(launches_[first], {});
    Launch& launch = launches_[second];
    std::erase_if(launch.load, [&](const Visit& visit) {
      return visit.is_read && std::ranges::count(earlier.outputs, visit.term) > 0;
    });
    for (const TermId output : earlier.outputs) writers_[output] = second;
    std::erase_if(earlier.outputs, [&](TermId one) { return readers_[one] == std::set{second}; });
    launch.middle = {first_pass, joined(earlier.store, launch.load), std::move(earlier.outputs)};
    launch.load = std::move(earlier.load);
  }

  const Terms& terms_;
  std::vector<Launch> launches_;
  /// By term, the numbers of launches.
  std::map<TermId, std::size_t> writers_;
  std::map<TermId, std::set<std::size_t>> readers_;
};

}  // namespace

std::vector<Launch> merge_passes(const Terms& terms, std::vector<Launch> launches,
                                 std::span<const TermId> wanted,
                                 const std::function<bool(TermId, TermId)>& can_merge) {
  return Merger(terms, std::move(launches), wanted).merged(can_merge);
}

}  // namespace ndcl::fusion
