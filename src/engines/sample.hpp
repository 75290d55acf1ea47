#pragma once

#include <array>
#include <optional>

#include "ndcl/engines/interpolation.hpp"
#include "ndcl/engines/window.hpp"
#include "ndcl/process/plan_builder.hpp"

// The sample engine, which finds values between the elements.

namespace ndcl::detail {

/// How many elements along an axis make up a value.
std::size_t taps_of(Interpolation method);

DType interpolated_type(Interpolation method, DType dtype);

/// Gives an axis of a floating array another length over the same field of view. If the method
/// `widens`, it measures distances in new elements.
void add_axis_resampling(PlanBuilder& builder, std::size_t axis, std::size_t length,
                         Interpolation method, bool widens);

/// The host's side of `frame_t` in kernels/engines/sample.cl.
using FrameLengths = std::array<cl_int, 3>;
FrameLengths lengths_of(const Shape& shape, std::size_t rank);

/// For kernels/engines/sample.cl.
Defines sampling_defines(const CLapp& app, std::size_t rank, Interpolation method, DType value,
                         DType real);

struct SamplingWork {
  /// A frame is this many of the first axes.
  std::size_t rank;
  Shape result;
  Interpolation method;
  Border border;
  double cval = 0;
  /// The value of each point beyond the outermost elements.
  std::optional<double> fill{};
  bool has_field = false;
};

/// Resamples each frame of an array.
class Sampler {
 public:
  /// Adds the passes that make the array ready for `run`.
  Sampler(PlanBuilder& builder, const SamplingWork& work);

  /// The type of the matrices and fields.
  [[nodiscard]] DType real() const { return real_; }

  /// `motion` is laid out as the step `warp` takes it. Each of its matrices or fields holds for an
  /// equal run of the frames.
  void run(const Stream& stream, const NDArray& ready, const NDArray& motion, NDArray& result);

 private:
  struct Layout {
    FrameLengths from, to;
    cl_int margin, border, has_fill, sharing_frames;
    cl_long rows;
  };

  SamplingWork work_;
  DType real_;
  Layout layout_;
  NDArray constants_;
  std::size_t sharers_;
  Kernel kernel_;
};

}  // namespace ndcl::detail
