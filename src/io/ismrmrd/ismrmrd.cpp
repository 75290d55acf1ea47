// ISMRMRD's raw data: readouts in HDF5, which become one array.

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>

#include "io/formats.hpp"
#include "io/ismrmrd/placing.hpp"

namespace ndcl {
namespace {

constexpr std::array scan_axes{Axis::x,    Axis::y,     Axis::z,   Axis::coil,
                               Axis::time, Axis::slice, Axis::echo};
constexpr std::size_t slice_of_scan = 5;

/// From the patient's left, back and head to right, front and top.
Orientation::Vector in_world(const std::array<float, 3>& vector) {
  return {-vector[0], -vector[1], vector[2]};
}

double dot(const Orientation::Vector& a, const Orientation::Vector& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

const RawReadout::Head& head_of_slice(const RawScan& scan, std::size_t slice) {
  const auto found = std::ranges::find(
      scan.imaging, slice, [](const RawReadout& one) -> std::size_t { return one.head.idx.slice; });
  return (found != scan.imaging.end() ? *found : scan.imaging.front()).head;
}

/// The distance between slices that are evenly spaced along their normal, or else 0.
double slice_distance(const RawScan& scan, std::size_t slices) {
  const Orientation::Vector normal = in_world(head_of_slice(scan, 0).slice_dir);
  const auto height = [&](std::size_t slice) {
    return dot(normal, in_world(head_of_slice(scan, slice).position));
  };
  const double distance =
      slices > 1 ? (height(slices - 1) - height(0)) / static_cast<double>(slices - 1) : 0;
  for (std::size_t slice = 1; slice < slices; ++slice) {
    if (!(std::abs(height(slice) - height(slice - 1) - distance) < 0.01 * distance)) return 0;
  }
  return distance;
}

Geometry geometry_of(const RawScan& scan, const Shape& shape, const std::array<double, 3>& field) {
  if (field[0] == 0 || field[1] == 0) return {};
  Geometry geometry{{scan_axes.begin(), scan_axes.end()},
                    {field[0], field[1], field[2], 0, 0, 0, 0}};
  geometry.space_unit = SpaceUnit::mm;
  const std::size_t slices = shape[slice_of_scan];
  const double distance = slice_distance(scan, slices);
  geometry.spacing[slice_of_scan] = slices > 1 ? distance : geometry.spacing[2];

  const RawReadout::Head& head = head_of_slice(scan, 0);
  const Orientation orientation{
      in_world(head.position),
      {in_world(head.read_dir), in_world(head.phase_dir), in_world(head.slice_dir)}};
  const auto is_unit = [](const Orientation::Vector& vector) {
    return std::abs(dot(vector, vector) - 1) < 0.01;
  };
  if (std::ranges::all_of(orientation.directions, is_unit) && (slices == 1 || distance > 0) &&
      std::isfinite(dot(orientation.origin, orientation.origin)))
    geometry.orientation = orientation;
  return geometry;
}

NDArray assembled(const Readouts& readouts) {
  NDArray array(readouts.encoded.with(0, readouts.width), DType::complex64);
  assemble(readouts, array.overwrite<std::complex<float>>().data());
  return array;
}

}  // namespace

StoredArray open_ismrmrd(const std::filesystem::path& path, const std::string& group,
                         std::size_t encoding) {
  const auto scan = std::make_shared<const RawScan>(path, group, encoding);
  const ScanHeader& header = scan->header;
  ScanDetails details{.notes = scan->notes};
  const auto readouts = std::make_shared<const Readouts>(
      header.is_cartesian ? place_on_grid(*scan, details.notes) : place_in_turn(*scan));
  const Shape whole = readouts->encoded.with(0, readouts->width);

  std::array<double, 3> field = encoded_field(*scan);
  if (header.is_cartesian) {
    field[0] *= static_cast<double>(whole[0]) / static_cast<double>(readouts->encoded[0]);
    for (std::size_t axis = 1; axis < 3; ++axis) {
      if (const double share = header.reconstructed.field.at(axis) / field.at(axis);
          share > 0 && share < 1)
        details.wanted_share.at(axis) = share;
    }
  } else {
    std::copy_n(header.reconstructed.field.begin(), 2, field.begin());
  }
  details.geometry = geometry_of(*scan, whole, field);
  details.complete = [scan, readouts](KData& kspace, bool finds_units) {
    if (!scan->header.is_cartesian) return add_trajectory(*scan, *readouts, finds_units, kspace);
    if (const Readouts apart = place_calibration(*scan, *readouts); !apart.imaging.empty())
      kspace.set_calibration(assembled(apart));
  };
  details.is_whitened = !scan->noise.empty();
  details.needs_trajectory = !header.is_cartesian;

  const Shape shape(std::span(whole.begin(), std::max<std::size_t>(4, whole.significant_rank())));
  return {.format = "ISMRMRD",
          .spec = {shape, DType::complex64},
          .geometry = {.axes = {scan_axes.begin(), scan_axes.begin() + shape.rank()}},
          .read =
              [scan, readouts](std::span<std::byte> bytes) {
                assemble(*readouts, reinterpret_cast<std::complex<float>*>(bytes.data()));
              },
          .scan = std::make_shared<ScanDetails>(std::move(details))};
}

}  // namespace ndcl
