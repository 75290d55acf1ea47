#pragma once

#include <optional>
#include <string>

#include "ndcl/engines/interpolation.hpp"
#include "ndcl/engines/window.hpp"
#include "ndcl/process/operand.hpp"
#include "ndcl/process/plan_builder.hpp"

#pragma GCC visibility push(default)
namespace ndcl {

/// How each frame of an array is resampled.
struct Sampling {
  /// A frame is this many of the first axes, from 1 to 3.
  std::size_t rank;
  /// It has as many frames as the array.
  Shape result;
  Interpolation method = Interpolation::linear;
  Border border = Border::constant;
  double cval = 0;
  /// The value of each point beyond the outermost elements.
  std::optional<double> fill{};
  /// Whether the motion is a field, and not matrices.
  bool has_field = false;
  /// How far beyond the outermost elements `fill` begins.
  double fill_margin = 0;
};

/// Adds the passes that find values between the elements. `motion` is laid out as `Warp` takes it,
/// and each of its matrices or fields holds for an equal run of the frames. Throws UsageError if
/// the shapes do not fit.
void add_sampling(PlanBuilder& builder, const std::string& description, const Sampling& work,
                  const Operand& motion);

}  // namespace ndcl
#pragma GCC visibility pop
