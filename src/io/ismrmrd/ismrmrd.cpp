// ISMRMRD's raw data: readouts in HDF5, which become one Cartesian array.

#include <fmt/format.h>
#include <ismrmrd/dataset.h>
#include <ismrmrd/xml.h>

#include <algorithm>
#include <deque>
#include <memory>

#include "io/formats.hpp"
#include "io/hdf5.hpp"
#include "io/ismrmrd/acquisitions.hpp"
#include "io/ismrmrd/readouts.hpp"
#include "io/location.hpp"
#include "io/mat/matio.hpp"
#include "ndcl/core/error.hpp"

namespace ndcl {
namespace {

using namespace ISMRMRD;

/// More elements than this for each acquired one is a damaged header, and not a sparse scan.
constexpr std::size_t max_acceleration = 4096;

struct RawData {
  IsmrmrdHeader header;
  std::deque<Acquisition> imaging;
  std::deque<Acquisition> noise;
};

/// The library's own way to open a file would write to it.
class ReadOnlyDataset {
 public:
  explicit ReadOnlyDataset(const std::filesystem::path& path)
      : path_(path), file_(H5Fopen(path_.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT)) {
    ismrmrd_set_error_handler([](const char*, int, const char*, int, const char*) {});
    if (file_ < 0) throw UsageError("it is not a whole HDF5 file");
  }

  [[nodiscard]] IsmrmrdHeader header() {
    const ISMRMRD_Dataset dataset = handle();
    const std::unique_ptr<char, void (*)(void*)> text(ismrmrd_read_header(&dataset), std::free);
    if (!text) throw UsageError("it has no ISMRMRD header in dataset/xml");
    IsmrmrdHeader header;
    try {
      deserialize(text.get(), header);
    } catch (const std::exception& error) {
      throw UsageError(fmt::format("its ISMRMRD header is damaged: {}", error.what()));
    }
    return header;
  }

  [[nodiscard]] hid_t file() const { return file_; }

 private:
  ISMRMRD_Dataset handle() { return {path_.data(), group_.data(), file_}; }

  std::string path_;
  std::string group_ = "dataset";
  hdf5::Id file_;
};

bool is_for_imaging(Acquisition& acquisition) {
  return acquisition.encoding_space_ref() == 0 &&
         std::ranges::none_of(
             std::array{
                 ISMRMRD_ACQ_IS_NAVIGATION_DATA, ISMRMRD_ACQ_IS_PHASECORR_DATA,
                 ISMRMRD_ACQ_IS_HPFEEDBACK_DATA, ISMRMRD_ACQ_IS_DUMMYSCAN_DATA,
                 ISMRMRD_ACQ_IS_RTFEEDBACK_DATA, ISMRMRD_ACQ_IS_SURFACECOILCORRECTIONSCAN_DATA,
                 ISMRMRD_ACQ_IS_PHASE_STABILIZATION_REFERENCE, ISMRMRD_ACQ_IS_PHASE_STABILIZATION},
             [&](auto flag) { return acquisition.isFlagSet(flag); });
}

RawData read_raw_data(const std::filesystem::path& path) {
  const MatioScope scope;
  ReadOnlyDataset dataset(path);
  RawData raw{dataset.header(), {}, {}};
  if (raw.header.encoding.empty()) throw UsageError("its header has no encoding");
  ISMRMRD::Encoding& encoding = raw.header.encoding.front();
  if (encoding.trajectory != TrajectoryType::CARTESIAN)
    throw UsageError("its samples lie on a trajectory, and ndcl reads only Cartesian data so far");

  // A separate calibration scan has a contrast of its own, and would spoil the image.
  auto& parallel = encoding.parallelImaging;
  const std::string mode = parallel && parallel->calibrationMode ? *parallel->calibrationMode : "";
  const bool is_separate = mode == "separate" || mode == "external";
  for_each_acquisition(dataset.file(), [&](Acquisition& acquisition) {
    if (acquisition.isFlagSet(ISMRMRD_ACQ_IS_NOISE_MEASUREMENT)) {
      raw.noise.push_back(acquisition);
    } else if (is_for_imaging(acquisition) &&
               !(is_separate && acquisition.isFlagSet(ISMRMRD_ACQ_IS_PARALLEL_CALIBRATION))) {
      raw.imaging.push_back(acquisition);
    }
  });
  if (raw.imaging.empty()) throw UsageError("it holds no acquisition for imaging");
  return raw;
}

/// Where the readouts lie in an array of x, y, z, coil, time, slice and echo.
class Placer {
 public:
  explicit Placer(RawData& raw) : encoding_(raw.header.encoding.front()) {
    std::size_t repetitions = 1;
    std::size_t slices = 1;
    std::size_t sets = 1;
    for (Acquisition& acquisition : raw.imaging) {
      const ISMRMRD_EncodingCounters& counters = acquisition.idx();
      const auto widen = [](std::size_t& length, std::size_t index) {
        length = std::max(length, index + 1);
      };
      widen(phases_, counters.phase);
      widen(repetitions, counters.repetition);
      widen(slices, counters.slice);
      widen(contrasts_, counters.contrast);
      widen(sets, counters.set);
    }
    const MatrixSize& size = encoding_.encodedSpace.matrixSize;
    shape_ = {size.x,
              size.y,
              std::max<std::size_t>(size.z, 1),
              raw.imaging.front().active_channels(),
              phases_ * repetitions,
              slices,
              contrasts_ * sets};
    if (shape_.count() == 0 ||
        shape_.count() / max_acceleration >
            raw.imaging.size() * raw.imaging.front().getNumberOfDataElements())
      throw UsageError(fmt::format(
          "its header and counters describe {}, which its data do not fill", to_string(shape_)));
  }

