#include "ndcl/ops/measure/watershed.hpp"

#include <fmt/format.h>

#include "array/reduce_op.hpp"
#include "data/axes.hpp"
#include "data/step_axes.hpp"
#include "ndcl/array/compile.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/ops/filter/order.hpp"
#include "ndcl/ops/measure/propagate.hpp"
#include "ndcl/ops/pointwise/intensity.hpp"
#include "ops/composing.hpp"
#include "ops/declarations.hpp"
#include "ops/filter/neighbourhood.hpp"
#include "ops/measure/flood.hpp"
#include "ops/measure/selection.hpp"
#include "process/batches.hpp"
#include "process/broadcast.hpp"
#include "process/conversion.hpp"
#include "process/graph_builder.hpp"
#include "process/lazy/formula_op.hpp"
#include "process/lazy/layout.hpp"

namespace ndcl {
namespace {

const Builtin<Peaks, Watershed> watershed_steps(Subject::measure);

detail::Flood::Types flood_types(const WatershedOptions& options, DType values) {
  const DType markers = options.markers.array()->dtype();
  return {size_of(values) == 8 ? DType::uint64 : DType::uint32, markers,
          size_of(markers) < 4 ? DType::int32 : markers};
}

/// As `Flood` takes them.
Array flood_levels(const Array& values, const WatershedOptions& options) {
  const DType dtype = flood_types(options, values.dtype()).levels;
  const std::string barred = dtype == DType::uint64 ? "ULONG_MAX" : "UINT_MAX";
  // Adding 0 turns -0 into 0.
  Array levels = detail::apply_formula(
      "", dtype,
      fmt::format("x += 0, x != x ? {0} : min({1}, {0} - 1)", barred, order_key(values.dtype())),
      {{"x", bare(values)}});
  if (!options.mask.array()) return levels;
  return detail::apply_formula("mask", dtype, "mask != 0 ? x : " + barred,
                               {{"x", levels}, {"mask", bare(options.mask.as_array())}});
}

/// What has no higher neighbour itself, but lies on a plateau that has one somewhere.
Array terraces_of(const Array& x, const PeaksOptions& options) {
  const Windows windows = Neighbourhood(PeaksOptions::step, x.shape(), options.size, Border::shrink,
                                        options.axes, options.footprint)
                              .windows;
  std::vector<std::size_t> along;
  for (const std::size_t axis : long_axes(x.shape())) {
    if (windows[axis].filters()) along.push_back(axis);
  }
  const Axes axes = as_axes(along);
  const Footprint near =
      options.footprint.kind() == Footprint::box ? Footprint::box : Footprint::cross;
  const Max greatest({3, Border::shrink, 0, NanPolicy::omit, axes, near});
  const Array is_level = x >= detail::literally(x, greatest);
  const Array lowest =
      std::visit([](auto own) { return Array(own); }, fusion::rounded_to(x.dtype(), -HUGE_VAL));
  const Array highest_slope = detail::literally(where(is_level, lowest, x), greatest);
  const Array edges = is_level & (highest_slope == x) & detail::literally(!is_level, greatest);
  return detail::literally(edges, Propagate({.mask = is_level, .axes = axes, .footprint = near}));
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

Array Peaks::apply(const Array& input) const {
  require_real(Options::step, input.dtype());
  const auto& [size, level, axes, footprint] = options();
  const Array x = bare(input);
  const std::vector<std::size_t> pooled = pooled_axes(detail::info_of(input), listed_axes(axes));
  const Array is_above = level || x.count() == 0
                             ? detail::literally(x, Threshold({level.value_or(0)}))
                             : x > detail::reduced(x, Summary::min, pooled, NanPolicy::omit);
  const Array greatest =
      detail::literally(x, Max({size, Border::shrink, 0, NanPolicy::omit, axes, footprint}));
  return result_from(input, is_above & (x >= greatest) & !terraces_of(x, options()));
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
  const std::vector<std::size_t> axes = chosen_axes(options().axes, spec.shape);
  const std::size_t own_bytes = types.element_bytes(spec.shape, axes) + size_of(types.labels);
  const Pipeline given = expanding([this](const Array& values, NamedArrays& results) {
    results["levels"] = flood_levels(values, options());
    return bare(options().markers.as_array());
  });
  const auto scratch = [&](const ArraySpec& own) {
    auto array = std::make_shared<NDArray>(own);
    static_cast<void>(array->buffer(batches.app(), Access::overwrite));
    return array;
  };
  // By the first place of the batch that each is for, and by the place after its last.
  std::map<std::size_t, detail::Flood::Face> before;
  std::map<std::size_t, detail::Flood::Face> after;
  std::map<std::size_t, detail::Flood::Faces> seen;
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    batches.for_each(
        given, {axis, {"levels"}, nullptr, own_bytes}, [&](const detail::Batch& batch) {
          const detail::Flood::Faces beyond{before[batch.first], after[batch.first + batch.count]};
          if (seen.contains(batch.first) && seen.at(batch.first) == beyond) return;
          const auto arrays = batch.run();
          NDArray labels(arrays.at("").shape(), types.labels);
          detail::Flood flood(batches.app(), labels.shape(), types, axes, options().connectivity,
                              scratch, axis);
          const auto [first, last] = flood.run(batches.app(), arrays.at("levels"), arrays.at(""),
                                               labels, seen[batch.first] = beyond);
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
  const std::shared_ptr<const NDArray> markers = options().markers.array();
  builder.add(compile([this](const Array& values) { return flood_levels(values, options()); }));
  detail::Flood flood(builder.app(), shape, types, chosen_axes(options().axes, shape),
                      options().connectivity, std::bind_front(&PlanBuilder::scratch, &builder));
  builder.add_pass(Options::step, {shape, types.labels},
                   [markers, flood = std::move(flood)](const Stream& stream, const NDArray& levels,
                                                       NDArray& labels) mutable {
                     flood.run(stream, levels, *markers, labels);
                   });
}

}  // namespace ndcl
