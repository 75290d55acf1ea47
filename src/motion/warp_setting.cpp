#include "motion/warp_setting.hpp"

#include <fmt/format.h>

#include <cmath>

#include "data/host_cast.hpp"
#include "motion/grids.hpp"
#include "ndcl/core/error.hpp"
#include "process/conversion.hpp"

namespace ndcl::detail {
namespace {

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
    const bool is_alike = with_frame(Shape(), field, rank) == with_frame(Shape(), input, rank);
    if (field[rank] == rank && (found == 0 || is_alike || field.significant_rank() == rank + 1))
      found = rank;
  }
  if (found > 0) return found;
  throw UsageError(fmt::format(
      "warp: the field is {}; after a frame's D axes, it needs one of length D", to_string(field)));
}

}  // namespace

WarpSetting::WarpSetting(const WarpOptions& options, const Shape& input) {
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
      throw UsageError(
          fmt::format("warp: the transforms are {}; give 3x3 or 4x4 matrices, with the frames last",
                      to_string(own)));
    rank = own[0] - 1;
    motions = own.count() / own.stride(2);
  } else {
    rank = spatial_rank(frame, options.like.geometry());
  }
  if (!options.shape.empty() && options.shape.size() != rank)
    throw UsageError(fmt::format("warp: these transforms need a shape of {} lengths", rank));
  for (std::size_t axis = 0; axis < options.shape.size(); ++axis)
    frame = frame.with(axis, options.shape[axis]);
  result = with_frame(input, frame, rank);
  if (like && result != with_frame(input, like->shape(), rank))
    throw UsageError(
        fmt::format("warp: the field is {}, and the image like which it should be is {}",
                    to_string(frame), to_string(like->shape())));

  std::size_t frames = 1;
  for (std::size_t axis = input.rank(); frames < motions && axis-- > rank;) frames *= input[axis];
  if (frames != motions || (input.count() == 0 && result.count() > 0)) {
    throw UsageError(
        fmt::format("warp: the array ({}) does not end in {} frames of {} axes, as the {} has them",
                    to_string(input), motions, rank, field ? "field" : "matrix"));
  }
}

Sampling WarpSetting::sampling(const WarpOptions& options) const {
  Sampling work{rank,
                result,
                options.method,
                options.border,
                options.cval,
                options.fill,
                options.field.array() != nullptr};
  // Another grid sees all of the field of view, which ends half an element beyond the outermost.
  if (options.like.array() && work.border == Border::constant && !work.fill) {
    work.border = Border::nearest;
    work.fill = work.cval;
    work.fill_margin = 0.5;
  }
  return work;
}

Operand WarpSetting::motion(const WarpOptions& options, const ArrayInfo& input) const {
  if (options.field.array()) return options.field;
  if (options.transforms.is_given_at_run()) return options.transforms;
  if (transforms) {
    check_last_rows(*transforms);
    return transforms->clone();
  }
  const FrameGrid to(result, options.like.geometry(), rank);
  const FrameGrid from(input.spec.shape, input.geometry, rank);
  if ((!to.has_spacing() || !from.has_spacing()) && to.shape != from.shape) {
    throw UsageError(fmt::format(
        "warp like=: the spacing of the {} is not known; give the array's spacing, or use resize",
        from.has_spacing() ? "image that it should be like" : "array"));
  }
  return as_transforms({to.to_index_in(from)}, rank, DType::float64);
}

}  // namespace ndcl::detail
