#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "process/graph.hpp"
#include "process/resolver.hpp"

namespace ndcl::detail {

/// Follows a pipeline's steps, and looks up their names, roles and units. It throws UsageError for
/// whatever has no meaning.
class GraphBuilder {
 public:
  /// The process must outlive the graph, unless it is a Pipeline.
  GraphBuilder(const Process& process, const ArraySpec& input, const PlanOptions& options,
               bool has_geometry);

  [[nodiscard]] Graph graph() && { return std::move(graph_); }
  [[nodiscard]] Outline outline() const;

  /// What steps do as they join.
  void add(const std::shared_ptr<const Process>& step);
  void keep(const std::string& name);
  void use(const Operand& operand);
  void repeat(std::size_t times);

 private:
  ArrayId add_array(ArrayInfo info);
  ArrayId add_constant(const Resolver::Bound& constant);
  ArrayId find(const std::string& name);
  /// The input or constant that it was made from.
  [[nodiscard]] ArrayId source_of(ArrayId array) const;
  /// What steps, given as text, make of an array. They go by the numbers of axes alone.
  ArrayId apply(const std::string& steps, ArrayId array);
  /// Permutes the current array.
  void arrange(const AxisOrder& order);
  /// An operand, brought into line with the current array. That is `given` in the step's
  /// arrangement.
  ArrayId meet(ArrayId operand, ArrayId given, const AxisOrder& arrangement,
               const Resolver& resolver);
  ArrayId with_data_spacing(ArrayId operand, const std::vector<std::size_t>& along,
                            Pairing pairing);
  void add_node(Node node);
  /// Adds them in place of a node, and gives its results.
  std::map<std::string, ArrayId> add_parts(const Process& parts, const Node& node,
                                           const ArrayInfo& output,
                                           const std::map<std::string, ArrayInfo>& results);
  void check_readable(const Node& node) const;
  void add_note(const std::string& note);

  Graph graph_;
  bool has_geometry_;
  bool follows_numpy_;
  /// Whether the steps at hand are ndcl's own doing, and mean just what they say.
  bool is_literal_ = false;
  ArrayId current_ = 0;
  std::map<std::string, ArrayId> names_;
  std::vector<std::string> defined_;
  /// The further inputs that nothing has read yet.
  std::set<std::string> unread_;
  /// Results that more than one step gives.
  std::set<std::string> ambiguous_;
  /// As it was given; null if the last step cannot be repeated.
  std::shared_ptr<const Process> last_;
  std::vector<std::string> notes_;
  /// While a step's parts are added: the arrays that its operands stand for.
  std::optional<std::vector<Node::Read>> outer_operands_;
};

}  // namespace ndcl::detail
