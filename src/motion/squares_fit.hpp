#pragma once

#include "motion/comparison.hpp"
#include "motion/movements.hpp"
#include "motion/pyramid.hpp"

namespace ndcl::detail {

/// Fits a matrix for each frame by squared differences, from coarse to fine, by the inverse
/// compositional method (Baker and Matthews, 2004). The device sums over the elements, and the host
/// solves for the few unknowns.
class SquaresFit {
 public:
  struct Result {
    FrameMotion motion;
    /// The variance that the reference explains over that which it leaves: on the finest level, and
    /// on the level where that is most.
    double finest_likeness = 0;
    double best_likeness = 0;
  };

  SquaresFit(const CLapp& app, MotionModel model, const Shape& frames, const FrameGrid& frame,
             const FrameGrid& reference, std::optional<FrameGrid> mask);

  [[nodiscard]] std::size_t scratch_bytes() const;

  /// All arrays are float32, and the mask may be null. Throws SolverError if that leaves nothing.
  std::vector<Result> run(const Stream& stream, const NDArray& frames,
                          const std::vector<ValueRange>& ranges, const NDArray& reference,
                          ValueRange reference_range, const NDArray* mask, const Affine& start);

  /// See `Comparison`.
  void average(const Stream& stream, const NDArray& frames, const std::vector<Trial>& trials,
               NDArray& mean) {
    comparison_.average(stream, frames, trials, mean);
  }

 private:
  struct Course;
  class Level;

  void converge(const Stream& stream, std::size_t level, const Level& steps,
                std::vector<Course>& courses, std::vector<Result>& results);

  MotionModel model_;
  Pyramid frames_;
  Pyramid reference_;
  std::optional<FrameGrid> mask_;
  Affine to_frame_;
  Comparison comparison_;
};

}  // namespace ndcl::detail
