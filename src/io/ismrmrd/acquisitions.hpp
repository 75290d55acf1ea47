#pragma once

#include <hdf5.h>

#include <array>
#include <complex>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace ndcl {

/// By the format's numbers, which count bits from 1.
enum class ReadoutFlag {
  noise = 19,
  calibration = 20,
  calibration_and_imaging = 21,
  reversed = 22,
  navigator = 23,
  phase_correction = 24,
  feedback = 26,
  dummy = 27,
  real_time_feedback = 28,
  coil_correction = 29,
  stabilisation_reference = 30,
  stabilisation = 31
};

/// One readout as it is stored, with the fields of its header that ndcl uses.
struct RawReadout {
  [[nodiscard]] bool has(ReadoutFlag flag) const {
    return (head.flags >> (static_cast<int>(flag) - 1) & 1) != 0;
  }

  struct Counters {
    std::uint16_t kspace_encode_step_1, kspace_encode_step_2;
    std::uint16_t average, slice, contrast, phase, repetition, set;
    std::array<std::uint16_t, 8> user;
  };
  struct Head {
    std::uint64_t flags;
    std::uint32_t scan_counter;
    std::uint16_t number_of_samples, active_channels, discard_pre, discard_post, center_sample;
    std::uint16_t encoding_space_ref, trajectory_dimensions;
    std::array<float, 3> position, read_dir, phase_dir, slice_dir;
    Counters idx;
  };

  Head head;
  /// Coil after coil.
  std::vector<std::complex<float>> samples;
  /// The coordinates of each sample in turn.
  std::vector<float> trajectory;
};

/// Reads those of a group of an ISMRMRD file in turn. Throws UsageError if they are damaged. Hold a
/// Hdf5Scope.
void for_each_readout(hid_t file, const std::string& group,
                      const std::function<void(RawReadout)>& take);

}  // namespace ndcl
