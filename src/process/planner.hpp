#pragma once

#include <functional>
#include <map>
#include <vector>

#include "ndcl/process/plan_builder.hpp"
#include "process/graph.hpp"
#include "process/routine.hpp"

namespace ndcl::detail {

class Hooks;

struct PreparedPass {
  PassFunction run;
  std::string source{};
  std::size_t scratch_bytes = 0;
};

/// Makes one of ndcl's own passes, once the functions that fold into it are known.
using PassMaker = std::function<PreparedPass(const CLapp&, const Hooks&)>;

/// The one kind of PlanBuilder. It folds pointwise functions into the passes beside them.
class Planner final : public PlanBuilder {
 public:
  /// For a slab, `cut_axes` has the whole length of each axis that is cut.
  static Plan plan(CLapp app, const Graph& graph, std::map<std::size_t, std::size_t> cut_axes = {});
  static Planner& of(PlanBuilder& builder) { return static_cast<Planner&>(builder); }

  [[nodiscard]] const CLapp& app() const override { return app_; }
  [[nodiscard]] const ArraySpec& spec() const override { return cursor_.info.spec; }
  [[nodiscard]] const Geometry& geometry() const override { return cursor_.info.geometry; }
  void add(const Process& process) override;
  void add(Pointwise function) override;
  [[nodiscard]] bool wants(const std::string& result) const override {
    return scope_.results.contains(result);
  }
  std::shared_ptr<NDArray> scratch(const ArraySpec& spec) override;
  std::shared_ptr<const NDArray> branch(const Process& process) override;

  /// The shape of the array that `spec()` is a slab of, or else its own. Where a shape decides how
  /// values are rounded, go by this one, and slabs give the bits of the whole run.
  [[nodiscard]] Shape whole_shape() const;

  /// For a pass that iterates, to tell how far it has come. It may throw to stop the run.
  [[nodiscard]] Routine::Pace pace() const {
    return [pace = work_.pace](const Stream& stream, const Progress& now) { (*pace)(stream, now); };
  }
  static Routine& routine_of(Plan& plan) { return *plan.routine_; }

  /// Runs a plan now, and gives its result as a constant that counts towards this one's memory.
  std::shared_ptr<const NDArray> keep(Plan plan, const NDArray& input);

  void add_hooked_pass(std::string description, const ArraySpec& output, PassMaker make) {
    add_stage(std::move(description), output, std::move(make), {});
  }

 private:
  using Places = std::map<ArrayId, PlaceId>;

  /// The array that the next step takes: a place, after some functions that no pass has yet.
  struct Cursor {
    PlaceId place = 0;
    ArrayInfo info{};
    std::vector<Pointwise> pending{};
    bool follows_branch = false;
  };
  struct Stage {
    std::string description;
    /// Before the store hook.
    ArraySpec result;
    PassMaker make;
    PreparedPass prepared;
    std::vector<Pointwise> load;
    std::vector<Pointwise> store;
  };
  /// What the step that is being built may use.
  struct Scope {
    std::vector<Routine::Binding> bindings;
    std::map<std::string, PlaceId> results;
  };

  Planner(CLapp app, std::map<std::size_t, std::size_t> cut_axes)
      : app_(std::move(app)), cut_axes_(std::move(cut_axes)) {}

  void add_function(const std::string& description, const ArraySpec& output, PassFunction run,
                    std::size_t scratch_bytes) override {
    add_stage(description, output, {}, {std::move(run), "", scratch_bytes});
  }
  void add_result_function(const std::string& name, PassFunction run) override;

  /// Goes on from the cursor as the graph's input, and leaves it at the graph's output.
  void add_graph(const Graph& graph, Places& places);
  void add_node(const Graph& graph, const Node& node, Places& places);
  PlaceId add_place(Routine::Place place);
  PlaceId add_constant(const std::shared_ptr<const NDArray>& values);
  void add_stage(std::string description, ArraySpec output, PassMaker make, PreparedPass prepared);
  void fold_pending(bool next_has_hooks);
  void move_to(PlaceId place, const ArrayInfo& info);

  /// Each has the cursor's array written, and gives its place. That of the second is new since
  /// `first`, and nothing else has claimed it.
  PlaceId settle();
  PlaceId claim(PlaceId first);

  void check_type(DType dtype, std::string_view user) const;
  Plan finish(const Graph& graph);

  CLapp app_;
  std::map<std::size_t, std::size_t> cut_axes_;
  Routine::Work work_;
  /// One for each of the work's passes.
  std::vector<Stage> stages_;
  Cursor cursor_;
  /// Whether the last stage writes the cursor's place, and its store hook can still change that.
  bool is_open_ = false;
  Scope scope_;
  std::map<const NDArray*, Routine::Binding> stand_ins_;
  std::size_t own_bytes_ = 0;
};

}  // namespace ndcl::detail
