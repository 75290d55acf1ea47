#include "io/ismrmrd/placing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "io/ismrmrd/units.hpp"
#include "ndcl/core/error.hpp"

namespace ndcl {
namespace {

/// More elements than this for each acquired one is a damaged header, and not a sparse scan.
constexpr std::size_t max_acceleration = 4096;
constexpr std::size_t coil_place = 3;

/// Some converters leave the readout's oversampling out of the encoded space.
bool hides_oversampling(const RawScan& scan) {
  return scan.header.is_cartesian &&
         kept_samples(scan.imaging.front()) == 2 * scan.header.encoded.matrix[0];
}

/// Of its first sample, along x, y and z.
std::array<long, 3> first_frequency(const RawScan& scan, const RawReadout& readout,
                                    std::size_t width) {
  const RawReadout::Head& head = readout.head;
  const auto count = static_cast<long>(kept_samples(readout));
  const long centre = head.center_sample - head.discard_pre;
  // Of a whole readout, converters often leave it unset or miss it by one.
  const bool is_whole = std::cmp_equal(count, width) &&
                        (head.center_sample == 0 || std::abs(centre - count / 2) <= 1);
  const auto along = [&](std::size_t axis, long counter) {
    const auto length = static_cast<long>(scan.header.encoded.matrix.at(axis));
    return counter - (length > 1 ? scan.header.centres.at(axis).value_or(length / 2) : 0);
  };
  return {-(is_whole ? count / 2 : centre), along(1, head.idx.kspace_encode_step_1),
          along(2, head.idx.kspace_encode_step_2)};
}

std::size_t stated_width(const RawScan& scan) {
  return scan.header.encoded.matrix[0] * (hides_oversampling(scan) ? 2 : 1);
}

/// The encoded matrix, or as much more as holds all readouts with frequency 0 at n/2.
Shape grid_for(const RawScan& scan) {
  const Shape stated{stated_width(scan), scan.header.encoded.matrix[1],
                     scan.header.encoded.matrix[2]};
  Shape grid = stated;
  for (const RawReadout& readout : scan.imaging) {
    const std::array first = first_frequency(scan, readout, stated[0]);
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const long last =
          first.at(axis) + (axis == 0 ? static_cast<long>(kept_samples(readout)) - 1 : 0);
      const auto needed = static_cast<std::size_t>(std::max(-2 * first.at(axis), 2 * last + 1));
      if (needed > 2 * stated[axis] + 1 || kept_samples(readout) == 0)
        throw UsageError(
            fmt::format("its scan {} lies outside the encoded matrix", readout.head.scan_counter));
      if (needed > grid[axis]) grid = grid.with(axis, needed + needed % 2);
    }
  }
  return grid;
}

Readouts blank_for(const RawScan& scan, Shape shape, const Shape& space) {
  const RawReadout& first = scan.imaging.front();
  for (std::size_t axis = 0; axis < 3; ++axis) shape = shape.with(axis, space[axis]);
  shape = shape.with(coil_place, first.head.active_channels);
  if (shape.count() == 0 ||
      shape.count() / max_acceleration > scan.imaging.size() * first.samples.size()) {
    throw UsageError(fmt::format("its header and counters describe {}, which its data do not fill",
                                 to_string(shape)));
  }
  Readouts readouts{shape, shape[0]};
  for (const RawReadout& noise : scan.noise)
    readouts.noise.push_back(
        {noise.samples.data(), noise.head.number_of_samples, noise.head.number_of_samples, {}});
  return readouts;
}

Readout at_position(const RawReadout& readout, Position position) {
  return {
      readout.samples.data() + std::min(readout.head.discard_pre, readout.head.number_of_samples),
      kept_samples(readout), readout.head.number_of_samples, std::move(position)};
}

/// Unset if it sticks out of the grid.
std::optional<Readout> on_grid(const RawScan& scan, const RawReadout& readout, const Shape& grid,
                               Position position) {
  const std::array first = first_frequency(scan, readout, stated_width(scan));
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const long place = first.at(axis) + static_cast<long>(grid[axis] / 2);
    position[axis] = place;
    if (place < 0 || position[axis] + (axis == 0 ? kept_samples(readout) : 1) > grid[axis])
      return std::nullopt;
  }
  return at_position(readout, std::move(position));
}

/// Drops the axes from z on along which a trajectory's values repeat.
NDArray without_repeats(const Shape& shape, std::vector<float> values, std::size_t first_axis) {
  Shape kept = shape;
  for (std::size_t axis = shape.rank(); axis-- > first_axis;) {
    const std::size_t inner = kept.stride(axis);
    const std::size_t block = inner * kept[axis];
    std::vector<float> firsts;
    bool repeats = true;
    for (const float* start = values.data(); repeats && start != values.data() + values.size();
         start += block) {
      repeats = std::equal(start + inner, start + block, start);
      firsts.insert(firsts.end(), start, start + inner);
    }
    if (!repeats) continue;
    kept = kept.with(axis, 1);
    values = std::move(firsts);
  }
  return {kept, std::move(values)};
}

}  // namespace

std::array<double, 3> encoded_field(const RawScan& scan) {
  std::array<double, 3> field = scan.header.encoded.field;
  if (hides_oversampling(scan) && field[0] <= scan.header.reconstructed.field[0]) field[0] *= 2;
  return field;
}

