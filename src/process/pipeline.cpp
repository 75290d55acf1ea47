#include "ndcl/process/pipeline.hpp"

#include "ndcl/process/plan_builder.hpp"

namespace ndcl {

std::string Pipeline::text() const {
  std::string text;
  for (const auto& process : processes_) {
    const std::string part = process->text();
    text += text.empty() || part.empty() ? part : " " + part;
  }
  return text;
}

ArraySpec Pipeline::output(const ArraySpec& input) const {
  ArraySpec spec = input;
  for (const auto& process : processes_) spec = process->output(spec);
  return spec;
}

Reach Pipeline::reach(const ArraySpec& input, std::size_t axis) const {
  Reach total;
  ArraySpec spec = input;
  for (const auto& process : processes_) {
    const Reach own = process->reach(spec, axis);
    if (own.whole) return {.whole = true};
    total.before += own.before;
    total.after += own.after;
    spec = process->output(spec);
  }
  return total;
}

Geometry Pipeline::geometry(const ArraySpec& input, Geometry geometry) const {
  ArraySpec spec = input;
  for (const auto& process : processes_) {
    geometry = process->geometry(spec, std::move(geometry));
    spec = process->output(spec);
  }
  return geometry;
}

XData Pipeline::run_on_kspace(const CLapp& app, const KData& input, const Monitor& monitor) const {
  if (processes_.empty()) return {input.array().clone(), {.axes = input.axes()}};
  XData image = processes_.front()->run(app, input, monitor);
  if (processes_.size() == 1) return image;
  Pipeline rest;
  rest.processes_.assign(processes_.begin() + 1, processes_.end());
  return rest.run(app, image);
}

void Pipeline::build(PlanBuilder& builder) const {
  for (const auto& process : processes_) builder.add(*process);
}

}  // namespace ndcl
