#include "ndcl/ops/measure/watershed.hpp"

#include <fmt/format.h>

#include "data/axes.hpp"
#include "data/step_axes.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/ops/filter/order.hpp"
#include "ndcl/ops/measure/reduce.hpp"
#include "ndcl/ops/pointwise/intensity.hpp"
#include "ndcl/process/names.hpp"
#include "ops/declarations.hpp"
#include "ops/measure/flood.hpp"
#include "ops/measure/selection.hpp"
#include "process/batches.hpp"
#include "process/broadcast.hpp"
#include "process/conversion.hpp"
#include "process/passes.hpp"

namespace ndcl {
namespace {

const Builtin<Peaks, Watershed> watershed_steps(Subject::measure);

detail::Flood::Types flood_types(const WatershedOptions& options, DType values) {
  const DType markers = options.markers.array()->dtype();
  return {size_of(values) == 8 ? DType::uint64 : DType::uint32, markers,
          size_of(markers) < 4 ? DType::int32 : markers};
}

/// As `Flood` takes them.
Pipeline flood_levels(const WatershedOptions& options, DType dtype) {
  const DType levels = flood_types(options, dtype).levels;
  const std::string barred = levels == DType::uint64 ? "ULONG_MAX" : "UINT_MAX";
  // Adding 0 turns -0 into 0.
  Pipeline steps = detail::formula(
      {"", levels,
       fmt::format("x += 0, x != x ? {0} : min({1}, {0} - 1)", barred, order_key(dtype))});
  if (options.mask.array())
    steps.append(
        detail::formula({"mask", levels, "mask != 0 ? x : " + barred}, {{"mask", options.mask}}));
  return steps;
}

}  // namespace

void PeaksOptions::declare(Parameters& parameters) {
  declare_size(parameters, size);
  parameters.add("level", level,
                 "A peak is above it; by default it is the least value of its channel.");
  declare_axes(parameters, axes);
  parameters.add("footprint", footprint, "The places of the window that count.").pairing =
      detail::Pairing::window;
}

ArraySpec Peaks::output(const ArraySpec& input) const {
  require_real(Options::step, input.dtype);
  return {input.shape, DType::boolean};
}

Pipeline Peaks::steps_for(const ArrayInfo& input) const {
  const auto& [size, level, axes, footprint] = options();
  const Use in({Operand::named("in")});
  const Pipeline is_above =
      level || input.spec.shape.count() == 0
          ? Pipeline(Threshold({level.value_or(0)}))
          : Reduce(
                {Reduction::min, as_axes(pooled_axes(input, listed_axes(axes))), NanPolicy::omit}) |
                Keep({"least"}) | in |
                detail::formula({"", DType::boolean, "x > least"}, detail::kept({"least"}));
  return is_above | Keep({"is_above"}) | in |
         Max({size, Border::shrink, 0, NanPolicy::omit, axes, footprint}) |
         detail::formula({Options::step, DType::boolean, "is_above && in >= x"},
                         detail::kept({"is_above", "in"}));
}

void WatershedOptions::declare(Parameters& parameters) {
  Parameter& seeds =
      parameters.add("markers", markers, "Labels where the floods begin, and 0 elsewhere.");
  seeds.required = seeds.is_per_element = true;
  parameters.add("mask", mask, "Where they may go; by default everywhere.").is_per_element = true;
  detail::Adjacency::declare(parameters, connectivity);
  // Which of two equal neighbours comes first tells the axes apart.
  declare_axes(parameters, axes).is_all_about_axes = false;
  parameters.set_arrangement(detail::Arrangement::canonical);
}

ArraySpec Watershed::output(const ArraySpec& input) const {
  const auto& markers = options().markers.array();
  require_real(Options::step, input.dtype);
  if (!markers || markers->shape() != input.shape || !options().mask.numbers().empty())
    throw UsageError(fmt::format("watershed: the markers must be a {} array, and the mask an array",
                                 to_string(input.shape)));
  require_real("watershed: markers=", markers->dtype());
  if (const auto& mask = options().mask.array()) {
    require_real("watershed: mask=", mask->dtype());
    check_broadcast("watershed mask", mask->shape(), input.shape);
  }
  detail::Adjacency::check(Options::step, chosen_axes(options().axes, input.shape));
  return {input.shape, flood_types(options(), input.dtype).labels};
}

Reach Watershed::reach(const ArraySpec& input, std::size_t axis) const {
  return {.whole = is_chosen(options().axes, input.shape, axis)};
}

/// A batch is flooded again whenever the faces of its neighbours have changed, until none does.
bool Watershed::run_in_batches(detail::Batches& batches) const {
  const ArraySpec& spec = batches.input().spec;
  const std::size_t axis = last_axis(spec.shape);
  const detail::Flood::Types types = flood_types(options(), spec.dtype);
  const Pipeline given =
      flood_levels(options(), spec.dtype) | Keep({"levels"}) | Use({options().markers});
  // By the first place of the batch that each is for, and by the place after its last.
  std::map<std::size_t, detail::Flood::Face> before;
  std::map<std::size_t, detail::Flood::Face> after;
  std::map<std::size_t, detail::Flood::Faces> seen;
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    batches.for_each(
        given, {axis, {"levels"}, nullptr, types.element_bytes() + size_of(types.labels)},
        [&](const detail::Batch& batch) {
          const detail::Flood::Faces beyond{before[batch.first], after[batch.first + batch.count]};
          if (seen.contains(batch.first) && seen.at(batch.first) == beyond) return;
          const auto arrays = batch.run();
          NDArray labels(arrays.at("").shape(), types.labels);
          detail::Flood flood(batches.app(), labels.shape(), types,
                              chosen_axes(options().axes, spec.shape), options().connectivity,
                              axis);
          flood.run(batches.app(), arrays.at("levels"), arrays.at(""), labels,
                    seen[batch.first] = beyond);
          const auto [first, last] = flood.faces(labels);
          after[batch.first] = first;
          before[batch.first + batch.count] = last;
          batches.write("", axis, batch.first, labels);
          has_changed = true;
        });
  }
  return true;
}

void Watershed::build(PlanBuilder& builder) const {
  const auto [shape, dtype] = builder.spec();
  const detail::Flood::Types types = flood_types(options(), dtype);
  detail::Flood flood(builder.app(), shape, types, chosen_axes(options().axes, shape),
                      options().connectivity);
  const std::shared_ptr<const NDArray> markers = options().markers.array();
  builder.add(flood_levels(options(), dtype));
  const std::size_t bytes = flood.scratch_bytes();
  builder.add_pass(
      Options::step, {shape, types.labels},
      [markers, flood = std::move(flood)](const Stream& stream, const NDArray& levels,
                                          NDArray& labels) mutable {
        flood.run(stream, levels, *markers, labels);
      },
      bytes);
}

}  // namespace ndcl
