#include "ndcl/solve/tv.hpp"

#include "core/promotion.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/process/names.hpp"
#include "ndcl/solve/prior.hpp"
#include "ops/declarations.hpp"
#include "ops/restore/noise.hpp"
#include "process/passes.hpp"

namespace ndcl {
namespace {

const Builtin<Tv> tv_step(Subject::restore);

}  // namespace

void TvOptions::declare(Parameters& parameters) {
  parameters.add("strength", strength,
                 "The weight of the total variation, in units of the noise; by default less the "
                 "more detail there is.",
                 {1e-3, 1e6});
  declare_noise(parameters, noise);
  parameters.add("iterations", iterations,
                 "The number of steps. Each reaches one element further, and many turn smooth "
                 "slopes into stairs.",
                 {1, 100'000});
  declare_axes(parameters, axes);
}

ArraySpec Tv::output(const ArraySpec& input) const {
  return {input.shape, averaging_type(input.dtype)};
}

std::map<std::string, ArrayInfo> Tv::further_results(const ArrayInfo& input) const {
  return noise_result(input, options().axes);
}

Pipeline Tv::steps_for(const ArrayInfo& input) const {
  const std::vector<std::size_t> axes = space_axes(options().axes, input);
  if (axes.size() > 4) throw UsageError("tv works along up to four axes; give axes=");
  if (axes.empty() || input.spec.shape.count() == 0)
    return in_units_of_noise(input, axes, options().noise, {});
  const auto steps = static_cast<std::size_t>(options().iterations);
  const double weight = options().strength.value_or(1);
  const auto build = [=](PlanBuilder& builder, const detail::Operands& /*operands*/) {
    TotalVariation prior(builder.app(), builder.spec(), axes, weight, steps);
    const std::size_t bytes = prior.ends_.bytes() + prior.duals_.bytes() + prior.smooth_.bytes();
    builder.add_pass(
        Options::step, builder.spec(),
        [weight, prior = std::move(prior)](const Stream& stream, const NDArray& from,
                                           NDArray& to) mutable {
          dispatch(from.dtype(), [&]<class T>(T zero) { prior.duals_.fill(zero); });
          prior.apply_on(stream, from, to, weight);
        },
        bytes);
  };
  const auto reach = [=](std::size_t axis) {
    return std::ranges::count(axes, axis) > 0 ? Reach{steps, steps} : Reach{};
  };
  const detail::Passes flatten({Options::step, build, {}, reach});
  if (options().strength) return in_units_of_noise(input, axes, options().noise, flatten);
  // This is fitted to the best strengths for MRI and microscopy, over a tenfold range of noise.
  const DType dtype = averaging_type(input.spec.dtype);
  const Pointwise strength{"",
                           real_of(dtype),
                           "3 / (axes * (0.9f + 2.2f * sqrt(x)))",
                           {{"axes", real_of(dtype), static_cast<double>(axes.size())}}};
  return in_units_of_noise(
      input, axes, options().noise,
      measuring_detail(input, axes) | detail::formula(strength) | Keep({"strength"}) |
          Use({Operand::named("scaled")}) |
          detail::formula({"", dtype, "x / strength"}, detail::kept({"strength"})) | flatten |
          detail::formula({"", dtype, "x * strength"}, detail::kept({"strength"})));
}

}  // namespace ndcl
