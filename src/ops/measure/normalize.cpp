#include "ndcl/ops/measure/normalize.hpp"

#include <array>

#include "ndcl/ops/measure/reduce.hpp"
#include "ndcl/ops/pointwise/cast.hpp"
#include "ndcl/ops/pointwise/elementary.hpp"
#include "ndcl/process/pipeline.hpp"
#include "ops/declarations.hpp"
#include "ops/measure/moments.hpp"
#include "process/conversion.hpp"
#include "process/function.hpp"

namespace ndcl {
namespace {

const Builtin<Normalize> normalize_step(Subject::measure);

Pointwise standard_score(DType dtype, const Moments& moments) {
  return {NormalizeOptions::step,
          dtype,
          "deviation == 0 ? x - x : (x - mean - rest) / deviation",
          {},
          {{"mean", moments.mean}, {"rest", moments.mean_rest}, {"deviation", moments.deviation}}};
}

/// For the other methods.
Pointwise function_for(const NormalizeOptions& options, DType dtype,
                       const detail::Summarise& summarise) {
  const auto reduce = [&](Reduction op) { return Reduce({op, options.axes, options.nan}); };
  Pointwise function{NormalizeOptions::step, dtype, ""};
  if (options.method == Normalization::range) {
    function.expression.append("(x - low) / (high == low ? 1 : high - low)");
    function.arrays = {{"low", summarise(reduce(Reduction::min))},
                       {"high", summarise(reduce(Reduction::max))}};
  } else {
    function.expression.append("x / (peak == 0 ? 1 : peak)");
    function.arrays = {{"peak", summarise(Abs() | reduce(Reduction::max))}};
  }
  return function;
}

}  // namespace

std::span<const std::string_view> names_of(Normalization /*unused*/) {
  static constexpr std::array<std::string_view, 3> names{"range", "zscore", "peak"};
  return names;
}

void NormalizeOptions::declare(Parameters& parameters) {
  parameters.add("method", method,
                 "range: from 0 to 1. zscore: mean 0 and std 1. peak: a largest magnitude of 1.");
  declare_axes(parameters, axes, DefaultAxes::one_channel);
  declare_nan(parameters, nan);
}

ArraySpec Normalize::output(const ArraySpec& input) const {
  chosen_axes(options().axes, input.shape);
  if (options().method == Normalization::range) require_real("normalize method=range", input.dtype);
  return {input.shape, averaging_type(input.dtype)};
}

Reach Normalize::reach(const ArraySpec& input, std::size_t axis) const {
  return {.whole = is_chosen(options().axes, input.shape, axis)};
}

void Normalize::build(PlanBuilder& builder) const {
  const DType dtype = averaging_type(builder.spec().dtype);
  convert(builder, dtype);
  if (builder.spec().shape.count() == 0) return;
  if (options().method == Normalization::zscore)
    return builder.add(standard_score(dtype, moments_of(builder, options().axes, options().nan)));
  builder.add(
      function_for(options(), dtype, [&](const Pipeline& steps) { return builder.branch(steps); }));
}

std::shared_ptr<const detail::SlabMerge> Normalize::slab_merge(const ArraySpec& input) const {
  const auto restate = [own = options(), input,
                        dtype = averaging_type(input.dtype)](const detail::Summarise& summarise) {
    const Cast cast({dtype});
    if (own.method == Normalization::zscore) {
      return cast | detail::Function(standard_score(
                        dtype, moments_in_slabs(input, own.axes, own.nan, summarise)));
    }
    return cast | detail::Function(function_for(
                      own, dtype, [&](const Pipeline& steps) { return summarise(cast | steps); }));
  };
  return std::make_shared<detail::SlabMerge>(
      detail::SlabMerge{.axes = chosen_axes(options().axes, input.shape),
                        .steps = Reduce({Reduction::sum, options().axes}),
                        .restate = restate});
}

}  // namespace ndcl
