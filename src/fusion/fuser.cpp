#include "fusion/fuser.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "core/graph_order.hpp"
#include "fusion/demand.hpp"

namespace ndcl::fusion {
namespace {

using Kind = Term::Kind;

/// Bounds the time to compile a kernel. The arguments of two hooks and an engine's own stay within
/// the 1 KiB that every device takes.
struct Budget {
  std::size_t visits;
  std::size_t arguments;
};
constexpr Budget term_budget{96, 32};
constexpr Budget unrolled_budget{384, 32};
/// An engine repeats its hooks in several places.
constexpr Budget hook_budget{64, 32};
constexpr Budget map_budget{160, 96};

/// Of finding out which of two arrays shows, in additions.
constexpr double work_of_choosing = 8;

constexpr std::size_t no_launch = SIZE_MAX;

/// Goes through the terms once, and gives each that is to be stored to a launch.
class Fuser {
 public:
  Fuser(const Terms& terms, std::span<const TermId> wanted, const Prices& prices)
      : terms_(terms),
        prices_(prices),
        cones_(terms.size()),
        homes_(terms.size(), no_launch),
        latest_readers_(terms.size(), no_launch) {
    const std::vector<TermId> live = live_terms(terms, wanted);
    demands_ = demands_on(terms, live, wanted);
    for (const TermId term : live) add(term);
  }

  std::vector<Launch> launches() && {
    for (const Group& group : groups_) {
      for (const Cone* const cone : {&group.launch.load, &group.launch.store}) {
        for (const Visit& visit : *cone) demands_[visit.term].needs_memory |= visit.is_read;
      }
    }
    std::vector<std::size_t> all(groups_.size());
    std::iota(all.begin(), all.end(), 0);
    const auto needs_of = [&](std::size_t group) -> const auto& {
      return groups_[group].needs;
    };
    std::vector<Launch> ordered;
    for (const std::size_t group : after_inputs(all.size(), all, needs_of)) {
      Launch& launch = groups_[group].launch;
      std::erase_if(launch.outputs, [&](TermId term) { return !demands_[term].needs_memory; });
      if (launch.pass || !launch.outputs.empty()) ordered.push_back(std::move(launch));
    }
    return ordered;
  }

 private:
  /// A launch that further terms may join. Its outputs are all its terms, needed in memory or not.
  struct Group {
    Launch launch;
    /// Of each output; 0 if none may join.
    std::size_t count = 0;
    std::vector<std::size_t> needs{};
    /// Greater than that of each group that it needs.
    std::size_t level = 0;
    bool is_needed = false;
  };

  void add(TermId id) {
    const Term& term = terms_[id];
    if (term.kind == Kind::array) return;
    if (term.kind == Kind::result) {
      const TermId pass = term.inputs.front();
      Group& group = groups_[homes_[id] = homes_[pass]];
      group.launch.outputs.push_back(id);
      group.count = terms_[pass].has_store_hook ? term.count() : 0;
      return;
    }
    if (term.kind == Kind::pass) return add_pass(id);
    fit(id, term.formula && term.formula->is_unrolled ? unrolled_budget : term_budget);
    const Demand& demand = demands_[id];
    if (demand.needs_memory || (demand.repeats && (joins_again(id) || pays_to_store(id))))
      store(id);
  }

  /// In a loop, such a term would give each round a kernel of its own.
  [[nodiscard]] bool joins_again(TermId id) const {
    return is_join(terms_, terms_[id]) && std::ranges::any_of(cones_[id], [&](const Visit& visit) {
             return visit.term != id && !visit.is_read && is_join(terms_, terms_[visit.term]);
           });
  }

  void add_pass(TermId id) {
    if (terms_[id].fused_inputs() == 1) store_where_narrowest(id);
    fit(id, hook_budget);
    homes_[id] = groups_.size();
    groups_.push_back({{id, std::exchange(cones_[id], {})}});
    note_reads(homes_[id], groups_.back().launch.load);
    for (const TermId input : std::span(terms_[id].inputs).subspan(terms_[id].fused_inputs()))
      note_need(homes_[id], input);
  }

  [[nodiscard]] bool has_home(TermId id) const {
    return terms_[id].kind == Kind::array || homes_[id] != no_launch;
  }

