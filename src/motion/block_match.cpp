#include "motion/block_match.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <cmath>

#include "data/axes.hpp"
#include "engines/sample.hpp"

namespace ndcl::detail {
namespace {

/// Of the inner image. More on the finest level would add time and no accuracy.
constexpr std::size_t most_matched = std::size_t{1} << 20;
constexpr std::size_t roughly_matched = 20'000;
/// On the coarsest, for a volume and for a plane.
constexpr double searched_in_volume = 4000;
constexpr double searched_in_plane = 1000;
constexpr std::size_t most_picked = std::size_t{1} << 15;

bool is_volume(const Shape& shape) {
  return long_axes(shape).size() == 3;
}

/// An axis keeps a block's length if it has that.
Shape shape_with_spacing(const FrameGrid& grid, double spacing) {
  Shape shape = grid.shape;
  for (const std::size_t axis : long_axes(grid.shape)) {
    const auto wanted = static_cast<std::size_t>(
        std::lround(static_cast<double>(shape[axis]) * spacing_at(grid.geometry, axis) / spacing));
    shape = shape.with(axis, std::min(shape[axis], std::max<std::size_t>(wanted, 4)));
  }
  return shape;
}

/// From the finest that both images have to the coarsest, in equal ratios of about 2.
std::vector<double> level_spacings(const FrameGrid& inner, const FrameGrid& outer) {
  const auto coarsened = [&](double spacing, double elements) {
    while (static_cast<double>(shape_with_spacing(inner, spacing).count()) > elements)
      spacing *= 1.05;
    return spacing;
  };
  const double finest =
      coarsened(std::max(inner.finest_spacing(), outer.finest_spacing()), most_matched);
  const double ratio =
      coarsened(finest, is_volume(inner.shape) ? searched_in_volume : searched_in_plane) / finest;
  const double steps = std::ceil(std::log2(ratio) - 0.2);
  std::vector<double> spacings{finest};
  for (int step = 1; step <= steps; ++step)
    spacings.push_back(finest * std::pow(ratio, step / steps));
  return spacings;
}

KernelSet matching_kernels(const CLapp& app, std::size_t elements) {
  Defines defines = sampling_defines(app, 3, Interpolation::linear, DType::float32, DType::float32);
  defines["INDEX"] = index_type(app, 4 * elements);
  add_numbers(defines, {{"GROUP", reducing_group(app)}});
  return {app, "motion/blocks.cl", defines};
}

Agreement agreement_in(const double* sums) {
  return {sums[0], sums[1], sums[2]};
}

}  // namespace

BlockMatch::BlockMatch(const CLapp& app, const FrameGrid& inner, const FrameGrid& outer)
    : app_(app),
      kernels_(matching_kernels(app, std::max(inner.shape.count(), outer.shape.count()))),
      ranges_(app, inner.rank),
      inner_{inner},
      outer_{outer},
      spacings_(level_spacings(inner, outer)),
      reach_(inner.half_lengths().maxCoeff()),
      to_outer_(inner.to_index_in(outer) * to_place().inverse()) {
  for (const double spacing : spacings_) {
    for (Image* const image : {&inner_, &outer_})
      image->levels.emplace_back(shape_with_spacing(image->grid, spacing), DType::float32);
    described_.emplace_back(Shape{4, inner_.levels.back().count()}, DType::float32);
  }
}

std::size_t BlockMatch::scratch_bytes(const FrameGrid& inner, const FrameGrid& outer) {
  std::size_t count = 0;
  for (const double spacing : level_spacings(inner, outer))
    count +=
        5 * shape_with_spacing(inner, spacing).count() + shape_with_spacing(outer, spacing).count();
  return count * sizeof(float);
}

Affine BlockMatch::to_place() const {
  Affine matrix = inner_.grid.centred();
  matrix.topRows(inner_.grid.rank) /= reach_;
  return matrix;
}

BlockMatch::Values BlockMatch::usual_values(const Stream& stream, const NDArray& frames,
                                            std::size_t frame, std::size_t size) {
  NDArray picked({std::min(size, most_picked)}, DType::float32);
  kernels_.launch(stream, "pick_values", picked.count(), frames, frame * size, size,
                  overwrite(picked), picked.count());
  std::vector<float> values;
  std::ranges::copy_if(picked.read<float>(), std::back_inserter(values),
                       [](float value) { return std::isfinite(value); });
  const auto at_share = [&](double share) {
    const auto place = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
    std::ranges::nth_element(values, place);
    return *place;
  };
  if (!values.empty()) {
    // An empty background may be nearly all of an image.
    const float low = at_share(0.01);
    const std::size_t blank = std::erase_if(values, [low](float value) { return value <= low; });
    if (!values.empty()) {
      const float high = at_share(0.98);
      const bool is_blanked =
          4 * blank > values.size() && high - at_share(0.4) > 0.1 * (high - low);
      return {{low, high, true}, is_blanked ? low : NAN};
    }
  }
  ValueRange all = ranges_.of(stream, frames)[frame];
  all.is_finite = std::isfinite(all.high - all.low);
  return {all};
}

std::string_view BlockMatch::set(const Stream& stream, Side side, const NDArray& frames,
                                 std::size_t frame, bool skips_blank,
                                 const std::optional<Mask>& mask) {
  auto& [grid, levels] = side == Side::inner ? inner_ : outer_;
  const auto [range, blank] = usual_values(stream, frames, frame, grid.shape.count());
  if (!range.flaw().empty()) return range.flaw();
  const NDArray into_mask =
      as_transforms({mask ? (mask->into * grid.from_resized(levels[0].shape())).eval()
                          : Affine::Identity().eval()},
                    3, DType::float32);
  for (std::size_t level = 0; level < levels.size(); ++level) {
    const bool is_first = level == 0;
    const Shape& shape = levels[level].shape();
    struct {
      FrameLengths from, to, mask;
      std::array<float, 3> radius;
      float low, gain, blank;
    } layout{lengths_of(is_first ? grid.shape : levels[level - 1].shape(), 3),
             lengths_of(shape, 3),
             mask && is_first ? lengths_of(mask->values.shape(), 3) : FrameLengths{},
             {},
             static_cast<float>(is_first ? range.low : 0),
             static_cast<float>(is_first ? 1 / (range.high - range.low) : 1),
             is_first && skips_blank ? blank : NAN};
    cl_float4 spacing{};
    const Affine steps = to_place() * grid.from_resized(shape);
    for (int axis = 0; axis < 3; ++axis) {
      // A little smoothing keeps linear interpolation from favouring whole elements.
      const bool is_fine = is_first && spacing_at(grid.geometry, axis) < 1.5 * spacings_[0];
      layout.radius.at(axis) = std::max(
          static_cast<float>(layout.from.at(axis)) / static_cast<float>(layout.to.at(axis)),
          is_fine ? 1.5F : 1.0F);
      spacing.s[axis] = static_cast<float>(steps(axis, axis));
    }
    kernels_.launch(stream, "shrink_image", shape.count(), is_first ? frames : levels[level - 1],
                    is_first ? frame * grid.shape.count() : 0, mask ? mask->values : frames,
                    into_mask, overwrite(levels[level]), layout);
    if (side == Side::inner) {
      kernels_.launch(stream, "find_slopes", shape.count(), levels[level],
                      overwrite(described_[level]), layout.to, spacing);
    }
  }
  return {};
}

std::vector<double> BlockMatch::sums(const Stream& stream, const std::string& kernel,
                                     std::size_t width, std::size_t level,
                                     const std::vector<Affine>& movements, std::size_t stride) {
  const Shape& inner = inner_.levels[level].shape();
  const NDArray& outer = outer_.levels[level];
  struct {
    FrameLengths inner, outer, blocks;
    cl_int parts, stride;
    std::array<float, 3> spacing;
    std::array<float, 16> to_outer;
  } layout{lengths_of(inner, 3),
           lengths_of(outer.shape(), 3),
           {},
           as_int(parts_for(app_, movements.size(), inner.count() / stride)),
           as_int(stride),
           {},
           {}};
  const Affine steps = to_place() * inner_.grid.from_resized(inner);
  const int side = is_volume(inner) ? 4 : 6;
  for (int axis = 0; axis < 3; ++axis) {
    layout.blocks.at(axis) = std::max(1, (layout.inner.at(axis) + 1) / side);
    layout.spacing.at(axis) = static_cast<float>(steps(axis, axis));
  }
  const Affine to_outer = outer_.grid.from_resized(outer.shape()).inverse() * to_outer_;
  Eigen::Map<Eigen::Matrix4f>(layout.to_outer.data()) = to_outer.cast<float>();

  std::vector<float> entries;
  entries.reserve(16 * movements.size());
  for (const Affine& one : movements) entries.insert(entries.end(), one.data(), one.data() + 16);
  const NDArray listed(Shape{16, movements.size()}, std::move(entries));
  const std::size_t groups = movements.size() * layout.parts;
  NDArray parts({width, groups}, DType::float32);
  kernels_[kernel].launch(stream, in_whole_groups(app_, kernels_[kernel], groups),
                          described_[level], outer, listed, layout, overwrite(parts));
  std::vector<double> totals(width * movements.size());
  for (std::size_t i = 0; const float part : parts.read<float>()) {
    totals[i / width / layout.parts * width + i % width] += part;
    ++i;
  }
  return totals;
}

std::vector<Agreement> BlockMatch::agreements(const Stream& stream, std::size_t level,
                                              const std::vector<Affine>& movements, bool is_rough) {
  const std::size_t stride =
      is_rough ? divide_up(inner_.levels[level].count(), roughly_matched) : 1;
  const std::vector<double> totals = sums(stream, "tally_blocks", 4, level, movements, stride);
  std::vector<Agreement> all(movements.size());
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = agreement_in(&totals[4 * i]);
  return all;
}

std::vector<AgreementSlope> BlockMatch::slopes(const Stream& stream, std::size_t level,
                                               const std::vector<Affine>& movements) {
  constexpr std::size_t width = std::size_t{7} * 16;
  // Where the sums for a pair of rows lie, in sixteens.
  constexpr std::array<std::array<int, 3>, 3> pairs{{{1, 4, 6}, {4, 2, 5}, {6, 5, 3}}};
  const std::vector<double> totals = sums(stream, "sum_blocks", width, level, movements, 1);
  std::vector<AgreementSlope> all(movements.size());
  for (std::size_t i = 0; i < all.size(); ++i) {
    const double* const own = &totals[width * i];
    all[i] = {agreement_in(own), Eigen::Map<const Eigen::VectorXd>(own + 4, 12), {12, 12}};
    double* entry = all[i].curvature.data();
    for (int column = 0; column < 12; ++column) {
      for (const int pair : pairs.at(column / 4))
        entry = std::copy_n(own + 16 * pair + 4 * (column % 4), 4, entry);
    }
  }
  return all;
}

}  // namespace ndcl::detail
