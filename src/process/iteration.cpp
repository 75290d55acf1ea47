#include "process/iteration.hpp"

#include "process/step_builder.hpp"

namespace ndcl::detail {

Iteration::Iteration(PlanBuilder& builder, const Graph::Function& start,
                     const Graph::Function& step, std::size_t steps, std::size_t constants,
                     std::vector<std::shared_ptr<const NDArray>> operands)
    : steps_(steps), operands_(std::move(operands)), pace_(StepBuilder::of(builder).pace()) {
  std::vector specs{builder.spec()};
  for (const auto& operand : operands_) specs.push_back(operand->spec());
  const Graph first = Graph::of(start, specs);
  specs.resize(1);
  for (const auto& output : first.outputs) {
    const ArraySpec& spec = specs.emplace_back(first.spec(output.array));
    if (constants_.size() < constants) {
      constants_.push_back(builder.scratch(spec));
    } else {
      states_[0].push_back(states_[0].empty() ? nullptr : builder.scratch(spec));
      states_[1].push_back(builder.scratch(spec));
    }
  }
  routines_ = std::make_shared<Subroutines>(builder, std::vector{first, Graph::of(step, specs)});
}

void Iteration::operator()(const Stream& stream, const NDArray& input, NDArray& result) {
  const auto with = [&]<class Pointer>(std::vector<Pointer> arrays, const auto& more) {
    for (const auto& one : more) arrays.push_back(one ? one.get() : &result);
    return arrays;
  };
  const auto state = [&](std::size_t done) -> Arrays& { return states_.at((steps_ - done) % 2); };
  const std::vector<NDArray*> none;
  const std::vector given{&input};
  routines_->run(0, stream, with(given, operands_), with(with(none, constants_), state(0)));
  for (std::size_t done = 0; done < steps_; ++done) {
    pace_(stream, {done, steps_});
    routines_->run(1, stream, with(with(given, constants_), state(done)),
                   with(none, state(done + 1)));
  }
}

}  // namespace ndcl::detail