  /// What a kernel does to get one of its elements. A number stays an argument.
  [[nodiscard]] Cone cone_for_reader(TermId id) const {
    return has_home(id) && terms_[id].kind != Kind::number ? Cone{{id, 0, false, true}}
                                                           : cones_[id];
  }

  void gather(TermId id) {
    const Term& term = terms_[id];
    Cone cone;
    if (term.kind != Kind::pass) cone.push_back({id});
    for (std::size_t i = 0; i < term.fused_inputs(); ++i) {
      Cone own = cone_for_reader(term.inputs[i]);
      if (term.kind == Kind::view && i == 0) own = moved(terms_, std::move(own), term);
      cone = joined(cone, own);
    }
    if (term.kind == Kind::function) {
      for (const TermId table : std::span(term.inputs).subspan(term.fused_inputs()))
        cone = joined(cone, {{table, 0, true, true}});
    }
    cones_[id] = std::move(cone);
  }

  [[nodiscard]] bool fits(const Cone& cone, const Budget& budget, std::size_t outputs = 0) const {
    return cone.size() <= budget.visits &&
           count_arguments(terms_, cone) + outputs <= budget.arguments;
  }

  /// Stores the heaviest inputs, until the term's cone is small enough.
  void fit(TermId id, const Budget& budget) {
    const auto inputs = std::span(terms_[id].inputs).first(terms_[id].fused_inputs());
    const auto weight = [&](TermId input) { return has_home(input) ? 0 : cones_[input].size(); };
    for (gather(id); !fits(cones_[id], budget); gather(id)) {
      const TermId heaviest = std::ranges::max(inputs, {}, weight);
      if (weight(heaviest) <= 1) return;
      const Term& term = terms_[heaviest];
      const bool broadcasts = term.kind == Kind::view && weight(term.inputs.front()) > 1 &&
                              terms_[term.inputs.front()].count() < term.count();
      store(broadcasts ? term.inputs.front() : heaviest);
      if (broadcasts) gather(heaviest);
    }
  }

  /// A term that the cone reads at its own index, and that need not be stored if `id` joins it.
  [[nodiscard]] bool is_spared(const Visit& visit, TermId id) const {
    return visit.is_read && !visit.is_moved && homes_[visit.term] != no_launch &&
           demands_[visit.term].has_one_reader() && accepts(homes_[visit.term], id);
  }

  [[nodiscard]] bool pays_to_store(TermId id) const {
    const auto count = static_cast<double>(terms_[id].count());
    double work = 0;
    double read = 0;
    double spared = 0;
    for (TermId last = SIZE_MAX; const Visit& visit : cones_[id]) {
      const Term& term = terms_[visit.term];
      if (!visit.is_read && term.formula) work += work_of(*term.formula) * prices_.addition;
      if (!visit.is_read && has_background(term)) work += work_of_choosing * prices_.addition;
      if (visit.is_read) work += prices_.cached_read;
      if (!visit.is_read || std::exchange(last, visit.term) == visit.term) continue;
      const double bytes = std::min(count, static_cast<double>(term.count())) *
                           static_cast<double>(size_of(term.spec.dtype));
      read += bytes;
      if (is_spared(visit, id)) spared += 2 * bytes;
    }
    std::set<TermId> roots;
    double elements = 0;
    bool is_broadcast = false;
    for (const Demand::Reader& reader : demands_[id].readers) {
      roots.insert(reader.root);
      elements += static_cast<double>(reader.elements);
      is_broadcast = is_broadcast || reader.elements > 2 * terms_[id].count();
    }
    const auto kernels = static_cast<double>(roots.size());
    // Among arrays of one size a launch is free, so that the same kernels serve every size.
    const double launch = is_broadcast && spared == 0 ? prices_.launch : 0;
    const double storing = count * work + read - spared + launch + elements * prices_.cached_read +
                           (1 + kernels) * static_cast<double>(terms_[id].spec.bytes());
    return storing < elements * work + kernels * read;
  }

