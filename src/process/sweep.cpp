#include "process/sweep.hpp"

#include <cmath>
#include <set>

#include "ndcl/core/error.hpp"
#include "process/hooked_kernel.hpp"
#include "process/machine.hpp"

namespace ndcl::detail {
namespace {

using fusion::Launch;
using fusion::ShiftGraph;
using fusion::TermId;
using fusion::Visit;

/// With the tiling, they stay within the 1 KiB that every device takes.
constexpr std::size_t most_arguments = 88;

/// Between memory and a launch.
double bytes_moved(const fusion::Terms& terms, const Launch& launch) {
  std::set<TermId> moved(launch.outputs.begin(), launch.outputs.end());
  for (const Visit& visit : launch.store) {
    if (visit.is_read) moved.insert(visit.term);
  }
  double bytes = 0;
  for (const TermId term : moved) bytes += static_cast<double>(terms[term].spec.bytes());
  return bytes;
}

/// In bytes, as all prices are. A GPU mostly computes while it waits for memory.
double together(const CLapp& app, double bytes, double work) {
  return is_cpu(app) ? bytes + work : std::hypot(bytes, work);
}

double cost_of_map(const CLapp& app, const fusion::Terms& terms, const Launch& map,
                   const fusion::Prices& prices) {
  double work = 0;
  for (const Visit& visit : map.store) {
    if (visit.is_read && visit.is_moved) work += prices.cached_read;
    if (const auto& formula = terms[visit.term].formula; formula && !visit.is_read)
      work += work_of(*formula) * prices.addition;
  }
  return together(app, bytes_moved(terms, map),
                  work * static_cast<double>(terms[map.outputs.front()].count()));
}

/// Adds a map to the maps before it. False if it shares no array with those.
bool append(Launch& all, const Launch& map) {
  const auto is_handed_on = [&](const Visit& visit) {
    return visit.is_read && std::ranges::count(all.outputs, visit.term) > 0;
  };
  const auto is_shared = [&](const Visit& visit) {
    return is_handed_on(visit) ||
           (visit.is_read && std::ranges::binary_search(all.store, visit.term, {}, &Visit::term));
  };
  if (!all.outputs.empty() && std::ranges::none_of(map.store, is_shared)) return false;
  fusion::Cone own = map.store;
  std::erase_if(own, is_handed_on);
  all.store = fusion::joined(all.store, own);
  all.outputs.insert(all.outputs.end(), map.outputs.begin(), map.outputs.end());
  return true;
}

}  // namespace

Sweep::Sweep(const fusion::Terms& terms, std::size_t maps, Launch launch, ShiftGraph graph,
             int prefetch)
    : terms_(&terms),
      maps_(maps),
      launch_(std::move(launch)),
      graph_(std::move(graph)),
      buffers_(graph_, prefetch) {
  for (const ShiftGraph::Node& node : graph_.nodes)
    sizes_.push_back(size_of(terms[node.term].spec.dtype));
}

std::optional<Sweep> Sweep::best_at(const Setting& setting, std::size_t first) {
  const auto& [app, terms, prices, launches, last_uses, group_limit] = setting;
  // On less, a GPU has too few tiles to be busy, and a CPU would never win back the compiler's
  // time.
  const std::size_t least_count = tuned(app, "sweep.least_count", is_cpu(app) ? 1 << 16 : 1 << 20);
  const std::size_t end = std::min(launches.size(), first + tuned(app, "sweep.maps", 10));
  std::optional<Sweep> best;
  double best_share = static_cast<double>(tuned(app, "sweep.percent", 95)) / 100;
  double apart = 0;
  Launch all;
  for (std::size_t last = first; last < end; ++last) {
    const Launch& map = launches[last];
    if (map.pass || terms[map.outputs.front()].count() < least_count || !append(all, map)) break;
    apart += cost_of_map(app, terms, map, prices);
    Launch own = all;
    std::erase_if(own.outputs, [&](TermId term) { return setting.last_uses[term] <= last; });
    if (count_arguments(terms, own.store) + own.outputs.size() > most_arguments) break;
    std::optional<ShiftGraph> graph = shift_graph_of(terms, own, all.outputs);
    if (!graph || count_limits(*graph) > fusion::SweepCode::most_limits) continue;

    Sweep sweep(terms, last + 1 - first, std::move(own), std::move(*graph), is_cpu(app) ? 0 : 1);
    const std::optional<SweepTiling> tiling =
        tiling_for(app, sweep.graph_, sweep.buffers_, sweep.sizes_, group_limit);
    if (!tiling) break;
    sweep.tiling_ = *tiling;
    if (const double share = sweep.cost(app, prices) / apart; share < best_share) {
      best_share = share;
      best = std::move(sweep);
    }
  }
  return best;
}

double Sweep::cost(const CLapp& app, const fusion::Prices& prices) const {
  double additions = 0;
  for (const ShiftGraph::Node& node : graph_.nodes) {
    const auto& formula = (*terms_)[node.term].formula;
    if (node.kind == ShiftGraph::Node::Kind::choice) ++additions;
    if (node.kind == ShiftGraph::Node::Kind::function && formula) additions += work_of(*formula);
  }
  const auto count = static_cast<double>((*terms_)[launch_.outputs.back()].count());
  // Tiles write only their own part, and find much of their halo in a cache.
  return together(app, bytes_moved(*terms_, launch_) * (3 + tiling_.overhead) / 4,
                  additions * prices.addition * count * tiling_.overhead);
}

ArraySpec Sweep::scratch() const {
  return {{tiling_.scratch_bytes * tiling_.groups}, DType::uint8};
}

Defines Sweep::defines(const CLapp& app, const SweepTiling& tiling) const {
  std::size_t largest = 0;
  for (const ShiftGraph::Node& node : graph_.nodes)
    largest = std::max(largest, (*terms_)[node.term].count());
  Defines defines{{"INDEX", index_type(app, largest)}};
  const auto& [before, after] = buffers_.halo;
  const auto& [x, y, z] = graph_.wraps;
  add_numbers(defines, {{"WRAPS", (x ? 1 : 0) + (y ? 2 : 0) + (z ? 4 : 0)},
                        {"X_HALO", tiling.x_halo},
                        {"X_REACH", after[ShiftGraph::x]},
                        {"Y_HALO", before[ShiftGraph::y]},
                        {"WARM_UP", buffers_.warm_up},
                        {"GROUP", tiling.group},
                        {"ROWS", tiling.rows},
                        {"UNROLLED", tuned(app, "sweep.unrolled", 1)}});
  return defines;
}

PreparedPass Sweep::make(const CLapp& app, const Hooks& hooks,
                         std::shared_ptr<NDArray> scratch) const {
  const fusion::Packing packing{tiling_.elements, tiling_.elements, is_cpu(app), !is_cpu(app)};
  const fusion::SweepCode code = write_sweep(*terms_, launch_, graph_, buffers_, packing);
  SweepTiling::Argument argument = tiling_.argument;
  std::ranges::copy(code.limits, argument.limits.begin());
  HookedKernel kernel(app, hooks, code.hooks,
                      is_cpu(app) ? "process/sweep_cpu.cl" : "process/sweep_gpu.cl",
                      tiling_.elements, defines(app, tiling_));
  if (kernel.max_work_group_size() < tiling_.group) throw LowerLimit(kernel.max_work_group_size());
  const Grid grid = in_groups(tiling_.groups * tiling_.group, tiling_.group);
  if (!is_cpu(app)) return std::move(kernel).into_pass(grid, argument);
  argument.streams = may_stream(app, hooks.output());
  return std::move(kernel).into_pass(grid, argument, std::move(scratch), tiling_.scratch_bytes);
}

}  // namespace ndcl::detail
