#pragma once

#include <complex>
#include <cstddef>
#include <vector>

#include "ndcl/core/shape.hpp"

namespace ndcl {

/// One line of raw MRI data, from all coils.
struct Readout {
  const std::complex<float>* samples;
  std::size_t count;
  /// From one coil's samples to the next's.
  std::size_t coil_stride;
  /// Of its first sample, in the encoded array.
  Position position;
};

struct Readouts {
  /// x, y, z, coil, and any further axes.
  Shape encoded;
  /// The length of x without its oversampling.
  std::size_t width;
  std::vector<Readout> imaging{};
  std::vector<Readout> noise{};
};

/// Whitens the coils' noise while keeping its mean power, removes the oversampling, and averages
/// lines that repeat. What was not acquired is 0.
void assemble(const Readouts& readouts, std::complex<float>* kspace);

}  // namespace ndcl
