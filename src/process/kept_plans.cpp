#include "process/kept_plans.hpp"

#include <algorithm>

#include "data/header_fields.hpp"
#include "process/graph_builder.hpp"
#include "process/planner.hpp"
#include "process/routine.hpp"
#include "process/row_major.hpp"
#include "runtime/shelf.hpp"

namespace ndcl::detail {
namespace {

constexpr std::size_t most_plans = 32;
/// Of the tables and buffers that their passes own.
constexpr std::size_t most_kept_bytes = std::size_t{64} << 20;

struct KeptPlan {
  std::string identity;
  PlanRequest request;
  Outline outline;
  Plan plan;
  std::size_t bytes = 0;
};

const KeptPlan& as_plan(const std::shared_ptr<void>& item) {
  return *static_cast<const KeptPlan*>(item.get());
}

/// They take no part in comparing requests, and a plan does not depend on them. An outline does.
bool have_same_headers(const PlanOptions& one, const PlanOptions& other) {
  const auto is_same = [](const Geometry& a, const Geometry& b) {
    return &Fields::of(a) == &Fields::of(b);
  };
  return is_same(one.geometry, other.geometry) &&
         std::ranges::equal(one.inputs, other.inputs, [&](const auto& a, const auto& b) {
           return is_same(a.second.geometry, b.second.geometry);
         });
}

std::shared_ptr<KeptPlan> take(Shelf& shelf, const std::string& identity,
                               const PlanRequest& request) {
  const std::scoped_lock lock(shelf.mutex);
  const auto found = std::ranges::find_if(shelf.items, [&](const auto& item) {
    return as_plan(item).identity == identity && as_plan(item).request == request;
  });
  if (found == shelf.items.end()) return nullptr;
  auto kept = std::static_pointer_cast<KeptPlan>(*found);
  shelf.items.erase(found);
  return kept;
}

void put_back(Shelf& shelf, std::shared_ptr<KeptPlan> kept) {
  if (kept->bytes > most_kept_bytes) return;
  const std::scoped_lock lock(shelf.mutex);
  shelf.items.push_front(std::move(kept));
  std::size_t count = 0;
  std::size_t bytes = 0;
  shelf.items.remove_if([&](const auto& item) {
    bytes += as_plan(item).bytes;
    return ++count > most_plans || bytes > most_kept_bytes;
  });
}

}  // namespace

void KeptPlans::use(const CLapp& app, const Process& process, const PlanRequest& request,
                    const std::function<void(const Progress&)>& progress,
                    const std::function<void(Plan&, const Outline&)>& work) {
  const std::string identity = process.identity();
  Shelf* const shelf = identity.empty() ? nullptr : Shelf::of(app);
  std::shared_ptr<KeptPlan> kept = shelf != nullptr ? take(*shelf, identity, request) : nullptr;
  if (kept) {
    kept->plan.routine_->take_scratch(app);
    if (!have_same_headers(kept->request.options, request.options)) {
      kept->outline =
          GraphBuilder(process, request.input, request.options, request.has_geometry).outline();
      kept->request = request;
    }
  } else {
    GraphBuilder builder(process, request.input, request.options, request.has_geometry);
    Outline outline = builder.outline();
    Graph graph = std::move(builder).graph();
    if (!request.row_major_inputs.empty() || request.has_row_major_results)
      graph = RowMajorGraph::of(graph, request.row_major_inputs, request.has_row_major_results);
    // A plan that held the shelf would never be freed.
    Plan plan = Planner::plan(shelf != nullptr ? app.stream().app() : app, graph);
    const std::size_t bytes = plan.scratch_bytes() - plan.routine_->scratch_bytes();
    kept = std::make_shared<KeptPlan>(
        KeptPlan{identity, request, std::move(outline), std::move(plan), bytes});
  }
  kept->plan.routine_->progress = progress;
  work(kept->plan, kept->outline);
  kept->plan.routine_->progress = nullptr;
  kept->plan.routine_->give_back_scratch();
  if (shelf != nullptr) put_back(*shelf, std::move(kept));
}

}  // namespace ndcl::detail