  /// Between two passes, cuts where the array is narrowest. A store hook runs once for each element
  /// and a load hook several times, so of equal cuts it takes the last.
  void store_where_narrowest(TermId pass) {
    TermId at = terms_[pass].inputs.front();
    const Cone whole = cone_for_reader(at);
    const auto source = std::ranges::find_if(whole, [&](const Visit& visit) {
      const Demand& demand = demands_[visit.term];
      return terms_[visit.term].kind == Kind::result && demand.has_one_reader() &&
             demand.readers.front().root == pass;
    });
    if (source == whole.end()) return;
    const auto reads_source = [&](TermId id) {
      return std::ranges::count(cone_for_reader(id), source->term, &Visit::term) > 0;
    };

    std::vector<TermId> chain;
    std::optional<std::size_t> cut;
    for (std::size_t width = size_of(terms_[source->term].spec.dtype) + 1; !has_home(at);) {
      const Term& term = terms_[at];
      if (term.formula && size_of(term.spec.dtype) < width && accepts(homes_[source->term], at)) {
        width = size_of(term.spec.dtype);
        cut = chain.size();
      }
      chain.push_back(at);
      const auto next = std::ranges::find_if(term.inputs, reads_source);
      // An input may have been stored since.
      if (next == term.inputs.end()) return;
      at = *next;
      const auto forks = [&](TermId input) { return input != at && reads_source(input); };
      if (std::ranges::any_of(term.inputs, forks)) break;
    }
    if (!cut) return;
    join(homes_[source->term], chain[*cut]);
    for (std::size_t i = *cut; i-- > 0;) gather(chain[i]);
  }

  /// A group's store hook with one more term. It does not read what it computes.
  [[nodiscard]] Cone store_with(std::size_t group, TermId id) const {
    Cone own = cones_[id];
    std::erase_if(own, [&](const Visit& one) { return one.is_read && homes_[one.term] == group; });
    return joined(groups_[group].launch.store, own);
  }

  [[nodiscard]] bool accepts(std::size_t number, TermId id) const {
    const Group& group = groups_[number];
    const auto is_ready = [&](const Visit& visit) {
      const std::size_t home = visit.is_read ? homes_[visit.term] : no_launch;
      if (home == number) return !visit.is_moved;
      return home == no_launch || !group.is_needed || groups_[home].level < group.level;
    };
    return group.count > 0 && group.count == terms_[id].count() &&
           std::ranges::all_of(cones_[id], is_ready) &&
           fits(store_with(number, id), group.launch.pass ? hook_budget : map_budget,
                group.launch.outputs.size());
  }

  /// In the launch that gives one of its inputs, or else in a map that reads one too.
  void store(TermId id) {
    std::set<std::size_t, std::greater<>> producers;
    std::set<std::size_t, std::greater<>> siblings;
    for (const Visit& visit : cones_[id]) {
      if (!visit.is_read) continue;
      if (homes_[visit.term] != no_launch) producers.insert(homes_[visit.term]);
      if (latest_readers_[visit.term] != no_launch) siblings.insert(latest_readers_[visit.term]);
    }
    for (const auto* const candidates : {&producers, &siblings}) {
      for (const std::size_t group : *candidates) {
        if (accepts(group, id)) return join(group, id);
      }
    }
    groups_.push_back({{}, terms_[id].count()});
    join(groups_.size() - 1, id);
  }

  void join(std::size_t group, TermId id) {
    Launch& launch = groups_[group].launch;
    launch.store = store_with(group, id);
    launch.outputs.push_back(id);
    homes_[id] = group;
    note_reads(group, cones_[id]);
  }

  void note_reads(std::size_t group, const Cone& cone) {
    for (const Visit& visit : cone) {
      if (!visit.is_read) continue;
      note_need(group, visit.term);
      if (!groups_[group].launch.pass) latest_readers_[visit.term] = group;
    }
  }

  void note_need(std::size_t number, TermId term) {
    const std::size_t home = homes_[term];
    Group& group = groups_[number];
    if (home == no_launch || home == number || std::ranges::count(group.needs, home) > 0) return;
    group.needs.push_back(home);
    group.level = std::max(group.level, groups_[home].level + 1);
    groups_[home].is_needed = true;
  }

  const Terms& terms_;
  Prices prices_;
  std::vector<Demand> demands_;
  /// By term: how it is computed, the group that does that, and the latest map that reads it.
  std::vector<Cone> cones_;
  std::vector<std::size_t> homes_;
  std::vector<std::size_t> latest_readers_;
  std::vector<Group> groups_;
};

}  // namespace

std::vector<Launch> fuse(const Terms& terms, std::span<const TermId> wanted, const Prices& prices) {
  return Fuser(terms, wanted, prices).launches();
}

}  // namespace ndcl::fusion
