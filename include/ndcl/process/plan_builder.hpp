#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "ndcl/process/plan.hpp"
#include "ndcl/process/pointwise.hpp"
#include "ndcl/process/process.hpp"

namespace ndcl {

namespace detail {

class Hooks;
class Station;

struct PreparedPass {
  PassFunction run;
  std::string source{};
  std::size_t scratch_bytes = 0;
};

/// Makes one of ndcl's own passes, once the functions that fold into it are known.
using PassMaker = std::function<PreparedPass(const CLapp&, const Hooks&)>;

/// A std::function must be copyable, and a Kernel is not.
template <class Run>
PassFunction share(Run run) {
  return [owned = std::make_shared<Run>(std::move(run))](const Stream& stream, const NDArray& input,
                                                         NDArray& output) {
    (*owned)(stream, input, output);
  };
}

}  // namespace detail

/// Collects the work of a Plan. A Process adds its own in `build`.
class PlanBuilder {
 public:
  [[nodiscard]] const CLapp& app() const { return app_; }

  /// The array after everything added so far.
  [[nodiscard]] const ArraySpec& spec() const { return spec_; }

  /// The shape of the array that `spec()` is a slab of, or else its own. Where a shape decides how
  /// values are rounded, go by this one, and slabs give the bits of the whole run.
  [[nodiscard]] Shape whole_shape() const;

  void add(const Process& process);
  void add(Pointwise function);

  /// Adds a pass that calls `run(stream, input, output)`, which must write all of the output.
  /// `run` owns its kernels, and its scratch arrays of `scratch_bytes` in all.
  template <class Run>
  void add_pass(const std::string& description, const ArraySpec& output, Run run,
                std::size_t scratch_bytes = 0) {
    add_stage(description, output, {}, {detail::share(std::move(run)), "", scratch_bytes});
  }

  /// For ndcl's own filters.
  void add_hooked_pass(std::string description, const ArraySpec& output, detail::PassMaker make) {
    add_stage(std::move(description), output, std::move(make), {});
  }

  /// Runs a process on the array without replacing it. Whatever is added later may read the result.
  std::shared_ptr<const NDArray> branch(const Process& process);

  /// Adds to `Plan::reports`.
  void report(std::string name, std::shared_ptr<const NDArray> values);

 private:
  friend class Process;
  friend class detail::Station;

  struct Branch {
    std::shared_ptr<Plan> plan;
    std::shared_ptr<NDArray> result;
  };
  struct Stage {
    Plan::Pass pass;
    std::vector<Pointwise> load;
    std::vector<Pointwise> store;
    detail::PassMaker make;
    detail::PreparedPass prepared;
    /// These read the stage's input before it does.
    std::vector<Branch> branches{};
  };

  PlanBuilder(CLapp app, const ArraySpec& input);
  void add_stage(std::string description, const ArraySpec& output, detail::PassMaker make,
                 detail::PreparedPass prepared);
  std::vector<Pointwise> place_pending(bool next_has_hooks);
  void check_type(DType dtype, std::string_view user) const;
  Plan finish();

  CLapp app_;
  ArraySpec spec_;
  /// The whole lengths of the axes that are cut.
  std::map<std::size_t, std::size_t> cut_axes_;
  std::vector<Stage> stages_;
  std::vector<Plan::Report> reports_;
  /// Pointwise functions since the last stage, and the type that the first of them takes.
  std::vector<Pointwise> pending_;
  DType pending_input_;
};

}  // namespace ndcl
