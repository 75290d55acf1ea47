#pragma once

#include <array>

#include "ndcl/engines/sample.hpp"
#include "ndcl/engines/separable.hpp"

// The sample engine, which finds values between the elements.

namespace ndcl::detail {

/// How many elements along an axis make up a value.
std::size_t taps_of(Interpolation method);

DType interpolated_type(Interpolation method, DType dtype);

/// The host's side of `frame_t` in kernels/engines/sample.cl.
using FrameLengths = std::array<cl_int, 3>;
FrameLengths lengths_of(const Shape& shape, std::size_t rank);

/// For kernels/engines/sample.cl.
Defines sampling_defines(const CLapp& app, std::size_t rank, Interpolation method, DType value,
                         DType real);

/// Beyond it, an element's share in a spline's coefficient is lost in rounding.
std::size_t spline_reach(DType dtype);

/// Turns values into the coefficients of the spline through them, along the axes before `end_axis`.
Separable spline_filter(DType dtype, std::size_t first_axis, std::size_t end_axis, Border border,
                        double cval = 0);

/// The type in which points are found, for frames of a type.
DType coordinate_type(const CLapp& app, Interpolation method, DType dtype);

/// What kernels/engines/sample_frames.cl is built and launched with.
struct FrameSampling {
  struct Layout {
    FrameLengths from, to;
    cl_int margin, border, sharing_frames, band;
    cl_long rows;
  };

  /// Adds the passes that make the array ready. Points have the type `real`, and the matrices or
  /// fields `place`, which may differ only for a fill without a margin.
  FrameSampling(PlanBuilder& builder, const Sampling& sampling, DType real, DType place);

  [[nodiscard]] Grid grid(std::size_t max_group) const;
  /// For a motion of that many numbers.
  [[nodiscard]] Layout layout_for(std::size_t numbers) const;

  Sampling work;
  Layout layout{};
  Defines defines;
  std::shared_ptr<const NDArray> constants;
  std::size_t sharers, elements;
};

/// Resamples each frame of an array, within a pass that finds the motion.
class Sampler {
 public:
  /// Adds the passes that make the array ready for `run`, whose matrices or fields have the type
  /// `real`.
  Sampler(PlanBuilder& builder, const Sampling& work, DType real);

  void run(const Stream& stream, const NDArray& ready, const NDArray& motion, NDArray& result);

 private:
  FrameSampling sampling_;
  Kernel kernel_;
};

}  // namespace ndcl::detail
