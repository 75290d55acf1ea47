#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "process/graph.hpp"
#include "process/lazy/step_op.hpp"
#include "process/resolver.hpp"

namespace ndcl::detail {

/// Follows a pipeline's steps from an Array on, and looks up their names, roles and units. It
/// throws UsageError for whatever has no meaning.
class GraphBuilder {
 public:
  struct Rules {
    /// If not, and the array has none, no step is asked for one.
    bool has_geometry = true;
    bool follows_numpy = false;
    /// See `literally`.
    bool is_literal = false;
  };

  GraphBuilder(Array input, NamedArrays further_inputs, const Rules& rules);

  /// The process must outlive what is recorded, unless it is a Pipeline.
  void follow(const Process& process) { follow({std::shared_ptr<void>(), &process}); }
  void follow(const std::shared_ptr<const Process>& process);

  [[nodiscard]] const Array& current() const { return current_; }
  const Array& find(const std::string& name);
  /// Gives these named arrays. Throws UsageError if a further input has not been read.
  NamedArrays finish(const std::vector<std::string>& outputs);
  [[nodiscard]] Outline outline() const;
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

  /// What processes do as they join.
  void go_on_from(Array array);
  void keep(const std::string& name);
  void use(const Operand& operand);
  void repeat(std::size_t times);

 private:
  void add(const std::shared_ptr<const Process>& step);
  Resolver::Bound bind(StepCall& call, const std::string& name, const Resolver::Bound& given,
                       const std::function<Array(const Array&)>& meet, Pairing pairing);
  Array array_in(const Resolver::Bound& operand);
  void add_call(const StepCall& call);
  void add_note(const std::string& note);

  Rules rules_;
  Array current_;
  NamedArrays names_;
  std::vector<std::string> defined_;
  /// The further inputs that nothing has read yet.
  std::set<std::string> unread_;
  /// Results that more than one step gives.
  std::set<std::string> ambiguous_;
  std::map<std::shared_ptr<const NDArray>, LazyPointer> constants_;
  /// As it was given; null if the last step cannot be repeated.
  std::shared_ptr<const Process> last_;
  std::vector<Resolver::EarlierStep> steps_;
  std::vector<std::string> notes_;
};

/// What steps make of an array whose geometry they ignore, when their parameters are numbers of
/// axes and arrays in place already. The result has no geometry.
Array literally(Array input, const Pipeline& steps);

/// How the values at a graph's ports lie: with their axes in an order, from the fastest. An empty
/// one is their own.
struct PortOrders {
  /// The first is named "in".
  std::map<std::string, AxisOrder> inputs{};
  /// Is asked about each output that is no table.
  std::function<AxisOrder(const std::string& name, const Array&)> of_output{};
};

struct Recorded {
  Graph graph;
  /// Without the reach.
  Outline outline;
};

/// The graph has the shape of the values for each port.
Recorded record_process(const Process& process, const ArraySpec& input, const PlanOptions& options,
                        bool has_geometry = false, const PortOrders& orders = {});

}  // namespace ndcl::detail
