#include "ndcl/ops/measure/histogram.hpp"

#include <cmath>
#include <numeric>

#include "data/axes.hpp"
#include "engines/count.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/ops/layout/moves.hpp"
#include "ndcl/process/names.hpp"
#include "ops/declarations.hpp"
#include "ops/measure/binning.hpp"
#include "process/conversion.hpp"

namespace ndcl {
namespace {

const Builtin<Histogram> histogram_step(Subject::measure);

std::size_t axis_of_bins(const Axes& axes) {
  return axes.empty() ? 0 : listed_axes(axes).front();
}

Shape shape_of_bins(const Axes& axes, const Shape& input, std::size_t bins) {
  const Shape shape =
      without_lengths(input, chosen_axes(axes, input)).with(axis_of_bins(axes), bins);
  return axes.empty() ? Shape{bins} : shape;
}

}  // namespace

void HistogramOptions::declare(Parameters& parameters) {
  parameters.add("bins", bins, "Their number.", {1, 1 << 20});
  parameters.add("min", min, "The first bin's lower edge; by default the least value.");
  parameters.add("max", max, "The last bin's upper edge; by default the greatest value.");
  parameters
      .add("axes", axes,
           "The axes to count along, of which the first gets the bins; by default all but "
           "channels, coils, echoes and maps.")
      .default_axes = DefaultAxes::one_channel;
}

ArraySpec Histogram::output(const ArraySpec& input) const {
  const auto& [bins, min, max, axes] = options();
  require_real(Options::step, input.dtype);
  if (!std::isfinite(min.value_or(0) - max.value_or(0)) || (min && max && *min > *max))
    throw UsageError("histogram: min and max must be finite, and in that order");
  return {shape_of_bins(axes, input.shape, bins), DType::int64};
}

Reach Histogram::reach(const ArraySpec& input, std::size_t axis) const {
  return {.whole =
              axis == axis_of_bins(options().axes) || is_chosen(options().axes, input.shape, axis)};
}

Geometry Histogram::geometry(const ArraySpec& /*input*/, Geometry geometry) const {
  const std::size_t axis = axis_of_bins(options().axes);
  if (options().axes.empty()) return {};
  if (axis < geometry.axes.size()) geometry.axes[axis] = Axis::unknown;
  if (axis < geometry.spacing.size()) geometry.spacing[axis] = 0;
  return {.axes = geometry.axes,
          .spacing = geometry.spacing,
          .space_unit = geometry.space_unit,
          .time_unit = geometry.time_unit,
          .channels = geometry.channels};
}

std::map<std::string, ArrayInfo> Histogram::further_results(const ArrayInfo& input) const {
  return {{"edges",
           {{shape_of_bins(options().axes, input.spec.shape, options().bins + 1),
             averaging_type(input.spec.dtype)}}}};
}

Pipeline Histogram::steps_for(const ArrayInfo& input) const {
  const auto& [bins, min, max, listed] = options();
  const std::vector<std::size_t> axes = chosen_axes(listed, input.spec.shape);
  const std::size_t own = axis_of_bins(listed);
  const std::size_t last = input.spec.shape.significant_rank();
  const DType real = averaging_type(input.spec.dtype);
  Axes order(std::max(own, last) + 1);
  std::iota(order.begin(), order.end(), 0);
  std::swap(order[own], order[last]);
  const Pointwise edge{"edges",
                       real,
                       "place == bins ? high : low + place * ((high - low) / bins)",
                       {{"bins", real, static_cast<double>(bins)}}};
  return histogram_range(input.spec, axes, min, max) |
         Use({NDArray(shape_of_bins(listed, input.spec.shape, bins + 1), real)}) |
         with_outer_edges(edge, real, {{"place", detail::ramp_along(own, bins + 1, real)}}) |
         Keep({"edges"}) | histogram_counts(input.spec, axes, bins) | Permute({order});
}

}  // namespace ndcl
