#include "process/lazy/formula_op.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "data/axes.hpp"
#include "ndcl/core/error.hpp"
#include "process/broadcast.hpp"
#include "process/lazy/layout.hpp"
#include "process/planner.hpp"

namespace ndcl::detail {
namespace {

/// The operand whose geometry the result has: that which names the most axes, or else has them.
const Array& leader_of(std::span<const Array> operands) {
  return *std::ranges::max_element(operands, {}, [](const Array& operand) {
    const std::shared_ptr<const Geometry>& geometry = state_of(operand).geometry;
    const auto is_named = [](Axis name) { return name != Axis::unknown; };
    return std::tuple(geometry ? std::ranges::count_if(geometry->axes, is_named) : -1,
                      operand.rank());
  });
}

[[noreturn]] void refuse_operands(std::string_view operation, const Array& first,
                                  const Array& second, std::string_view advice) {
  throw UsageError(fmt::format("{}: the arrays are {} and {}; {}", operation,
                               describe_axes(info_of(first)), describe_axes(info_of(second)),
                               advice));
}

/// Gives an operand axes of length 1 wherever the leader has one that it lacks.
Array placed_by_names(std::string_view operation, const Array& operand, const Array& leader) {
  const Geometry& names = leader.geometry();
  AxisOrder order;
  for (std::size_t axis = 0; axis < operand.rank(); ++axis) {
    const Axis name = name_at(operand.geometry(), axis);
    const std::size_t same =
        name == Axis::unknown ? no_axis : find_axis(names.axes, name).value_or(no_axis);
    if (operand.shape()[axis] == 1 && (same == no_axis || same < order.size())) {
      if (operand.rank() == leader.rank()) order.push_back(axis);
      continue;
    }
    const std::size_t place = same != no_axis ? same : std::max(order.size(), axis);
    const bool is_other =
        same == no_axis && name != Axis::unknown && name_at(names, place) != Axis::unknown;
    if (place < order.size() || is_other) {
      refuse_operands(operation, leader, operand,
                      "an operator never reorders or renames axes, so permute one of them");
    }
    order.resize(place, no_axis);
    order.push_back(axis);
  }
  return transposed(operand, order);
}

/// Whoever flips an array and combines it with itself means just that.
void check_directions(std::string_view operation, const Array& operand, const Array& leader) {
  if (!operand.geometry().orientation || !leader.geometry().orientation ||
      state_of(operand).lazy->origin == state_of(leader).lazy->origin)
    return;
  const auto turns = [&](std::size_t axis) {
    const Heading own = heading_at(operand.geometry(), axis);
    const Heading other = heading_at(leader.geometry(), axis);
    return own != other && own != Heading::unknown && other != Heading::unknown;
  };
  if (std::ranges::none_of(long_axes(operand.shape()), turns)) return;
  refuse_operands(
      operation, leader, operand,
      "they are stored in different orientations, so flip or permute one, or use a step "
      "such as add, which does that");
}

}  // namespace

const std::shared_ptr<const FormulaOp>& FormulaOp::of(const fusion::Formula& formula) {
  static std::mutex mutex;
  static std::map<std::string, std::shared_ptr<const FormulaOp>> known;
  std::string key;
  append_keys(key, formula.description, formula.output, formula.expression, formula.tables,
              formula.meaning);
  for (const auto& [name, dtype] : formula.parameters) append_keys(key, name, dtype);
  const std::scoped_lock lock(mutex);
  std::shared_ptr<const FormulaOp>& op = known[key];
  if (!op) op = std::make_shared<FormulaOp>(formula);
  return op;
}

FormulaOp::FormulaOp(const fusion::Formula& formula)
    : formula_(std::make_shared<fusion::Formula>(formula)) {
  whole_inputs.resize(formula.parameters.size() - formula.tables, false);
  whole_inputs.resize(formula.parameters.size(), true);
}

std::vector<ArraySpec> FormulaOp::outputs(Specs inputs) const {
  Shape shape;
  for (const ArraySpec& input : inputs.first(inputs.size() - formula_->tables))
    shape = common_shape(shape, input.shape);
  for (const ArraySpec& input : inputs.first(inputs.size() - formula_->tables))
    check_broadcast(text(), input.shape, shape);
  return {{shape, formula_->output}};
}

Op::Values FormulaOp::lower(Planner& planner, std::span<const fusion::Value> inputs,
                            const std::vector<bool>& /*wanted*/) const {
  return {planner.function(formula_, {inputs.begin(), inputs.end()})};
}

bool FormulaOp::identify(std::string& key) const {
  append_keys(key, 'f', this);
  return true;
}

Shape meet_operands(std::string_view operation, std::span<Array> operands) {
  const Array& leader = leader_of(operands);
  for (Array& operand : operands) {
    const std::shared_ptr<const Geometry>& own = state_of(operand).geometry;
    if (!own || own == state_of(leader).geometry) continue;
    if (own->axes != leader.geometry().axes && has_names(*own))
      operand = placed_by_names(operation, operand, leader);
    check_directions(operation, operand, leader);
  }
  Shape shape = leader.shape();
  for (const Array& operand : operands) {
    const Shape& own = operand.shape();
    if (own.rank() > shape.rank() || (own.count() != 1 && own != shape))
      shape = common_shape(shape, own);
    for (std::size_t axis = 0; axis < own.rank(); ++axis) {
      if (own[axis] == 1 || own[axis] == shape[axis]) continue;
      const auto is_other = [&](const Array& other) { return other.shape()[axis] == shape[axis]; };
      refuse_operands(
          operation, *std::ranges::find_if(operands, is_other), operand,
          fmt::format("on axis {} their lengths must be equal, or one of them 1", axis));
    }
  }
  return shape;
}

Array apply_formula(const std::shared_ptr<const FormulaOp>& op, std::span<Array> operands) {
  const auto elements = operands.first(operands.size() - op->formula().tables);
  const ArraySpec spec{meet_operands(op->formula().description, elements), op->formula().output};
  std::shared_ptr<const Geometry> geometry = geometry_after(leader_of(elements), spec);
  const MemoryAxes axes = common_axes(elements);
  std::vector<LazyPointer> inputs;
  inputs.reserve(operands.size());
  ArraySpec stored{{}, spec.dtype};
  for (Array& operand : operands) {
    const bool is_table = inputs.size() >= elements.size();
    const Shape& own =
        inputs.emplace_back(is_table ? natural(operand) : conformed(operand, axes))->spec.shape;
    if (!is_table && own.rank() > 0) stored.shape = common_shape(stored.shape, own);
    operand = {};
  }
  return array_of(record(op, std::move(inputs), stored), spec.shape, axes, std::move(geometry));
}

Array apply_formula(std::string description, DType output, std::string expression,
                    std::vector<std::pair<std::string, Array>> operands) {
  fusion::Formula formula{std::move(description), output, std::move(expression), {}};
  std::vector<Array> arrays;
  for (auto& [name, array] : operands) {
    formula.parameters.push_back({name, array.dtype()});
    arrays.push_back(std::move(array));
  }
  return apply_formula(FormulaOp::of(formula), arrays);
}

}  // namespace ndcl::detail
