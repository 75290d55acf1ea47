#pragma once

#include <any>
#include <functional>
#include <map>
#include <set>
#include <span>
#include <typeindex>
#include <vector>

#include "process/graph.hpp"
#include "process/routine.hpp"

namespace ndcl::detail {

class Hooks;

struct PreparedPass {
  PassFunction run;
  std::string source{};
  std::size_t scratch_bytes = 0;
};

/// Makes one of ndcl's own passes, once the terms that fold into it are known.
using PassMaker = std::function<PreparedPass(const CLapp&, const Hooks&)>;

/// A pass, as an op adds it.
struct PassRequest {
  /// An array that shows a value while the pass runs.
  struct Operand {
    std::shared_ptr<NDArray> stand_in;
    fusion::Value value;
  };

  std::string description;
  /// Only a kernel with hooks may have several of either. They then share a shape and a type.
  std::vector<fusion::Value> inputs;
  std::vector<ArraySpec> results;
  /// Either this is set, or the pass has no hooks and is ready.
  PassMaker make{};
  PreparedPass ready{};
  /// Unset for a kernel that writes its result itself.
  bool has_store_hook = true;
  std::vector<Operand> operands{};
  std::vector<Routine::Binding> scratch{};
  /// Terms that must be in memory before it, and passes that must have run.
  std::vector<fusion::TermId> after{};
  /// One of those, whose values its result has where the kernel writes none.
  std::optional<fusion::TermId> updates{};
  /// Whether the kernel may write over an array that its load hook reads at its own indices.
  bool works_in_place = false;
  /// Gives the maker of a kernel that does another pass before this one, if there is any. That
  /// pass's engine has described it as its `work`.
  std::function<PassMaker(const std::any& earlier)> make_after{};
  std::any work{};
};

/// Has each op of a graph lower itself to terms, fuses those, and makes their kernels.
class Planner {
 public:
  using Value = fusion::Value;
  /// For a slab, the whole length of each axis that is cut.
  using CutAxes = std::map<std::size_t, std::size_t>;

  /// The routine has the graph's ports in their order, and no scratch memory yet.
  static std::shared_ptr<Routine> routine(CLapp app, const Graph& graph, CutAxes cut_axes = {});
  static Plan plan(const CLapp& app, Graph graph, CutAxes cut_axes = {});
  static Routine& routine_of(Plan& plan) { return *plan.routine_; }

  // The rest is for ops.

  [[nodiscard]] const CLapp& app() const { return app_; }
  [[nodiscard]] const CutAxes& cut_axes() const { return cut_axes_; }

  std::vector<Value> add_graph(const Graph& graph, std::span<const Value> inputs);

  Value number(const fusion::Number& number);
  /// A stand-in gives the value that it stands for.
  Value constant(const std::shared_ptr<const NDArray>& array);
  /// 0, 1, 2 and so on.
  Value indices(const ArraySpec& spec);
  /// The inputs but its tables are broadcast to a common shape, or to `shape`.
  Value function(std::shared_ptr<const fusion::Formula> formula, std::vector<Value> inputs,
                 std::optional<Shape> shape = {});
  /// See `Term::Kind::view` for the inputs. One that changes the fastest axis gets a pass, and so
  /// does each further one of many that put small parts into an array.
  Value view(const std::string& description, std::vector<fusion::ViewAxis> axes, const Shape& shape,
             std::vector<Value> inputs);
  std::vector<Value> pass(PassRequest request);
  /// One without hooks. See `PlanBuilder::add_pass` for `run`.
  template <class Run>
  Value plain_pass(std::string description, const Value& input, const ArraySpec& result, Run run,
                   std::vector<PassRequest::Operand> operands = {}) {
    PreparedPass ready{share(std::move(run))};
    return pass({std::move(description),
                 {input},
                 {result},
                 {},
                 std::move(ready),
                 false,
                 std::move(operands)})
        .front();
  }

  /// For the op that is being lowered, and those within it.
  struct Scope {
    std::vector<PassRequest::Operand> operands{};
    std::vector<Routine::Binding> scratch{};
    /// Values with memory of their own, which its passes may read at will.
    std::vector<PassRequest::Operand> branches{};
    /// Passes without hooks may share state, and so keep their order.
    std::optional<fusion::TermId> last_pass{};
  };
  Scope scope;

  /// Memory for passes to work in.
  Routine::Binding scratch(const ArraySpec& spec);
  /// Gives a value an array of its own, which the scope's later passes find written.
  std::shared_ptr<const NDArray> branch(Value value);
  /// Counts an array that a step has made as the plan's own, which is then no constant to copy.
  void adopt(const std::shared_ptr<NDArray>& array);
  [[nodiscard]] const std::shared_ptr<Routine::Pace>& pace() const { return work_.pace; }

  // For engines that merge a pass with an earlier one. What no output needs is never compiled.

  [[nodiscard]] const fusion::Terms& terms() const { return terms_; }
  /// What an engine keeps for the length of a plan.
  template <class Notes>
  Notes& notes() {
    return std::any_cast<Notes&>(notes_.try_emplace(typeid(Notes), Notes()).first->second);
  }
  /// Whether the graph has several uses for it.
  [[nodiscard]] bool is_shared(const Value& value) const { return shared_.contains(value.term); }
  /// Whether neither depends on a pass that reads the other, and they read some array in common.
  [[nodiscard]] bool are_siblings(const Value& first, const Value& second) const;
  /// Makes a pass's result a copy of a sibling pass's.
  void redirect(const Value& result, const Value& to);

 private:
  friend class Assembler;

  /// What a term is computed from.
  struct Ancestry {
    /// The most passes on a way to it.
    std::size_t passes = 0;
    /// A bit for each array or result that it reads, modulo 64, and the size of the largest.
    std::uint64_t sources = 0;
    std::size_t largest_source = 0;
  };

  Planner(CLapp app, CutAxes cut_axes) : app_(std::move(app)), cut_axes_(std::move(cut_axes)) {}

  Value add(fusion::Term term);
  Value array(Routine::Place place);
  Value copy(const Value& value);
  Value broadcast(const Value& value, const Shape& shape);
  [[nodiscard]] bool pays_to_place(const Value& part, const Value& whole) const;
  Value place(const std::string& description, std::span<const fusion::ViewAxis> axes,
              std::span<const Value> inputs);
  /// The value, or a copy if its term has a place already.
  Value placed(Value value, const Routine::Place& place);
  std::vector<Value> lower(const Graph& graph, const Node& node, std::span<const Value> inputs);
  void check_type(DType dtype, const std::function<std::string()>& user) const;

  CLapp app_;
  CutAxes cut_axes_;
  fusion::Terms terms_;
  std::vector<Ancestry> ancestries_;
  std::map<fusion::TermId, PassRequest> passes_;
  std::map<fusion::TermId, PlaceId> places_;
  std::map<fusion::TermId, std::shared_ptr<fusion::Number>> numbers_;
  std::set<fusion::TermId> shared_;
  /// What ops have given, by their keys and inputs.
  std::map<std::string, std::vector<Value>> lowered_;
  std::map<std::type_index, std::any> notes_;
  Routine::Work work_;
};

}  // namespace ndcl::detail
