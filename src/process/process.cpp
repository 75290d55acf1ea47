#include "ndcl/process/process.hpp"

#include "process/planner.hpp"

namespace ndcl {

Plan Process::plan(const CLapp& app, const ArraySpec& input) const {
  detail::Planner builder(app, input);
  builder.add(*this);
  return builder.finish();
}

NDArray Process::run(const CLapp& app, const NDArray& input) const {
  Plan prepared = plan(app, input.spec());
  NDArray result(prepared.output());
  prepared.run(app, input, result);
  return result;
}

XData Process::run(const CLapp& app, const XData& input) const {
  NDArray result = run(app, input.array());
  return {std::move(result), geometry(input.array().spec(), input.geometry()), input.name()};
}

XData Process::run_on_kspace(const CLapp& app, const KData& input,
                             const Monitor& /*monitor*/) const {
  NDArray result = run(app, input.array());
  return {std::move(result), geometry(input.array().spec(), {.axes = input.axes()})};
}

}  // namespace ndcl