Readouts place_on_grid(const RawScan& scan, std::vector<std::string>& notes) {
  const FrameNumbers frames(scan.imaging);
  if (frames.counts_users())
    notes.emplace_back("readouts that differ only in idx.user are kept apart, as further echoes");
  const Shape grid = grid_for(scan);
  Readouts readouts = blank_for(scan, frames.shape(), grid);
  if (const double wanted = scan.header.reconstructed.field[0] / encoded_field(scan)[0];
      wanted > 0 && wanted < 1)
    readouts.width = std::max<std::size_t>(1, std::lround(wanted * static_cast<double>(grid[0])));

  std::set<std::pair<Position, std::uint16_t>> lines;
  for (const RawReadout& readout : scan.imaging) {
    Position line =
        readouts.imaging.emplace_back(on_grid(scan, readout, grid, frames.of(readout)).value())
            .position;
    line[0] = 0;
    lines.emplace(std::move(line), readout.head.idx.average);
  }
  if (lines.size() < scan.imaging.size()) {
    notes.push_back(
        fmt::format("{} readouts repeat a line with the same idx.average, and are averaged too",
                    scan.imaging.size() - lines.size()));
  }
  return readouts;
}

Readouts place_calibration(const RawScan& scan, const Readouts& imaging) {
  constexpr std::size_t slice_place = 5;
  const Shape& whole = imaging.encoded;
  Readouts readouts{
      whole.with(slice_place - 1, 1).with(slice_place + 1, 1), imaging.width, {}, imaging.noise};
  for (const RawReadout& readout : scan.calibration) {
    const RawReadout::Counters& at = readout.head.idx;
    const auto placed = on_grid(scan, readout, whole, {0, 0, 0, 0, 0, at.slice, 0});
    if (placed && placed->count > 0 && at.slice < whole[slice_place] && at.contrast == 0 &&
        at.set == 0)
      readouts.imaging.push_back(*placed);
  }
  return readouts;
}

Readouts place_in_turn(const RawScan& scan) {
  const FrameNumbers frames(scan.imaging);
  const bool has_partitions = std::ranges::any_of(
      scan.imaging, [](const RawReadout& one) { return one.head.idx.kspace_encode_step_2 > 0; });
  Shape space{1, 1, has_partitions ? scan.header.encoded.matrix[2] : 1};
  std::map<Position, std::size_t> counts;
  std::vector<Readout> placed;
  placed.reserve(scan.imaging.size());
  for (const RawReadout& readout : scan.imaging) {
    Position position = frames.of(readout);
    if (has_partitions) position[2] = first_frequency(scan, readout, 0)[2] + space[2] / 2;
    if (position[2] >= space[2] || kept_samples(readout) == 0)
      throw UsageError(
          fmt::format("its scan {} lies outside the encoded matrix", readout.head.scan_counter));
    position[1] = counts[position]++;
    space = {std::max(space[0], kept_samples(readout)), std::max(space[1], position[1] + 1),
             space[2]};
    placed.push_back(at_position(readout, std::move(position)));
  }
  Readouts readouts = blank_for(scan, frames.shape(), space);
  readouts.imaging = std::move(placed);
  return readouts;
}

void add_trajectory(const RawScan& scan, const Readouts& placed, bool finds_units, KData& kspace) {
  const std::size_t columns = scan.imaging.front().head.trajectory_dimensions;
  const auto lacks_one = [&](const RawReadout& one) {
    return one.trajectory.size() != columns * one.head.number_of_samples;
  };
  if (columns < 2 || std::ranges::any_of(scan.imaging, lacks_one)) return;
  // A column beyond the coordinates holds weights.
  const std::size_t rank = columns > 2 && scan.header.encoded.matrix[2] > 1 ? 3 : 2;
  const Shape shape = placed.encoded.with(coil_place, 1);
  std::vector<float> points(rank * shape.count());
  std::vector<float> weights(shape.count());
  std::array<double, 2> reach{};
  for (std::size_t n = 0; n < scan.imaging.size(); ++n) {
    const RawReadout& readout = scan.imaging[n];
    const std::size_t first = shape.index_of(placed.imaging[n].position);
    for (std::size_t i = 0; i < placed.imaging[n].count; ++i) {
      const float* const row = &readout.trajectory[(readout.head.discard_pre + i) * columns];
      std::copy_n(row, rank, &points[(first + i) * rank]);
      reach = {std::max<double>(reach[0], std::abs(row[0])),
               std::max<double>(reach[1], std::abs(row[1]))};
      if (columns > rank) weights[first + i] = row[rank];
    }
  }

  if (finds_units) {
    const std::array factors = factors_to_cycles(scan.header, reach);
    for (std::size_t i = 0; i < points.size(); ++i)
      points[i] *= static_cast<float>(factors.at(i % rank));
  }
  std::vector<std::size_t> lengths{rank};
  lengths.insert(lengths.end(), shape.begin(), shape.end());
  kspace.set_trajectory(without_repeats(Shape(lengths), std::move(points), 3));
  const auto& wanted = scan.header.reconstructed.matrix;
  kspace.set_image_size(Shape{wanted[0], wanted[1], rank == 3 ? wanted[2] : 1});
  if (std::ranges::max(weights) > 0)
    kspace.set_density(without_repeats(shape, std::move(weights), 2));
}

}  // namespace ndcl
