#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "ndcl/process/plan.hpp"
#include "ndcl/process/process.hpp"

namespace ndcl {

namespace detail {
class Hooks;
}

/// A function of one element, which is folded into a neighbouring filter where there is one.
struct Pointwise {
  /// A value that reaches the function as a kernel argument, so changing it compiles nothing.
  struct Scalar {
    std::string name;
    /// A real type, which `value` must fit.
    DType dtype;
    double value;
  };

  std::string description;
  DType output;
  /// OpenCL C in the element `x` and the scalars.
  std::string expression;
  std::vector<Scalar> scalars{};
};

/// Collects the work of a Plan. A Process adds its own in `build`.
class PlanBuilder {
 public:
  [[nodiscard]] const CLapp& app() const { return app_; }

  /// The array after everything added so far.
  [[nodiscard]] const ArraySpec& spec() const { return spec_; }

  void add(const Process& process);
  void add(Pointwise function);

  /// Adds a pass that calls `run(stream, input, output)`, which must write all of the output.
  /// `run` owns its kernels and scratch arrays.
  template <class Run>
  void add_pass(std::string description, const ArraySpec& output, Run run) {
    add_stage(std::move(description), output, {}, share(std::move(run)));
  }

  /// For ndcl's own filters: a pass that is made once its load and store hooks are known.
  using HookedPassMaker = std::function<PassFunction(const detail::Hooks&)>;
  void add_hooked_pass(std::string description, const ArraySpec& output, HookedPassMaker make) {
    add_stage(std::move(description), output, std::move(make), {});
  }

  /// A std::function must be copyable, and a Kernel is not.
  template <class Run>
  static PassFunction share(Run run) {
    return [owned = std::make_shared<Run>(std::move(run))](const Stream& stream,
                                                           const NDArray& input, NDArray& output) {
      (*owned)(stream, input, output);
    };
  }

 private:
  friend class Process;

  struct Stage {
    Plan::Pass pass;
    std::vector<Pointwise> load;
    std::vector<Pointwise> store;
    HookedPassMaker make;
    PassFunction run;
  };

  PlanBuilder(CLapp app, const ArraySpec& input);
  void add_stage(std::string description, const ArraySpec& output, HookedPassMaker make,
                 PassFunction run);
  std::vector<Pointwise> place_pending(bool next_has_hooks);
  void check_type(DType dtype, std::string_view user) const;
  Plan finish();

  CLapp app_;
  ArraySpec spec_;
  std::vector<Stage> stages_;
  /// Pointwise functions since the last stage, and the type that the first of them takes.
  std::vector<Pointwise> pending_;
  DType pending_input_;
};

}  // namespace ndcl
