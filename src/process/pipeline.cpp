#include "ndcl/process/pipeline.hpp"

#include <fmt/core.h>

#include "ndcl/core/error.hpp"
#include "ndcl/process/plan_builder.hpp"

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

ArraySpec Pipeline::output(const ArraySpec& input) const {
  ArraySpec spec = input;
  for (const auto& process : steps_) spec = process->output(spec);
  return spec;
}

Reach Pipeline::reach(const ArraySpec& input, std::size_t axis) const {
  Reach total;
  ArraySpec spec = input;
  for (const auto& process : steps_) {
    const Reach own = process->reach(spec, axis);
    const bool spreads = own.before + own.after > 0;
    // A window cannot both end at the array's border and go on round it.
    if (own.whole || (spreads && total.before + total.after > 0 && own.wraps != total.wraps))
      return {.whole = true};
    if (spreads) total.wraps = own.wraps;
    total.before += own.before;
    total.after += own.after;
    spec = process->output(spec);
  }
  return total;
}

Geometry Pipeline::geometry(const ArraySpec& input, Geometry geometry) const {
  ArraySpec spec = input;
  for (const auto& process : steps_) {
    geometry = process->geometry(spec, std::move(geometry));
    spec = process->output(spec);
  }
  return geometry;
}

XData Pipeline::run_on_kspace(const CLapp& app, const KData& input, const Monitor& monitor) const {
  if (steps_.empty()) return {input.array().clone(), {.axes = input.axes()}};
  XData image = steps_.front()->run(app, input, monitor);
  if (steps_.size() == 1) return image;
  return after(1).run(app, image);
}

void Pipeline::build(PlanBuilder& builder) const {
  for (const auto& process : steps_) builder.add(*process);
}

}  // namespace ndcl
