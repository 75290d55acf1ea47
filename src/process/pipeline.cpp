#include "ndcl/process/pipeline.hpp"

#include <fmt/format.h>

#include "ndcl/core/error.hpp"
#include "ndcl/process/plan_builder.hpp"
#include "process/graph.hpp"

namespace ndcl {

Pipeline& Pipeline::append(Pipeline next) {
  std::ranges::move(next.steps_, std::back_inserter(steps_));
  return *this;
}

const Process& Pipeline::operator[](std::size_t index) const {
  if (index < size()) return *steps_[index];
  throw UsageError(fmt::format("there is no step {} in a pipeline of {}", index, size()));
}

Pipeline Pipeline::first(std::size_t count) const {
  Pipeline part = *this;
  part.steps_.resize(std::min(count, size()));
  return part;
}

Pipeline Pipeline::after(std::size_t count) const {
  Pipeline part;
  for (std::size_t index = count; index < size(); ++index) part.steps_.push_back(steps_[index]);
  return part;
}

std::string Pipeline::text() const {
  std::string text;
  for (const auto& process : steps_) {
    const std::string part = process->text();
    text += text.empty() || part.empty() ? part : " " + part;
  }
  return text;
}

std::string Pipeline::identity() const {
  std::string all = "|";
  for (const auto& process : steps_) {
    const std::string own = process->identity();
    if (own.empty()) return "";
    all += fmt::format("{}:{}", own.size(), own);
  }
  return all;
}

ArraySpec Pipeline::output(const ArraySpec& input) const {
  const detail::Graph graph = detail::Graph::of(*this, input);
  return graph.spec(graph.outputs.front().array);
}

Reach Pipeline::reach(const ArraySpec& input, std::size_t axis) const {
  const detail::Graph graph = detail::Graph::of(*this, input);
  // Whoever cuts the input cannot cut these.
  for (const auto& [array, values] : graph.constants) {
    if (values->shape()[axis] > 1 || graph.gives(array)) return {.whole = true};
  }
  return graph.reach(axis);
}

Geometry Pipeline::geometry(const ArraySpec& input, Geometry geometry) const {
  return outline(input, {std::move(geometry)}).output.geometry;
}

XData Pipeline::run_on_kspace(const CLapp& app, const KData& input, const Monitor& monitor) const {
  if (steps_.empty()) return {input.array().clone(), {.axes = input.axes()}};
  XData image = steps_.front()->run(app, input, monitor);
  if (steps_.size() == 1) return image;
  return after(1).run(app, image);
}

void Pipeline::join(detail::GraphBuilder& graph,
                    const std::shared_ptr<const Process>& /*self*/) const {
  for (const auto& process : steps_) process->join(graph, process);
}

void Pipeline::build(PlanBuilder& builder) const {
  builder.add(*this);
}

}  // namespace ndcl
