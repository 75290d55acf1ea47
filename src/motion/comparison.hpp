#pragma once

#include "engines/sample.hpp"
#include "motion/frame_ranges.hpp"
#include "motion/grids.hpp"

namespace ndcl::detail {

/// A frame on its way to the reference.
struct Trial {
  std::size_t frame;
  ValueRange range;
  /// From the reference's indices to the frame's.
  Affine matrix;
  /// What turns the reference's values into the frame's, once both run from 0 to 1.
  double scale = 1;
  double offset = 0;
};

/// The kernels of kernels/motion/compare.cl, on float32 frames. Each function waits for the device.
class Comparison {
 public:
  /// See `sum_forces` there.
  using Sums = Eigen::Matrix<double, 16, 1>;
  static constexpr int columns = 14;
  static constexpr int square_sum = 14;
  static constexpr int weight_sum = 15;

  /// Allocates for references up to that size.
  Comparison(const CLapp& app, std::size_t rank, const Shape& reference);

  [[nodiscard]] std::size_t scratch_bytes() const { return described_.bytes() + weights_.bytes(); }

  /// Of the frames where the trials have moved them, which must have the reference's shape.
  void average(const Stream& stream, const NDArray& frames, const std::vector<Trial>& trials,
               NDArray& mean);

  /// `into_mask` takes its indices to those of the mask, which may be null. Gives the sums for each
  /// column as the force.
  std::vector<Sums> set_reference(const Stream& stream, const NDArray& reference, ValueRange range,
                                  const NDArray* mask, const Affine& into_mask);

  /// With the residual as the force.
  [[nodiscard]] std::vector<Sums> residual_sums(const Stream& stream, const NDArray& frames,
                                                const std::vector<Trial>& trials);

 private:
  enum class Force { residual, column };
  struct Layout {
    FrameLengths from, to;
    cl_int parts;
  };

  Comparison(const CLapp& app, std::size_t rank, const Shape& reference, const Program& program);

  [[nodiscard]] Layout layout_for(const NDArray& frames, std::size_t count) const;
  [[nodiscard]] NDArray on_device(const std::vector<Trial>& trials) const;
  std::vector<Sums> sums(const Stream& stream, const NDArray& frames, const NDArray& trials,
                         std::size_t count, Force force);

  CLapp app_;
  std::size_t rank_;
  Shape reference_;
  Kernel average_;
  Kernel describe_;
  Kernel sum_forces_;
  NDArray described_;
  NDArray weights_;
};

}  // namespace ndcl::detail
