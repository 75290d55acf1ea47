#include "ndcl/mri/model.hpp"

#include <cmath>

#include "mri/espirit.hpp"
#include "mri/scattered_encoding.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/ops/pointwise/arithmetic.hpp"
#include "ndcl/ops/pointwise/cast.hpp"

namespace ndcl {

SenseModel::SenseModel(const CLapp& app, const KData& kspace, const MapOptions& options)
    : app_(app),
      samples_(
          std::make_shared<detail::Samples>(detail::Samples::of(app, kspace, options.centered))) {
  NDArray maps;
  if (const auto& given = kspace.maps()) {
    maps = samples_->layout.maps_inward(*given);
    const DType dtype = samples_->values.dtype();
    if (maps.dtype() != dtype) maps = Cast({dtype}).run(app, maps);
    squared_norm_ =
        std::pow(levels().gain, 2) * static_cast<double>(maps.shape()[Encoding::set_axis]);
  } else {
    detail::EspiritMaps estimate = detail::espirit_maps(app, kspace, *samples_, options);
    maps = std::move(estimate.maps);
    folded_share_ = estimate.folded_share;
  }
  maps_ = std::make_shared<NDArray>(std::move(maps));

  const auto& scatter = samples_->scatter;
  if (!scatter) return;
  const Shape& shape = maps_->shape();
  if (const Shape size{shape[0], shape[1], shape[2]}; size != scatter->image)
    throw UsageError("the coil maps are " + to_string(size) + ", and the image is " +
                     to_string(scatter->image));
  squared_norm_ = 0;
  factors_ = std::make_shared<NDArray>(detail::weight_roots(app, scatter->areas));
  weighted_ = std::make_shared<NDArray>(
      Multiply({Operand::named("factors")}).run(app, samples_->values, {{"factors", *factors_}}));
}

Encoding SenseModel::encoding() const {
  if (samples_->scatter) throw UsageError("the k-space has a trajectory; take any_encoding()");
  return {app_, samples().shape(), maps_, samples_->mask};
}

std::unique_ptr<Operator> SenseModel::any_encoding() const {
  const auto& scatter = samples_->scatter;
  if (!scatter) return std::make_unique<Encoding>(encoding());
  return std::make_unique<detail::ScatteredEncoding>(
      app_, ArraySpec{samples_->coil_images(), samples().dtype()}, maps_,
      std::shared_ptr<const detail::Scatter>(samples_, &*scatter), *factors_);
}

const NDArray& SenseModel::samples() const {
  return weighted_ ? *weighted_ : samples_->values;
}

const KData::Levels& SenseModel::levels() const {
  return samples_->levels;
}

ImagingProblem SenseModel::problem(Operator& encoding) const {
  return {encoding, samples(), samples_->layout.inner_axes(), levels()};
}

XData SenseModel::image(const NDArray& solution) const {
  const Shape expected = samples_->coil_images()
                             .with(Encoding::coil_axis, 1)
                             .with(Encoding::set_axis, maps_->shape()[Encoding::set_axis]);
  if (solution.shape() != expected)
    throw UsageError("a solution of this model is " + to_string(expected) + ", not " +
                     to_string(solution.shape()));
  return samples_->layout.image_outward(solution.clone());
}

}  // namespace ndcl
