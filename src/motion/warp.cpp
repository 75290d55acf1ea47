#include "ndcl/motion/warp.hpp"

#include <fmt/format.h>

#include <cmath>

#include "data/host_cast.hpp"
#include "engines/sample.hpp"
#include "motion/grids.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/ops/pointwise/cast.hpp"
#include "ndcl/process/names.hpp"
#include "ndcl/process/pipeline.hpp"
#include "process/builtin.hpp"
#include "process/conversion.hpp"

namespace ndcl {
namespace {

const Builtin<Warp> warp_step(Subject::motion);

/// Numbers are a matrix row by row, as it is written.
NDArray matrix_of(const std::vector<double>& numbers) {
  const auto side = static_cast<std::size_t>(std::sqrt(numbers.size()));
  if (side * side != numbers.size())
    throw UsageError("warp: as numbers, transforms are the 9 or 16 of one matrix, row by row");
  NDArray matrix({side, side}, DType::float64);
  for (std::size_t i = 0; i < numbers.size(); ++i)
    matrix.update<double>()(i / side, i % side) = numbers[i];
  return matrix;
}

void check_last_rows(const NDArray& transforms) {
  const std::size_t side = transforms.shape()[0];
  const auto values = cast_on_host(transforms, DType::float64).read<double>();
  for (std::size_t column = 0; column < values.size() / side; ++column) {
    if (std::abs(values[column * side + side - 1] - (column % side == side - 1 ? 1 : 0)) > 1e-5) {
      throw UsageError(fmt::format(
          "warp: the last row of matrix {} is not zeros and then 1; it may be transposed",
          column / side));
    }
  }
}

/// The axis that holds the displacements. If several may, the frames are as the input's.
std::size_t rank_of_field(const Shape& field, const Shape& input) {
  std::size_t found = 0;
  for (std::size_t rank = 1; rank <= 3; ++rank) {
    const bool is_alike =
        detail::with_frame(Shape(), field, rank) == detail::with_frame(Shape(), input, rank);
    if (field[rank] == rank && (found == 0 || is_alike || field.significant_rank() == rank + 1))
      found = rank;
  }
  if (found > 0) return found;
  throw UsageError(fmt::format(
      "warp: the field is {}; after a frame's D axes, it needs one of length D", to_string(field)));
}

/// What the options come to for an array.
struct WarpSetting {
  WarpSetting(const WarpOptions& options, const Shape& input) {
    const auto& field = options.field.array();
    const auto& like = options.like.array();
    transforms = options.transforms.numbers().empty()
                     ? options.transforms.array()
                     : std::make_shared<NDArray>(matrix_of(options.transforms.numbers()));
    if (field ? transforms || !options.shape.empty()
              : (!transforms && !like) || (like && !options.shape.empty()))
      throw UsageError("warp takes a field, or transforms and perhaps a shape, or like=ARRAY");

    Shape frame = like ? like->shape() : input;
    if (field) {
      require_real("warp: the field", field->dtype());
      rank = rank_of_field(frame = field->shape(), input);
      motions = frame.count() / std::max<std::size_t>(1, frame.stride(rank + 1));
    } else if (transforms) {
      require_real("warp: a matrix", transforms->dtype());
      const Shape& own = transforms->shape();
      if (own[0] != own[1] || own[0] < 2 || own[0] > 4)
        throw UsageError(fmt::format(
            "warp: the transforms are {}; give 3x3 or 4x4 matrices, with the frames last",
            to_string(own)));
      rank = own[0] - 1;
      motions = own.count() / own.stride(2);
    } else {
      rank = detail::spatial_rank(frame, options.like.geometry());
    }
    if (!options.shape.empty() && options.shape.size() != rank)
      throw UsageError(fmt::format("warp: these transforms need a shape of {} lengths", rank));
    for (std::size_t axis = 0; axis < options.shape.size(); ++axis)
      frame = frame.with(axis, options.shape[axis]);
    result = detail::with_frame(input, frame, rank);
    if (like && result != detail::with_frame(input, like->shape(), rank))
      throw UsageError(
          fmt::format("warp: the field is {}, and the image like which it should be is {}",
                      to_string(frame), to_string(like->shape())));

    std::size_t frames = 1;
    for (std::size_t axis = input.rank(); frames < motions && axis-- > rank;) frames *= input[axis];
    if (frames != motions || (input.count() == 0 && result.count() > 0)) {
      throw UsageError(fmt::format(
          "warp: the array ({}) does not end in {} frames of {} axes, as the {} has them",
          to_string(input), motions, rank, field ? "field" : "matrix"));
    }
  }

  std::shared_ptr<const NDArray> transforms;
  std::size_t rank = 0;
  /// The number of matrices or fields.
  std::size_t motions = 1;
  Shape result;
};

}  // namespace

void WarpOptions::declare(Parameters& parameters) {
  parameters.add("transforms", transforms,
                 "Matrices from the result's indices to the frame's; as numbers, row by row.");
  parameters.add("field", field, "Or what to add to each index: a frame x its axes x frames.");
  parameters.add("like", like, "An image whose grid the result gets. Alone, it says all.");
  parameters.add("shape", shape, "Or the lengths of the result's frames.", {.min = 1});
  parameters.add("method", method, "How values between the elements are found.");
  parameters.add("border", border, "How a frame goes on beyond its ends; shrink is as nearest.");
  parameters.add("cval", cval, "The value there, with border=constant.");
  parameters.add("fill", fill, "If given, the value of each point beyond the outermost elements.");
}

ArraySpec Warp::output(const ArraySpec& input) const {
  return {WarpSetting(options(), input.shape).result,
          detail::interpolated_type(options().method, input.dtype)};
}

Reach Warp::reach(const ArraySpec& input, std::size_t axis) const {
  const WarpSetting setting(options(), input.shape);
  return {.whole = axis < setting.rank ||
                   input.shape.stride(axis + 1) * setting.motions > input.shape.count()};
}

Geometry Warp::geometry(const ArraySpec& input, Geometry geometry) const {
  return detail::with_frame(std::move(geometry), options().like.geometry(),
                            WarpSetting(options(), input.shape).rank);
}

void Warp::build(PlanBuilder& builder) const {
  const WarpOptions& own = options();
  const ArrayInfo input{builder.spec(), builder.geometry()};
  const WarpSetting setting(own, input.spec.shape);
  const bool has_field = own.field.array() != nullptr;
  detail::Sampler sampler(builder, {setting.rank, setting.result, own.method, own.border, own.cval,
                                    own.fill, has_field});

  Operand motion = has_field ? own.field : own.transforms;
  if (const auto& array = has_field ? own.field.array() : setting.transforms; !array) {
    const detail::FrameGrid to(setting.result, own.like.geometry(), setting.rank);
    motion =
        detail::as_transforms({to.to_index_in({input.spec.shape, input.geometry, setting.rank})},
                              setting.rank, sampler.real());
  } else if (!motion.is_given_at_run()) {
    if (!has_field) check_last_rows(*array);
    motion = cast_on_host(*array, sampler.real());
  }
  const auto ready = builder.branch(Use({motion}) | Cast({sampler.real()}));
  builder.add_pass(Options::step, output(input.spec),
                   [ready, sampler = std::move(sampler)](const Stream& stream, const NDArray& from,
                                                         NDArray& to) mutable {
                     sampler.run(stream, from, *ready, to);
                   });
}

}  // namespace ndcl
