#include "mri/along_motion.hpp"

#include "data/views.hpp"
#include "motion/deformable_fit.hpp"
#include "ndcl/data/statistics.hpp"
#include "ndcl/ops/measure/reduce.hpp"
#include "ndcl/ops/pointwise/cast.hpp"
#include "ndcl/ops/pointwise/intensity.hpp"
#include "ndcl/process/pipeline.hpp"

namespace ndcl::detail {
namespace {

constexpr Deformation usual_motion{{8, 8, 8}, 0.005, 0.005, false, 30};
/// The dual's steps converge up to twice the inverse of the warp's squared norm.
constexpr double most_relaxation = 1.5;

/// That norm is about the most points that one element gets. Power iteration misses so small a
/// spot.
double rate_for(WarpOperator& warp) {
  NDArray density(warp.input());
  warp.adjoint(Scale({.offset = 1}).run(warp.app(), NDArray(warp.output())), density);
  return std::min(1.0, most_relaxation / Statistics(density).max);
}

/// Axes between space and time share a field, and those after time each have their own.
NDArray fields_of(const CLapp& app, const NDArray& estimate, std::size_t rank,
                  std::size_t time_axis, bool is_cyclic) {
  const Shape& shape = estimate.shape();
  const Shape frame = with_frame(Shape(), shape, rank);
  const std::size_t times = shape[time_axis];
  const std::size_t series = shape.count() / shape.stride(time_axis + 1);
  NDArray view = Views::of(estimate);
  view.reshape({frame.count(), shape.stride(time_axis) / frame.count(), times, series});
  NDArray magnitudes = (Reduce({Reduction::rss, {1}}) | Cast({DType::float32})).run(app, view);
  magnitudes.reshape(frame.with(rank, times).with(rank + 1, series));

  const FrameGrid grid(frame, {}, rank);
  const DType real = real_of(estimate.dtype());
  Deformation motion = usual_motion;
  motion.is_cyclic = is_cyclic;
  DeformableFit fit(app, motion, frame.with(rank, times), grid, grid, {}, real);
  NDArray fields(frame.with(rank, rank).with(rank + 1, times).with(rank + 2, series), real);
  for (std::size_t i = 0; i < series; ++i) {
    // A poor fit only makes a weaker prior, so none is refused.
    NDArray field = fields.frame(i);
    fit.run(app, magnitudes.frame(i), nullptr, nullptr, field);
  }
  fields.reshape(frame.with(rank, rank).with(rank + 1, times * series));
  return fields;
}

}  // namespace

AlongMotion::AlongMotion(const CLapp& app, const NDArray& estimate, std::size_t rank,
                         std::size_t time_axis, bool is_cyclic,
                         std::vector<std::shared_ptr<Prior>> priors)
    : priors_(std::move(priors)),
      warp_(app, estimate.spec(),
            {.field = fields_of(app, estimate, rank > 2 && estimate.shape()[2] > 1 ? 3 : 2,
                                time_axis, is_cyclic),
             .method = Interpolation::cubic,
             .border = Border::reflect}),
      rate_(rate_for(warp_)),
      vectors_(app, estimate.spec()),
      dual_(estimate.spec()),
      pull_(estimate.spec()),
      moved_(estimate.spec()),
      between_(estimate.spec()) {}

void AlongMotion::apply(NDArray& x, double step) {
  vectors_.combine(between_, 1, x, -rate_, pull_);
  warp_.forward(between_, moved_);
  vectors_.add(dual_, 1, moved_);
  // By Moreau's identity, the dual is what the priors take away.
  moved_.copy_from(dual_);
  for (const auto& prior : priors_) prior->apply(moved_, step / rate_);
  vectors_.add(dual_, -1, moved_);
  warp_.adjoint(dual_, pull_);
  vectors_.add(x, -rate_, pull_);
}

}  // namespace ndcl::detail
