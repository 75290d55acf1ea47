#include "fft/axis_pass.hpp"

#include <fmt/format.h>

#include "core/promotion.hpp"
#include "process/machine.hpp"
#include "process/step_builder.hpp"

namespace ndcl::detail {
namespace {

PassMaker merged(const CLapp& app, const AxisPass& first, const AxisPass& second) {
  Lines expected = first.lines;
  expected.dropped = second.lines.dropped;
  if (expected.is_real())
    expected.halving = expected.gives_half() ? Halving::from_half : Halving::to_half;
  Lines both = first.lines;
  both.is_twice = true;
  both.dropped = second.lines.dropped;
  if (first.lines.dropped > 0 || second.lines != expected || !LineTransform::fits(app, both))
    return nullptr;
  return [=](const CLapp& own, const Hooks& hooks) {
    return make_line_pass(own, hooks, both, first.scaling, second.scaling);
  };
}

}  // namespace

AxisPass AxisPass::of(const PlanBuilder& builder, std::size_t axis, std::size_t length,
                      Halving halving, Scaling scaling, bool is_centered) {
  const auto& [shape, dtype] = builder.spec();
  return {
      axis,
      {complex_type(dtype), shape.stride(axis), 1, halving == Halving::none ? length : length / 2,
       shape.count() / shape.stride(axis + 1), is_centered ? length / 2 : 0, halving},
      scaling};
}

void AxisPass::keep(std::size_t length) {
  const std::size_t places = lines.halving == Halving::from_half ? divide_up(length, 2) : length;
  lines.dropped += lines.kept() - std::min(lines.kept(), places);
}

void AxisPass::add(PlanBuilder& builder, const std::string& name) const {
  StepBuilder& step = StepBuilder::of(builder);
  const bool gives_real = lines.halving == Halving::from_half;
  const ArraySpec result{builder.spec().shape.with(axis, lines.kept() * (gives_real ? 2 : 1)),
                         gives_real ? real_of(lines.dtype) : lines.dtype};
  PassRequest request{fmt::format("{} along {}", name, axis), {step.value()}, {result}};
  request.make = [own = *this](const CLapp& app, const Hooks& hooks) {
    return make_line_pass(app, hooks, own.lines, own.scaling);
  };
  request.works_in_place = true;
  // On a CPU, hooks cost a program of their own, which a small array would never make up for.
  const CLapp& app = builder.app();
  if (is_cpu(app) && step.whole_shape().count() < tuned(app, "fft.cpu.least_hooked", 1 << 15)) {
    request.has_store_hook = false;
    request.after = {step.value().term};
  } else {
    request.work = *this;
    request.make_after = [app, own = *this](const std::any& earlier) -> PassMaker {
      const auto* const first = std::any_cast<AxisPass>(&earlier);
      return first != nullptr ? merged(app, *first, own) : nullptr;
    };
  }
  step.go_on_from(step.planner().pass(std::move(request)).front());
}

}  // namespace ndcl::detail
