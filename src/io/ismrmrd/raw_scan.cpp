#include "io/ismrmrd/raw_scan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "io/hdf5.hpp"
#include "io/hdf5_scope.hpp"
#include "ndcl/core/error.hpp"

namespace ndcl {
namespace {

using Flag = ReadoutFlag;

bool is_auxiliary(const RawReadout& readout) {
  return std::ranges::any_of(
      std::array{Flag::navigator, Flag::phase_correction, Flag::feedback, Flag::dummy,
                 Flag::real_time_feedback, Flag::coil_correction, Flag::stabilisation_reference,
                 Flag::stabilisation},
      [&](auto flag) { return readout.has(flag); });
}

void turn_forwards(RawReadout& readout) {
  RawReadout::Head& head = readout.head;
  for (auto coil = readout.samples.begin(); coil != readout.samples.end();
       coil += head.number_of_samples)
    std::reverse(coil, coil + head.number_of_samples);
  std::swap(head.discard_pre, head.discard_post);
  if (head.center_sample > 0 && head.center_sample < head.number_of_samples)
    head.center_sample =
        static_cast<std::uint16_t>(head.number_of_samples - 1 - head.center_sample);
}

/// An image whose lines go both ways has a ghost until their phases are matched.
void check_one_direction(const std::vector<RawReadout>& readouts) {
  std::map<std::array<std::uint16_t, 5>, bool> directions;
  for (const RawReadout& readout : readouts) {
    const RawReadout::Counters& at = readout.head.idx;
    const bool is_reversed = readout.has(Flag::reversed);
    const std::array image{at.slice, at.contrast, at.phase, at.repetition, at.set};
    if (directions.emplace(image, is_reversed).first->second == is_reversed) continue;
    throw UsageError(
        "one image has both forward and reversed readouts, which need a phase correction that ndcl "
        "lacks");
  }
}

/// GE's converter counts the partitions of a volume as slices.
bool counts_partitions_as_slices(const RawScan& scan) {
  const auto most = [&](std::uint16_t RawReadout::Counters::*counter) {
    return std::ranges::max_element(scan.imaging, {},
                                    [&](const RawReadout& one) { return one.head.idx.*counter; })
               ->head.idx.*
           counter;
  };
  const std::size_t last_slice = most(&RawReadout::Counters::slice);
  return scan.header.is_cartesian && most(&RawReadout::Counters::kspace_encode_step_2) == 0 &&
         last_slice > 0 && last_slice < scan.header.encoded.matrix[2] &&
         scan.header.reconstructed.matrix[2] > 1;
}

/// Some converters give a plane an encoded matrix of two or more partitions. A trajectory in three
/// dimensions counts none either.
bool has_one_partition(const RawScan& scan) {
  const auto partition = [](const RawReadout& one) { return one.head.idx.kspace_encode_step_2; };
  return (scan.header.is_cartesian || scan.header.reconstructed.matrix[2] == 1) &&
         std::ranges::count(scan.imaging, partition(scan.imaging.front()), partition) ==
             std::ssize(scan.imaging);
}

/// For each counter, its place among the slices. Empty unless they lie apart along one normal.
std::map<std::uint16_t, std::uint16_t> order_of_slices(const std::vector<RawReadout>& readouts) {
  const std::array<float, 3>& normal = readouts.front().head.slice_dir;
  const auto along_normal = [&](const std::array<float, 3>& vector) {
    return std::inner_product(vector.begin(), vector.end(), normal.begin(), 0.0F);
  };
  std::map<std::uint16_t, float> heights;
  for (const RawReadout& readout : readouts) {
    const float height = along_normal(readout.head.position);
    if (!(along_normal(readout.head.slice_dir) > 0.999F) || !std::isfinite(height)) return {};
    heights.emplace(readout.head.idx.slice, height);
  }
  std::map<float, std::uint16_t> counters;
  for (const auto& [counter, height] : heights) counters.emplace(height, counter);
  std::map<std::uint16_t, std::uint16_t> order;
  if (counters.size() < heights.size()) return order;
  for (const auto& [height, counter] : counters) order.emplace(counter, order.size());
  return order;
}

void straighten(RawScan& scan) {
  const bool has_partitions = counts_partitions_as_slices(scan);
  if (has_partitions) scan.header.centres[2].reset();
  const bool is_plane = !has_partitions && has_one_partition(scan);
  if (is_plane) scan.header.encoded.matrix[2] = 1;
  const auto order =
      has_partitions ? decltype(order_of_slices({}))() : order_of_slices(scan.imaging);
  const auto is_unplaced = [&](const RawReadout& one) {
    return !order.contains(one.head.idx.slice);
  };
  if (!order.empty()) std::erase_if(scan.calibration, is_unplaced);
  for (auto* const readouts : {&scan.imaging, &scan.calibration}) {
    for (RawReadout& readout : *readouts) {
      RawReadout::Counters& at = readout.head.idx;
      if (has_partitions) at.kspace_encode_step_2 = std::exchange(at.slice, 0);
      if (is_plane) at.kspace_encode_step_2 = 0;
      if (!order.empty()) at.slice = order.at(at.slice);
      if (scan.header.is_cartesian && readout.has(Flag::reversed)) turn_forwards(readout);
      const int turns = (scan.header.alternates[1] ? at.kspace_encode_step_1 : 0) +
                        (scan.header.alternates[2] ? at.kspace_encode_step_2 : 0);
      if (turns % 2 == 1)
        std::ranges::transform(readout.samples, readout.samples.begin(), std::negate());
    }
  }
}

/// Those with other coils than the data are of no use.
void drop_other_coils(std::vector<RawReadout>& readouts, std::size_t coils, std::string_view what,
                      std::vector<std::string>& notes) {
  const auto differs = [&](const RawReadout& one) { return one.head.active_channels != coils; };
  if (const auto dropped = std::erase_if(readouts, differs); dropped > 0) {
    notes.push_back(fmt::format(
        "{} readouts of {} have other coils than the data, and are left out", dropped, what));
  }
}

/// Counts a calibration line as the image's encoding does. That takes the same field of view.
bool move_between(const ScanHeader& from, const ScanHeader& to, RawReadout::Counters& at) {
  const std::array<std::uint16_t*, 3> counters{nullptr, &at.kspace_encode_step_1,
                                               &at.kspace_encode_step_2};
  for (std::size_t axis = 0; axis < counters.size(); ++axis) {
    if (to.encoded.matrix.at(axis) == 1) continue;
    const double field = to.encoded.field.at(axis);
    if (std::abs(from.encoded.field.at(axis) - field) > 0.01 * field) return false;
    if (axis == 0) continue;
    const auto centre = [&](const ScanHeader& header) {
      return header.centres.at(axis).value_or(
          static_cast<long>(header.encoded.matrix.at(axis) / 2));
    };
    const long counter = *counters.at(axis) - centre(from) + centre(to);
    if (!std::in_range<std::uint16_t>(counter)) return false;
    *counters.at(axis) = static_cast<std::uint16_t>(counter);
  }
  return from.is_cartesian && to.is_cartesian;
}

bool is_for_imaging(const RawReadout& readout) {
  return !readout.has(Flag::noise) && !is_auxiliary(readout) &&
         (!readout.has(Flag::calibration) || readout.has(Flag::calibration_and_imaging));
}

}  // namespace

std::set<std::size_t> RawScan::encodings(const std::filesystem::path& path,
                                         const std::string& group) {
  const Hdf5Scope scope;
  const hdf5::Id file = hdf5::open_file(path);
  std::set<std::size_t> found;
  if (ScanHeader::read(file, group).size() > 1) {
    for_each_readout(file, group, [&](const RawReadout& readout) {
      if (is_for_imaging(readout)) found.insert(readout.head.encoding_space_ref);
    });
  }
  if (found.empty()) found.insert(0);
  return found;
}

RawScan::RawScan(const std::filesystem::path& path, const std::string& group,
                 std::size_t encoding) {
  const Hdf5Scope scope;
  const hdf5::Id file = hdf5::open_file(path);
  if (file < 0) throw UsageError("it is not a whole HDF5 file");
  const std::vector<ScanHeader> headers = ScanHeader::read(file, group);
  const auto require = [&](std::size_t wanted) {
    if (wanted < headers.size()) return;
    throw UsageError(fmt::format("it has readouts of encoding {}, which its header lacks", wanted));
  };
  require(encoding);
  header = headers[encoding];
  if (header.is_echo_planar)
    throw UsageError(
        "it is echo-planar, which needs a regridding and a phase correction that ndcl lacks");
  std::size_t unfit = 0;
  for_each_readout(file, group, [&](RawReadout readout) {
    const std::size_t own = readout.head.encoding_space_ref;
    if (readout.has(Flag::noise)) return noise.push_back(std::move(readout));
    if (is_auxiliary(readout)) return;
    if (own == encoding) {
      // A separate calibration scan has a contrast of its own, and would spoil the image.
      const bool is_apart = header.has_separate_calibration && readout.has(Flag::calibration);
      (is_apart ? calibration : imaging).push_back(std::move(readout));
    } else if (is_for_imaging(readout)) {
      require(own);
    } else if (own < headers.size() && move_between(headers[own], header, readout.head.idx)) {
      calibration.push_back(std::move(readout));
    } else {
      ++unfit;
    }
  });
  if (unfit > 0) {
    notes.push_back(fmt::format(
        "{} readouts of calibration have an encoding that does not fit the image, and are left out",
        unfit));
  }
  if (imaging.empty()) throw UsageError("it holds no acquisition for imaging");
  const std::size_t coils = imaging.front().head.active_channels;
  if (std::ranges::any_of(imaging,
                          [&](const RawReadout& one) { return one.head.active_channels != coils; }))
    throw UsageError("its acquisitions differ in their coils");
  drop_other_coils(noise, coils, "noise", notes);
  drop_other_coils(calibration, coils, "calibration", notes);
  if (header.is_cartesian) check_one_direction(imaging);
  straighten(*this);
}

FrameNumbers::FrameNumbers(const std::vector<RawReadout>& readouts) {
  std::size_t repetitions = 1;
  std::size_t slices = 1;
  bool do_users_differ = false;
  std::map<std::array<std::uint16_t, 7>, const RawReadout*> lines;
  for (const RawReadout& readout : readouts) {
    const RawReadout::Counters& at = readout.head.idx;
    const auto widen = [](std::size_t& length, std::size_t index) {
      length = std::max(length, index + 1);
    };
    widen(phases_, at.phase);
    widen(repetitions, at.repetition);
    widen(slices, at.slice);
    widen(contrasts_, at.contrast);
    widen(sets_, at.set);
    const std::array line{at.kspace_encode_step_1,
                          at.kspace_encode_step_2,
                          at.slice,
                          at.contrast,
                          at.phase,
                          at.repetition,
                          at.set};
    do_users_differ |= lines.emplace(line, &readout).first->second->head.idx.user != at.user;
    users_[at.user];
  }
  if (!do_users_differ) users_.clear();
  for (std::size_t number = 0; auto& [counters, own] : users_) own = number++;
  shape_ = {1,
            1,
            1,
            1,
            phases_ * repetitions,
            slices,
            contrasts_ * sets_ * std::max<std::size_t>(1, users_.size())};
}

Position FrameNumbers::of(const RawReadout& readout) const {
  const RawReadout::Counters& at = readout.head.idx;
  const std::size_t user = counts_users() ? users_.at(at.user) : 0;
  return {0,
          0,
          0,
          0,
          at.phase + phases_ * at.repetition,
          at.slice,
          at.contrast + contrasts_ * (at.set + sets_ * user)};
}

std::size_t kept_samples(const RawReadout& readout) {
  const RawReadout::Head& head = readout.head;
  return static_cast<std::size_t>(
      std::max(0, head.number_of_samples - head.discard_pre - head.discard_post));
}

}  // namespace ndcl
