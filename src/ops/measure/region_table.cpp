#include "ops/measure/region_table.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "data/axes.hpp"
#include "ndcl/core/error.hpp"

namespace ndcl::detail {
namespace {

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

double exact_label(std::uint64_t bits, DType dtype) {
  const bool is_negative = dtype != DType::uint64 && static_cast<std::int64_t>(bits) < 0;
  const std::uint64_t size = is_negative ? -bits : bits;
  if (size >> std::countr_zero(size) >= 1ULL << std::numeric_limits<double>::digits) {
    throw Error(fmt::format(
        "regions: the table is float64, which cannot hold the label {}{}; number the labels from 1 "
        "first",
        is_negative ? "-" : "", size));
  }
  return (is_negative ? -1 : 1) * static_cast<double>(size);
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
      sums_(app, labels.spec, intensity),
      records_(labels.spec.dtype) {}

void RegionTable::add(const Stream& stream, const NDArray& labels, const NDArray& intensity,
                      std::size_t first) {
  // A run that failed may have left records.
  if (first == 0) records_ = RegionRecords(labels_.spec.dtype);
  sums_.add(stream, labels, intensity, first, records_);
}

std::array<double, 4> RegionTable::intensity_in(Record record) const {
  const RecordLayout& layout = records_.layout();
  const double least = sums_.value_of(~record[layout.extremes()]);
  const double greatest = sums_.value_of(record[layout.extremes() + 1]);
  if (std::isnan(least) || std::isnan(greatest)) return {NAN, NAN, NAN, NAN};
  if (std::isinf(least) || std::isinf(greatest)) {
    const double sum = least + greatest;
    return {sum, least, greatest, sum};
  }
  const auto [fraction, exponent] = sum_in(record, layout);
  const auto count = static_cast<double>(record[RecordLayout::count]);
  const double sum = std::ldexp(fraction, exponent);
  return {std::isinf(sum) ? std::ldexp(fraction / count, exponent) : sum / count, least, greatest,
          sum};
}

NDArray RegionTable::finish() {
  struct MeasuredAxis {
    double spacing;
    /// None for a length of 1.
    std::optional<std::size_t> word;
  };
  std::vector<MeasuredAxis> axes;
  for (std::size_t number = 0; const std::size_t axis : measured_axes(labels_)) {
    axes.push_back({spacing_at(labels_.geometry, axis), {}});
    if (labels_.spec.shape[axis] > 1) axes.back().word = RecordLayout::axis(number++);
  }
  const double element = element_size(labels_);
  const SortedRecords sorted = records_.take();
  const std::size_t rows = sorted.labels();
  NDArray table(outline(labels_, has_intensity_).spec.shape.with(0, rows), DType::float64);
  const auto values = table.overwrite<double>();
  sorted.merge([&](std::size_t row, Record record) {
    const auto put = [&](double value) { values[std::exchange(row, row + rows)] = value; };
    const auto count = static_cast<double>(record[RecordLayout::count]);
    put(exact_label(record[RecordLayout::label], labels_.spec.dtype));
    put(count);
    put(count * element);
    for (const auto& [spacing, word] : axes)
      put(word ? static_cast<double>(record[*word]) / count * spacing : 0);
    for (const auto& [_, word] : axes) put(word ? static_cast<double>(~record[*word + 1]) : 0);
    for (const auto& [_, word] : axes) put(word ? static_cast<double>(record[*word + 2]) : 1);
    if (has_intensity_) std::ranges::for_each(intensity_in(record), put);
  });
  return table;
}

}  // namespace ndcl::detail
