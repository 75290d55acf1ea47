#include "ops/measure/region_table.hpp"

#include <fmt/format.h>

#include <cstring>

#include "core/promotion.hpp"
#include "data/axes.hpp"
#include "ndcl/core/error.hpp"
#include "ops/measure/bit_rows.hpp"

namespace ndcl::detail {
namespace {

constexpr std::size_t run_piece = 256;

/// The host's side of `run_t` in kernels/ops/measure/runs.cl.
template <class Real>
struct LabelRun {
  cl_long label, first, count;
  Real sum, least, greatest, high_sum;
};

/// That are measured at once.
std::size_t most_runs(std::size_t elements) {
  return elements / 64 + run_piece;
}

std::size_t measured_rank(const Shape& shape) {
  return std::max<std::size_t>(1, shape.significant_rank());
}

/// A named axis of length 1 is left out wherever it lies, so that no order of axes has more
/// columns.
std::vector<std::size_t> measured_axes(const ArrayInfo& labels) {
  std::vector<std::size_t> axes;
  for (std::size_t axis = 0; axis < measured_rank(labels.spec.shape); ++axis) {
    if (labels.spec.shape[axis] != 1 || name_at(labels.geometry, axis) == Axis::unknown)
      axes.push_back(axis);
  }
  return axes;
}

/// 1 if no spacing in space is known, so that sizes are counts, and NaN if only some is.
double element_size(const ArrayInfo& labels) {
  double size = 1;
  bool has_known = false;
  bool has_unknown = false;
  for (const std::size_t axis : measured_axes(labels)) {
    const Axis name = name_at(labels.geometry, axis);
    if (labels.spec.shape[axis] == 1 || (!is_spatial(name) && name != Axis::unknown)) continue;
    (known_spacing(labels.geometry, axis) ? has_known : has_unknown) = true;
    size *= spacing_at(labels.geometry, axis);
  }
  return has_known && has_unknown ? std::nan("") : size;
}

DType run_type(const CLapp& app, DType values) {
  if (is_floating(values)) return app.device().has_double ? DType::float64 : DType::float32;
  return values == DType::uint64 ? values : DType::int64;
}

Defines run_defines(DType labels, DType values, DType real) {
  Defines defines{
      {"LABEL", opencl_type(labels)}, {"VALUE", opencl_type(values)}, {"REAL", opencl_type(real)}};
  add_numbers(defines, {{"IS_WHOLE", is_integer(real)},
                        {"LABEL_IS_BOOL", labels == DType::boolean},
                        {"VALUE_IS_BOOL", values == DType::boolean},
                        {"PIECE", run_piece}});
  return defines;
}

}  // namespace

ArrayInfo RegionTable::outline(const ArrayInfo& labels, bool has_intensity) {
  Geometry table;
  table.columns = {"label", "count", "size"};
  for (const char* const prefix : {"centroid", "box_start", "box_stop"}) {
    for (const std::size_t axis : measured_axes(labels)) {
      const Axis name = name_at(labels.geometry, axis);
      table.columns.push_back(
          fmt::format("{}_{}", prefix,
                      name == Axis::unknown ? std::to_string(axis) : std::string(name_of(name))));
    }
  }
  if (has_intensity) table.columns.insert(table.columns.end(), {"mean", "min", "max", "sum"});
  return {{{0, table.columns.size()}, DType::float64}, table};
}

RegionTable::RegionTable(const CLapp& app, const ArrayInfo& labels, std::optional<DType> intensity)
    : labels_(labels),
      has_intensity_(intensity),
      row_axis_(BitRows(labels.spec.shape).axis),
      real_(run_type(app, intensity.value_or(labels.spec.dtype))),
      kernels_(app, "ops/measure/runs.cl",
               run_defines(labels.spec.dtype, intensity.value_or(labels.spec.dtype), real_)) {}

template <class Real>
void RegionTable::add_runs(const NDArray& runs, std::size_t first) {
  const Shape& shape = labels_.spec.shape;
  const std::size_t rank = measured_rank(shape);
  const bool is_unsigned = labels_.spec.dtype == DType::uint64;
  const auto bytes = runs.read<std::byte>();
  for (std::size_t offset = 0; offset < bytes.size(); offset += sizeof(LabelRun<Real>)) {
    LabelRun<Real> run{};
    std::memcpy(&run, &bytes[offset], sizeof(run));
    Region& region =
        regions_[is_unsigned ? static_cast<long double>(static_cast<cl_ulong>(run.label))
                             : static_cast<long double>(run.label)];
    const auto count = static_cast<double>(run.count);
    region.count += count;
    region.sum +=
        static_cast<long double>(run.high_sum) * 0x1p32L + static_cast<long double>(run.sum);
    const auto least = static_cast<double>(run.least);
    const auto greatest = static_cast<double>(run.greatest);
    if (least < region.least || std::isnan(least)) region.least = least;
    if (greatest > region.greatest || std::isnan(greatest)) region.greatest = greatest;
    region.axes.resize(rank, {0, HUGE_VAL, 0});
    for (std::size_t axis = 0, rest = first + run.first; axis < rank; rest /= shape[axis++]) {
      const auto place = static_cast<double>(rest % shape[axis]);
      const double length = axis == row_axis_ ? count : 1;
      auto& [sum, start, stop] = region.axes[axis];
      sum += count * (place + (length - 1) / 2);
      start = std::min(start, place);
      stop = std::max(stop, place + length);
    }
  }
}

void RegionTable::add(const Stream& stream, const NDArray& labels, const NDArray& intensity,
                      std::size_t first) {
  if (labels.count() == 0) return;
  const std::size_t length = labels.shape()[row_axis_];
  NDArray counted({divide_up(length, run_piece) * (labels.count() / length)}, DType::int32);
  kernels_.launch(stream, "count_runs", counted.count(), labels, overwrite(counted), length,
                  counted.count());
  const auto counts = counted.read<cl_int>();
  for (std::size_t piece = 0; piece < counts.size();) {
    std::vector<cl_long> listed;
    std::size_t total = 0;
    for (; piece < counts.size() && total + counts[piece] <= most_runs(labels.count());
         total += counts[piece++]) {
      if (counts[piece] > 0) listed.insert(listed.end(), {as_long(piece), as_long(total)});
    }
    if (total == 0) break;
    const std::size_t items = listed.size() / 2;
    NDArray runs({size_of(real_) == 8 ? sizeof(LabelRun<double>) : sizeof(LabelRun<float>), total},
                 DType::uint8);
    kernels_.launch(stream, "measure_runs", items, labels, intensity,
                    NDArray({2, items}, std::move(listed)), overwrite(runs), length, items);
    dispatch(real_, [&]<class T>(T /*unused*/) {
      if constexpr (std::is_arithmetic_v<T> && sizeof(T) >= 4) add_runs<T>(runs, first);
    });
  }
}

NDArray RegionTable::finish() {
  const Geometry& geometry = labels_.geometry;
  const std::vector<std::size_t> axes = measured_axes(labels_);
  const double element = element_size(labels_);
  NDArray table(outline(labels_, has_intensity_).spec.shape.with(0, regions_.size()),
                DType::float64);
  const auto values = table.overwrite<double>();
  for (std::size_t row = 0; const auto& [label, region] : std::exchange(regions_, {})) {
    if (static_cast<double>(label) != label) {
      throw Error(fmt::format(
          "regions: the table is float64, which cannot hold the label {:.0f}; number the labels "
          "from 1 first",
          label));
    }
    std::vector<double> own{static_cast<double>(label), region.count, region.count * element};
    for (std::size_t field = 0; field < 3; ++field) {
      for (const std::size_t axis : axes) {
        const double value = region.axes[axis].at(field);
        own.push_back(field == 0 ? value / region.count * spacing_at(geometry, axis) : value);
      }
    }
    if (has_intensity_)
      own.insert(own.end(), {static_cast<double>(region.sum / region.count), region.least,
                             region.greatest, static_cast<double>(region.sum)});
    for (std::size_t column = 0; column < own.size(); ++column) values(row, column) = own[column];
    ++row;
  }
  return table;
}

}  // namespace ndcl::detail