  [[nodiscard]] const Shape& shape() const { return shape_; }

  /// The readout's length without its oversampling.
  [[nodiscard]] std::size_t width() const {
    const float wanted =
        encoding_.reconSpace.fieldOfView_mm.x / encoding_.encodedSpace.fieldOfView_mm.x;
    return wanted > 0 && wanted < 1
               ? std::max<std::size_t>(1, std::lround(wanted * static_cast<float>(shape_[0])))
               : shape_[0];
  }

  Readout place(Acquisition& acquisition) {
    const ISMRMRD_EncodingCounters& counters = acquisition.idx();
    const auto centred = [&](std::size_t axis, std::size_t index, Optional<Limit>& limit) {
      return limit && shape_[axis] > 1 ? index + shape_[axis] / 2 - limit->center : index;
    };
    const std::size_t samples = acquisition.number_of_samples();
    const std::size_t dropped = acquisition.discard_pre() + acquisition.discard_post();
    const std::size_t count = samples - std::min(samples, dropped);
    const Position position{
        count == shape_[0]
            ? 0
            : shape_[0] / 2 + acquisition.discard_pre() - acquisition.center_sample(),
        centred(1, counters.kspace_encode_step_1, encoding_.encodingLimits.kspace_encoding_step_1),
        centred(2, counters.kspace_encode_step_2, encoding_.encodingLimits.kspace_encoding_step_2),
        0,
        counters.phase + phases_ * counters.repetition,
        counters.slice,
        counters.contrast + contrasts_ * counters.set};
    if (acquisition.isFlagSet(ISMRMRD_ACQ_IS_REVERSE))
      throw UsageError("it has reversed readouts, which need a phase correction that ndcl lacks");
    if (acquisition.active_channels() != shape_[3])
      throw UsageError("its acquisitions differ in their coils");
    if (count == 0 || count > shape_[0] || position[0] > shape_[0] - count ||
        position[1] >= shape_[1] || position[2] >= shape_[2])
      // A copy, since the header is packed and a reference into it would be misaligned.
      throw UsageError(fmt::format("its scan {} lies outside the encoded matrix",
                                   std::uint32_t{acquisition.getHead().scan_counter}));
    return {acquisition.getDataPtr() + acquisition.discard_pre(), count, samples, position};
  }

 private:
  ISMRMRD::Encoding& encoding_;
  std::size_t phases_ = 1;
  std::size_t contrasts_ = 1;
  Shape shape_;
};

}  // namespace

StoredArray open_ismrmrd(const std::filesystem::path& path) {
  const auto raw = std::make_shared<RawData>(read_raw_data(path));
  Placer placer(*raw);
  Readouts readouts{.encoded = placer.shape(), .width = placer.width()};
  for (Acquisition& acquisition : raw->imaging)
    readouts.imaging.push_back(placer.place(acquisition));
  for (Acquisition& scan : raw->noise) {
    if (scan.active_channels() != placer.shape()[3])
      throw UsageError("its noise scans have other coils than its data");
    readouts.noise.push_back(
        {scan.getDataPtr(), scan.number_of_samples(), scan.number_of_samples(), {}});
  }

  const Shape whole = placer.shape().with(0, readouts.width);
  const Shape shape(std::span(whole.begin(), std::max<std::size_t>(4, whole.significant_rank())));
  std::vector axes{Axis::x, Axis::y, Axis::z, Axis::coil, Axis::time, Axis::slice, Axis::echo};
  axes.resize(shape.rank());
  return {"ISMRMRD",
          {shape, DType::complex64},
          {.axes = axes},
          [raw, readouts](std::span<std::byte> bytes) {
            assemble(readouts, reinterpret_cast<std::complex<float>*>(bytes.data()));
          }};
}

}  // namespace ndcl
