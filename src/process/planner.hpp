#pragma once

#include <functional>
#include <map>
#include <vector>

#include "ndcl/process/plan_builder.hpp"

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
  Planner(CLapp app, const ArraySpec& input, std::map<std::size_t, std::size_t> cut_axes = {});
  static Planner& of(PlanBuilder& builder) { return static_cast<Planner&>(builder); }

  [[nodiscard]] const CLapp& app() const override { return app_; }
  [[nodiscard]] const ArraySpec& spec() const override { return spec_; }
  void add(const Process& process) override;
  void add(Pointwise function) override;
  std::shared_ptr<const NDArray> branch(const Process& process) override;
  void report(std::string name, std::shared_ptr<const NDArray> values) override;

  /// The shape of the array that `spec()` is a slab of, or else its own. Where a shape decides how
  /// values are rounded, go by this one, and slabs give the bits of the whole run.
  [[nodiscard]] Shape whole_shape() const;

  void add_hooked_pass(std::string description, const ArraySpec& output, PassMaker make) {
    add_stage(std::move(description), output, std::move(make), {});
  }

  Plan finish();

 private:
  struct Branch {
    std::shared_ptr<Plan> plan;
    std::shared_ptr<NDArray> result;
  };
  struct Stage {
    Plan::Pass pass;
    std::vector<Pointwise> load;
    std::vector<Pointwise> store;
    PassMaker make;
    PreparedPass prepared;
    /// These read the stage's input before it does.
    std::vector<Branch> branches{};
  };

  void add_function(const std::string& description, const ArraySpec& output, PassFunction run,
                    std::size_t scratch_bytes) override {
    add_stage(description, output, {}, {std::move(run), "", scratch_bytes});
  }
  void add_stage(std::string description, const ArraySpec& output, PassMaker make,
                 PreparedPass prepared);
  std::vector<Pointwise> place_pending(bool next_has_hooks);
  void check_type(DType dtype, std::string_view user) const;

  CLapp app_;
  ArraySpec spec_;
  std::map<std::size_t, std::size_t> cut_axes_;
  std::vector<Stage> stages_;
  std::vector<Plan::Report> reports_;
  /// Pointwise functions since the last stage, and the type that the first of them takes.
  std::vector<Pointwise> pending_;
  DType pending_input_;
};

}  // namespace ndcl::detail
