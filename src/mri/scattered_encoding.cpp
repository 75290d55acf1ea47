#include "mri/scattered_encoding.hpp"

#include "data/views.hpp"
#include "ndcl/mri/encoding.hpp"
#include "ndcl/ops/pointwise/arithmetic.hpp"

namespace ndcl::detail {
namespace {

ArraySpec samples_of(ArraySpec coil_images, const Scatter& scatter) {
  for (std::size_t axis = 0; axis < 3; ++axis)
    coil_images.shape = coil_images.shape.with(axis, scatter.areas.shape()[axis]);
  return coil_images;
}

NonUniformWork work_for(const ArraySpec& coil_images, const Scatter& scatter) {
  const auto& [shape, dtype] = coil_images;
  return {scatter.image, dtype, shape[Encoding::coil_axis],
          shape.count() / shape.stride(Encoding::first_frame_axis)};
}

ArraySpec image_of(const ArraySpec& coil_images, const NDArray& maps) {
  return {coil_images.shape.with(Encoding::coil_axis, 1)
              .with(Encoding::set_axis, maps.shape()[Encoding::set_axis]),
          coil_images.dtype};
}

/// Only once a kernel is built does it tell its own limit.
LinePass& fitting_pass(std::optional<LinePass>& pass, Acquisition& acquisition,
                       const LineWork& work) {
  while (!pass) {
    if (const auto limit = pass.emplace(acquisition, work).lower_group_limit()) {
      acquisition.group_limit = *limit;
      pass.reset();
    }
  }
  return *pass;
}

Multiply by_factors() {
  return Multiply({Operand::named("factors")});
}

}  // namespace

ScatteredTransform::ScatteredTransform(const CLapp& app, const ArraySpec& coil_images,
                                       const Scatter& scatter, NDArray factors)
    : Operator(app, coil_images, samples_of(coil_images, scatter)),
      transform_(app, work_for(coil_images, scatter)),
      factors_(std::move(factors)) {
  transform_.set_trajectory(scatter.coordinates);
}

NDArray ScatteredTransform::weighted(const NDArray& samples) const {
  return by_factors().run(app(), samples, {{"factors", factors_}});
}

void ScatteredTransform::apply_forward(const NDArray& x, NDArray& result) {
  transform_.forward(app(), x, result);
  result.copy_from(weighted(result));
}

void ScatteredTransform::apply_adjoint(const NDArray& y, NDArray& result) {
  transform_.adjoint(app(), weighted(y), result);
}

ScatteredEncoding::ScatteredEncoding(const CLapp& app, const ArraySpec& coil_images,
                                     const std::shared_ptr<const NDArray>& maps,
                                     std::shared_ptr<const Scatter> scatter, const NDArray& factors)
    : Operator(app, image_of(coil_images, *maps), samples_of(coil_images, *scatter)),
      acquisition_{app, coil_images, maps, NDArray(),
                   frame_table(coil_images.shape, maps->shape(), {})},
      scatter_(std::move(scatter)),
      factors_(Views::of(factors)) {}

ScatteredTransform& ScatteredEncoding::transform() {
  if (!transform_) transform_.emplace(app(), acquisition_.kspace, *scatter_, Views::of(factors_));
  return *transform_;
}

void ScatteredEncoding::apply_forward(const NDArray& x, NDArray& result) {
  NDArray coils(acquisition_.kspace);
  fitting_pass(expand_, acquisition_, {.expands = true, .is_forward = true})(x, coils);
  transform().forward(coils, result);
}

void ScatteredEncoding::apply_adjoint(const NDArray& y, NDArray& result) {
  NDArray coils(acquisition_.kspace);
  transform().adjoint(y, coils);
  fitting_pass(combine_, acquisition_, {.is_inverse = true, .combines = true})(coils, result);
}

void ScatteredEncoding::apply_normal(const NDArray& x, NDArray& result) {
  if (!normal_) {
    // A solver has had its one adjoint by now, and the grids are large.
    transform_.reset();
    normal_ = ToeplitzNormal::make(app(), acquisition_.kspace, acquisition_.maps, *scatter_,
                                   by_factors().run(app(), factors_, {{"factors", factors_}}));
  }
  if (*normal_) return (*normal_)->run(x, result);
  NDArray samples(output());
  apply_forward(x, samples);
  apply_adjoint(samples, result);
}

}  // namespace ndcl::detail
