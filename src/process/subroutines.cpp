#include "process/subroutines.hpp"

#include "process/planner.hpp"

namespace ndcl::detail {

Subroutines::Subroutines(PlanBuilder& builder, const std::vector<Graph>& graphs) {
  std::vector<ArraySpec> largest;
  for (const Graph& graph : graphs) {
    routines_.push_back(Planner::routine(builder.app(), graph));
    for (std::size_t number = 0; const ArraySpec& spec : routines_.back()->scratch_specs()) {
      if (number == largest.size()) largest.push_back(spec);
      if (spec.bytes() > largest[number].bytes()) largest[number] = spec;
      ++number;
    }
  }
  for (const ArraySpec& spec : largest) scratch_.push_back(builder.scratch(spec));
}

void Subroutines::run(std::size_t number, const Stream& stream, std::vector<const NDArray*> inputs,
                      std::vector<NDArray*> outputs) {
  const auto give_back = [](Routine* done) { done->give_back_scratch(); };
  const std::unique_ptr<Routine, decltype(give_back)> routine(routines_.at(number).get());
  for (std::size_t i = routine->scratch_specs().size(); i-- > 0;)
    routine->borrow_scratch(i, *scratch_[i]);
  routine->inputs = std::move(inputs);
  routine->outputs = std::move(outputs);
  routine->run(stream);
}

std::size_t Subroutines::own_bytes() const {
  std::size_t bytes = 0;
  for (const auto& routine : routines_) bytes += routine->work().own_bytes;
  return bytes;
}

}  // namespace ndcl::detail
