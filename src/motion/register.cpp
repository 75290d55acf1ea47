#include "ndcl/motion/register.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <Eigen/LU>
#include <cmath>
#include <numbers>

#include "core/promotion.hpp"
#include "data/axes.hpp"
#include "data/host_cast.hpp"
#include "motion/linear_fit.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/ops/layout/moves.hpp"
#include "ndcl/ops/measure/reduce.hpp"
#include "ndcl/ops/pointwise/cast.hpp"
#include "ndcl/ops/pointwise/elementary.hpp"
#include "ndcl/process/names.hpp"
#include "ndcl/process/pipeline.hpp"
#include "process/builtin.hpp"

namespace ndcl {
namespace {

using detail::Affine;
using detail::FrameGrid;
using detail::FrameMotion;

const Builtin<Register> register_step(Subject::motion);

/// The axes of a frame.
std::size_t rank_for(const RegisterOptions& options, const Shape& input, const Geometry& geometry) {
  const auto& image = options.reference.image.array();
  const std::size_t last =
      find_axis(geometry.axes, Axis::time).value_or(input.significant_rank() - 1);
  const std::size_t rank =
      image ? std::max(image->shape().significant_rank(), std::size_t{2}) : last;
  if (rank < 2 || rank > 3 || input.count() == 0 || (image && image->count() == 0)) {
    throw UsageError(
        fmt::format("register: {} has no frames of two or three axes{}",
                    image ? "the reference, " + to_string(image->shape()) + "," : to_string(input),
                    image ? "" : ", which lie along time or else along the last axis"));
  }
  for (std::size_t axis = 0; axis < input.rank(); ++axis) {
    const Axis name = name_at(geometry, axis);
    if (input[axis] == 1 || name == Axis::unknown || is_spatial(name) == (axis < rank)) continue;
    throw UsageError(fmt::format(
        "register: the first {} axes are a frame, and the array's axis {} is {}; {}", rank, axis,
        name_of(name), axis < rank ? "permute or crop it" : "give a reference with that axis"));
  }
  if (!image && input.significant_rank() > rank + 1)
    throw UsageError("register: the frames lie along several axes; give an image as the reference");
  return rank;
}

std::size_t frames_in(const Shape& input, std::size_t rank) {
  return input.count() / input.stride(rank);
}

/// The shape does not depend on the axes' names, which `Process::output` does not get.
Shape registered_shape(const RegisterOptions& options, const Shape& input) {
  const auto& image = options.reference.image.array();
  return image ? detail::with_frame(input, image->shape(), rank_for(options, input, {})) : input;
}

/// The fit takes single precision, and the magnitude of complex values.
Pipeline as_fitted(Pipeline steps, DType dtype) {
  if (is_complex(dtype)) steps.append(Abs());
  return steps.append(Cast({DType::float32}));
}

std::shared_ptr<const NDArray> fitted_operand(PlanBuilder& builder, const Operand& operand) {
  const NDArray& array = *operand.array();
  // It may have more precision than the device.
  const Operand narrow =
      operand.is_given_at_run()
          ? operand
          : cast_on_host(array, is_complex(array.dtype()) ? DType::complex64 : DType::float32);
  return builder.branch(as_fitted(Pipeline().append(Use({narrow})), array.dtype()));
}

std::shared_ptr<const NDArray> reference_for(PlanBuilder& builder, const RegistrationTarget& target,
                                             std::size_t rank) {
  if (target.image.array()) return fitted_operand(builder, target.image);
  const auto& [shape, dtype] = builder.spec();
  const Axes last{static_cast<int>(rank)};
  if (target.is_mean) return builder.branch(as_fitted({}, dtype) | Reduce({Reduction::mean, last}));
  const std::vector<double>& numbers = target.image.numbers();
  if (numbers.size() != 1 || numbers[0] != std::floor(numbers[0]) || numbers[0] < 0 ||
      numbers[0] >= static_cast<double>(shape[rank])) {
    throw UsageError(
        fmt::format("register: the reference must be a frame's number from 0 up to {}, mean, or an "
                    "array",
                    shape[rank] - 1));
  }
  Pipeline steps;
  if (shape[rank] > 1) steps.append(Crop({static_cast<std::int64_t>(numbers[0]), 1, last}));
  return builder.branch(as_fitted(steps, dtype));
}

void check_failures(const std::vector<FrameMotion>& motions) {
  constexpr std::size_t most_listed = 20;
  std::vector<std::string> lines;
  std::size_t count = 0;
  for (std::size_t frame = 0; frame < motions.size(); ++frame) {
    if (!motions[frame].failure.empty() && ++count <= most_listed)
      lines.push_back(fmt::format("frame {} {}", frame, motions[frame].failure));
  }
  if (count == 0) return;
  throw SolverError(fmt::format(
      "register: {}{}; add failed=nan to go on without {}", fmt::join(lines, ", "),
      count > lines.size() ? fmt::format(", and {} more fail", count - lines.size()) : "",
      count > 1 ? "them" : "it"));
}

/// The rotation is that about x, then y, and then z. Of an affine map, it is the nearest one.
std::vector<double> row_of_motion(const Affine& movement, std::size_t rank) {
  Eigen::Matrix3d turn = movement.topLeftCorner<3, 3>();
  for (int round = 0; round < 12; ++round) turn = (turn + turn.inverse().transpose().eval()) / 2;
  constexpr double degrees = 180 / std::numbers::pi;
  const double about_z = degrees * std::atan2(turn(1, 0), turn(0, 0));
  if (rank == 2) return {movement(0, 3), movement(1, 3), about_z};
  return {movement(0, 3),
          movement(1, 3),
          movement(2, 3),
          degrees * std::atan2(turn(2, 1), turn(2, 2)),
          degrees * std::atan2(0 - turn(2, 0), std::hypot(turn(0, 0), turn(1, 0))),
          about_z};
}

NDArray table_of(const std::vector<FrameMotion>& motions, std::size_t rank, const ArraySpec& spec) {
  NDArray table(spec.shape, DType::float64);
  for (std::size_t frame = 0; frame < motions.size(); ++frame) {
    const auto values = table.update<double>();
    for (std::size_t column = 0; const double value : row_of_motion(motions[frame].movement, rank))
      values(frame, column++) = value;
  }
  return cast_on_host(table, spec.dtype);
}

/// What a run has found, for the passes after the fit.
struct Findings {
  std::vector<FrameMotion> motions;
  std::vector<Affine> transforms;
};

}  // namespace

std::span<const std::string_view> names_of(MotionModel /*unused*/) {
  static constexpr std::array<std::string_view, 3> names{"translation", "rigid", "affine"};
  return names;
}

std::span<const std::string_view> names_of(Metric /*unused*/) {
  static constexpr std::array<std::string_view, 2> names{"squares", "mutual_information"};
  return names;
}

std::span<const std::string_view> names_of(FailurePolicy /*unused*/) {
  static constexpr std::array<std::string_view, 2> names{"error", "nan"};
  return names;
}

using TargetType = ParameterType<RegistrationTarget>;

RegistrationTarget TargetType::parse(std::string_view text, Limits limits) {
  if (text == "mean") return {.is_mean = true};
  return {ParameterType<Operand>::parse(text, limits)};
}

std::string TargetType::format(const RegistrationTarget& target) {
  return target.is_mean ? "mean" : ParameterType<Operand>::format(target.image);
}

RegistrationTarget TargetType::from_value(const ParameterValue& value, Limits limits) {
  return {ParameterType<Operand>::from_value(value, limits)};
}

ParameterValue TargetType::to_value(const RegistrationTarget& target) {
  return target.is_mean ? "mean" : ParameterType<Operand>::to_value(target.image);
}

bool TargetType::resolve(RegistrationTarget& target, detail::Resolver& resolver) {
  return ParameterType<Operand>::resolve(target.image, resolver);
}

void RegisterOptions::declare(Parameters& parameters) {
  parameters.add("model", model, "How a frame may have moved.");
  parameters.add("reference", reference, "A frame's number from 0, their mean, or an image.");
  parameters.add("metric", metric, "How they are compared; the second is for other contrasts.");
  parameters.add("mask", mask, "Where the reference counts; by default everywhere.");
  parameters.add("method", method, "How the frames are resampled at the end.");
  parameters.add("border", border, "How a frame goes on beyond its ends then.");
  parameters.add("cval", cval, "The value there, with border=constant.");
  parameters.add("failed", failed, "Whether a frame that fails ends the run, or becomes NaN.");
}

ArraySpec Register::output(const ArraySpec& input) const {
  return {registered_shape(options(), input.shape),
          detail::interpolated_type(options().method, input.dtype)};
}

Geometry Register::geometry(const ArraySpec& input, Geometry geometry) const {
  const std::size_t rank = rank_for(options(), input.shape, geometry);
  return detail::with_frame(std::move(geometry), options().reference.image.geometry(), rank);
}

std::map<std::string, ArrayInfo> Register::further_results(const ArrayInfo& input) const {
  const std::size_t rank = rank_for(options(), input.spec.shape, input.geometry);
  const std::size_t frames = frames_in(input.spec.shape, rank);
  const DType real = real_of(averaging_type(input.spec.dtype));
  Geometry table;
  table.columns = rank == 2 ? std::vector<std::string>{"trans_x", "trans_y", "rot_z"}
                            : std::vector<std::string>{"trans_x", "trans_y", "trans_z",
                                                       "rot_x",   "rot_y",   "rot_z"};
  return {{"transforms", {{{rank + 1, rank + 1, frames}, real}}},
          {"motion", {{{frames, table.columns.size()}, real}, table}}};
}

void Register::build(PlanBuilder& builder) const {
  const RegisterOptions& own = options();
  const ArrayInfo input{builder.spec(), builder.geometry()};
  const ArraySpec result = output(input.spec);
  const std::size_t rank = rank_for(own, input.spec.shape, input.geometry);
  const Geometry target = geometry(input.spec, input.geometry);
  const FrameGrid grid(result.shape, target, rank);
  std::optional<FrameGrid> mask_grid;
  if (const auto& mask = own.mask.array(); mask || !own.mask.numbers().empty()) {
    const bool is_placed = own.mask.geometry().orientation && target.orientation;
    if (!mask ||
        (is_placed ? mask->shape().significant_rank() > rank : mask->shape() != grid.shape))
      throw UsageError("register: the mask must be a " + to_string(grid.shape) + " array");
    mask_grid.emplace(mask->shape(), is_placed ? own.mask.geometry() : target, rank);
  }

  const auto frames = builder.branch(as_fitted({}, input.spec.dtype));
  const auto reference = reference_for(builder, own.reference, rank);
  const auto mask = mask_grid ? fitted_operand(builder, own.mask) : nullptr;
  detail::LinearFit fit(
      builder.app(), own.model, own.metric, input.spec.shape,
      {input.spec.shape, input.geometry.spacing.empty() ? target : input.geometry, rank}, grid,
      mask_grid);
  detail::Sampler sampler(builder, {rank, result.shape, own.method, own.border, own.cval});
  const auto found = std::make_shared<Findings>();
  const std::size_t bytes = fit.scratch_bytes();
  builder.add_pass(
      Options::step, result,
      [=, fit = std::move(fit), sampler = std::move(sampler), failed = own.failed](
          const Stream& stream, const NDArray& from, NDArray& to) mutable {
        *found = {fit.run(stream, *frames, *reference, mask.get()), {}};
        if (failed == FailurePolicy::error) check_failures(found->motions);
        for (FrameMotion& motion : found->motions) {
          if (!motion.failure.empty()) motion.movement.fill(std::nan(""));
          found->transforms.push_back(fit.transform_of(motion.movement));
        }
        sampler.run(stream, from, detail::as_transforms(found->transforms, rank, sampler.real()),
                    to);
      },
      bytes);
  builder.add_result("transforms", [=](const Stream&, const NDArray&, NDArray& matrices) {
    matrices.copy_from(detail::as_transforms(found->transforms, rank, matrices.dtype()));
  });
  builder.add_result("motion", [=](const Stream&, const NDArray&, NDArray& table) {
    table.copy_from(table_of(found->motions, rank, table.spec()));
  });
}

}  // namespace ndcl
