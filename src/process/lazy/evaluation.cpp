#include "process/lazy/evaluation.hpp"

#include <algorithm>

#include "ndcl/core/error.hpp"
#include "process/kept_routines.hpp"
#include "process/lazy/backlog.hpp"
#include "process/lazy/flatten.hpp"
#include "process/lazy/graph_op.hpp"
#include "process/lazy/step_op.hpp"
#include "process/planner.hpp"
#include "runtime/allowance.hpp"
#include "runtime/drafting.hpp"
#include "runtime/runtime.hpp"
#include "slabs/in_memory.hpp"
#include "slabs/schedule.hpp"

namespace ndcl::detail {
namespace {

/// The computed arrays that something holds besides the graph, or holds a view of.
std::vector<ArrayId> held_arrays(const Flattened& flat) {
  const std::vector<std::size_t> uses = flat.graph.uses();
  std::vector<bool> is_shown(uses.size());
  std::vector<ArrayId> held;
  for (auto node = flat.graph.nodes.rbegin(); node != flat.graph.nodes.rend(); ++node) {
    for (const ArrayId id : node->outputs) {
      if (id == no_array || !flat.arrays[id] || flat.graph.gives(id)) continue;
      // One pointer is that of `flat`.
      if (!is_shown[id] && std::cmp_less_equal(flat.arrays[id].use_count(), uses[id] + 1)) continue;
      if (StoredOp::behind(*flat.arrays[id])) continue;
      if (!flat.arrays[id]->is_light_view()) {
        held.push_back(id);
        continue;
      }
      for (const ArrayId input : node->inputs) is_shown[input] = true;
    }
  }
  return {held.rbegin(), held.rend()};
}

void settle(const LazyPointer& lazy, std::shared_ptr<const NDArray> values) {
  Backlog::count_new_bytes(values->bytes());
  // It is released once the lock is.
  std::shared_ptr<Call> call;
  const std::scoped_lock lock(graph_mutex());
  if (!lazy->values) lazy->values = std::move(values);
  call = std::move(lazy->call);
}

/// Whether unoptimised kernels would take less time than optimising them. A step or a compiled
/// function may do any amount of work for an element.
bool suits_drafts(const Graph& graph) {
  constexpr std::size_t most_elements = std::size_t{1} << 20;
  std::size_t elements = 0;
  for (const Node& node : graph.nodes) {
    if (dynamic_cast<const StepOp*>(node.op.get()) != nullptr ||
        dynamic_cast<const GraphOp*>(node.op.get()) != nullptr)
      return false;
    for (const ArrayId input : node.inputs) elements += graph.spec(input).shape.count();
    elements += graph.spec(node.outputs.front()).shape.count();
  }
  return elements <= most_elements;
}

/// Only a graph's first routine may have drafts. Its details then say so, and it runs once.
void plan_into(KeptRoutine& kept, const Graph& graph) {
  std::optional<Drafting> drafting;
  if (!kept.routine() && suits_drafts(graph)) drafting.emplace();
  kept.keep(Planner::routine(kept.app_for_planning(), graph));
  kept.details() = drafting && drafting->has_draft() ? std::any(true) : std::any();
}

}  // namespace

Evaluation::Evaluation(std::span<const LazyPointer> roots) {
  const std::scoped_lock lock(graph_mutex());
  Flattened flat(roots);
  const auto give = [&](ArrayId id) {
    flat.graph.outputs.push_back({std::to_string(id), id});
    outputs_.push_back(flat.arrays[id]);
  };
  for (const LazyPointer& root : roots) {
    if (root->is_traced) {
      throw UsageError(
          "an array in a compiled function or a step has no values yet; choose with where(), or "
          "read it outside");
    }
    if (root->values || flat.graph.gives(flat.id_of(root))) continue;
    if (!app_) app_ = root->app;
    give(flat.id_of(root));
  }
  roots_ = outputs_.size();
  if (roots_ == 0) return;
  if (!app_) throw UsageError("numbers alone are on no device; make an array of them with full()");
  std::ranges::for_each(held_arrays(flat), give);
  // As inputs, stored arrays share their routines with any others.
  std::erase_if(flat.graph.nodes, [&](const Node& node) {
    const ArrayId id = node.outputs.front();
    const bool is_stored = flat.arrays[id] && StoredOp::behind(*flat.arrays[id]);
    if (is_stored) flat.leaves.push_back(id);
    return is_stored;
  });
  for (const ArrayId id : flat.leaves) {
    const LazyPointer& leaf = flat.arrays[id];
    flat.graph.inputs.push_back({std::to_string(id), id});
    inputs_.push_back({leaf, leaf->values, StoredOp::behind(*leaf)});
  }
  graph_ = std::move(flat.graph);
}

void Evaluation::run() const try {
  if (try_whole()) return;
  const Evaluation lean = for_slabs();
  lean.run_in_slabs(lean.new_results());
} catch (const PrecisionError&) {
  with_doubles().run();
}

bool Evaluation::try_whole() const try {
  return roots_ == 0 || run_whole() || (outputs_.size() > roots_ && keeping(0).run_whole());
} catch (const PrecisionError&) {
  return with_doubles().try_whole();
}

void Evaluation::run_into(const Values& results) const try {
  if (outputs_.size() > roots_) return keeping(0).run_into(results);
  if (!run_whole(results)) run_in_slabs(results);
} catch (const PrecisionError&) {
  with_doubles().run_into(results);
}

void Evaluation::stream(const std::vector<Target>& targets, const Stashes& stashes) const try {
  keeping(0).run_in_slabs(targets, stashes);
} catch (const PrecisionError&) {
  with_doubles().stream(targets, stashes);
}

Evaluation Evaluation::with_doubles() const {
  const std::function<CLapp()>& for_doubles = Runtime::of(app_->stream())->for_doubles;
  if (!for_doubles || app_->device().has_double) throw;
  Evaluation elsewhere = *this;
  elsewhere.app_ = std::make_shared<CLapp>(for_doubles());
  return elsewhere;
}

std::vector<Plan::Pass> Evaluation::passes() const {
  if (roots_ == 0) return {};
  for (const Evaluation& whole : {*this, keeping(0)}) {
    if (!whole.fits(0)) continue;
    const std::shared_ptr<Routine> routine = Planner::routine(*app_, whole.graph_);
    if (whole.fits(routine->work().own_bytes + routine->scratch_bytes()))
      return routine->work().descriptions;
  }
  const Evaluation lean = for_slabs();
  std::vector<Plan::Pass> all;
  const Backlog::Pause pause;
  Workers workers({*app_}, {});
  Schedule(workers, stashes())
      .rehearse(
          {lean.graph_, sources(), std::vector(lean.outputs_.size(), Target{memory_pattern(), {}})},
          [&](const SlabRound& round) {
            all.insert(all.end(), round.plan.passes().begin(), round.plan.passes().end());
          });
  return all;
}

Evaluation Evaluation::keeping(std::size_t bytes) const {
  Evaluation lean = *this;
  for (auto i = std::ssize(outputs_); std::cmp_greater(i--, roots_);) {
    const std::size_t own = std::max<std::size_t>(1, outputs_[i]->spec.bytes());
    if (own <= bytes && !outputs_[i]->is_table) {
      bytes -= own;
      continue;
    }
    lean.outputs_.erase(lean.outputs_.begin() + i);
    lean.graph_.outputs.erase(lean.graph_.outputs.begin() + i);
  }
  lean.graph_.prune();
  return lean;
}

Evaluation Evaluation::for_slabs() const {
  // To find a small array again may take another trip through a large one.
  return keeping(std::min(memory_limit(*app_), app_->device().max_allocation_bytes) / 16);
}

bool Evaluation::fits(std::size_t scratch_bytes) const {
  const auto is_stored = [](const Input& input) { return input.stored != nullptr; };
  return fits_whole(*app_, graph_, scratch_bytes, std::ranges::any_of(inputs_, is_stored));
}

Evaluation::Values Evaluation::new_results() const {
  Values arrays(outputs_.size());
  std::ranges::transform(outputs_, arrays.begin(), [](const LazyPointer& output) {
    return std::make_shared<NDArray>(output->spec);
  });
  return arrays;
}

bool Evaluation::run_whole(const Values& results) const {
  if (!fits(0)) return false;
  const auto is_input = [&](const LazyPointer& output) {
    return std::ranges::count(inputs_, output, &Input::lazy) > 0;
  };
  if (graph_.nodes.empty() && std::ranges::all_of(outputs_, is_input)) return !load().empty();
  try {
    KeptRoutine kept(*app_, graph_.key());
    if (!kept.routine() || kept.details().has_value()) plan_into(kept, graph_);
    Routine& routine = *kept.routine();
    if (!fits(routine.work().own_bytes + routine.scratch_bytes())) return false;
    routine.take_scratch(*app_);
    for (std::size_t i = 0; const auto& [id, number] : graph_.numbers)
      *routine.work().numbers[i++] = number;
    const std::vector<std::shared_ptr<const NDArray>> given = load();
    std::ranges::transform(given, routine.inputs.begin(),
                           [](const auto& one) { return one.get(); });
    std::ranges::transform(results, routine.outputs.begin(),
                           [](const auto& one) { return one.get(); });
    routine.progress = Runtime::of(app_->stream())->progress;
    routine.run(*app_);
  } catch (const MemoryError&) {
    return false;  // Other arrays, or other programs, have the memory.
  }
  for (std::size_t i = 0; i < results.size(); ++i) settle(outputs_[i], results[i]);
  return true;
}

std::vector<std::shared_ptr<const NDArray>> Evaluation::load() const {
  std::vector<std::shared_ptr<const NDArray>> all;
  all.reserve(inputs_.size());
  for (const auto& [lazy, values, stored] : inputs_) {
    all.push_back(stored ? stored->load() : values);
    if (stored) settle(lazy, all.back());
  }
  return all;
}

std::vector<Source> Evaluation::sources() const {
  std::vector<Source> all;
  all.reserve(inputs_.size());
  for (const auto& [lazy, values, stored] : inputs_)
    all.push_back(stored ? stored->source({}, {}) : source_in(*values, {*app_}));
  return all;
}

Stashes Evaluation::stashes() const {
  for (const Input& input : inputs_) {
    if (input.stored) return input.stored->store().stashes;
  }
  return stashes_in_memory();
}

void Evaluation::run_in_slabs(const Values& results) const {
  std::vector<Target> targets;
  targets.reserve(results.size());
  for (const LazyPointer& output : outputs_) {
    NDArray& result = *results[targets.size()];
    targets.push_back(output->is_table ? table_in(result) : target_in(result, {}));
  }
  run_in_slabs(std::move(targets), stashes());
  for (std::size_t i = 0; i < results.size(); ++i) settle(outputs_[i], results[i]);
}

void Evaluation::run_in_slabs(std::vector<Target> targets, const Stashes& stashes) const {
  const Backlog::Pause pause;
  Workers workers = workers_on(*app_, Runtime::of(app_->stream())->progress);
  Job job(graph_, sources(), std::move(targets));
  Schedule schedule(workers, stashes);
  schedule.rehearse(job);
  schedule.run(std::move(job));
  for (const Input& input : inputs_) {
    if (input.stored) input.stored->store().check();
  }
}

std::shared_ptr<const NDArray> values_of(const LazyPointer& lazy) {
  Evaluation(std::span(&lazy, 1)).run();
  const std::scoped_lock lock(graph_mutex());
  return lazy->values;
}

}  // namespace ndcl::detail
