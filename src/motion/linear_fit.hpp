#pragma once

#include <optional>
#include <vector>

#include "motion/block_fit.hpp"
#include "motion/registration.hpp"
#include "motion/squares_fit.hpp"

namespace ndcl::detail {

/// Fits a matrix for each frame. Without a metric, squared differences are tried where the frames
/// have the reference's grid, since they are quickest and make most of noisy frames. A frame that
/// they do not explain is fitted in blocks.
class LinearFit {
 public:
  LinearFit(const CLapp& app, const Registration& work);

  [[nodiscard]] std::size_t scratch_bytes() const;

  /// All are float32. The mask and the start may be null, and without a reference the frames are a
  /// group, whose mean movement is none. Throws SolverError for a useless reference.
  std::vector<FrameMotion> run(const Stream& stream, const NDArray& frames,
                               const NDArray* reference, const NDArray* mask, const NDArray* start);

  /// From the reference's indices to those of a frame that has moved so.
  [[nodiscard]] Affine transform_of(const Affine& movement) const;

  /// Whether a frame of the last run held NaN or Inf.
  [[nodiscard]] bool has_met_gaps() const;

 private:
  [[nodiscard]] Affine first_movement(const NDArray* start) const;
  std::vector<FrameMotion> run_to(const Stream& stream, const NDArray& frames,
                                  const NDArray& reference, const NDArray* mask,
                                  const Affine& start);
  std::vector<FrameMotion> run_as_group(const Stream& stream, const NDArray& frames,
                                        const NDArray* mask);

  CLapp app_;
  MotionModel model_;
  std::optional<Metric> metric_;
  FrameGrid frame_;
  FrameGrid grid_;
  std::optional<FrameGrid> mask_;
  Affine to_frame_;
  FrameRanges ranges_;
  std::vector<ValueRange> frame_ranges_;
  std::optional<SquaresFit> squares_;
  /// Most series never need it, so it is made when one does.
  std::optional<BlockFit> blocks_;
};

}  // namespace ndcl::detail
