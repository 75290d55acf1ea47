#include "ndcl/mri/model.hpp"

#include <cmath>

#include <cmath>

#include "mri/espirit.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/ops/pointwise/cast.hpp"

namespace ndcl {

SenseModel::SenseModel(const CLapp& app, const KData& kspace, const MapOptions& options)
    : app_(app),
      samples_(
          std::make_shared<detail::Samples>(detail::Samples::of(app, kspace, options.centered))) {
  if (!kspace.maps()) {
    maps_ = std::make_shared<NDArray>(detail::espirit_maps(app, *samples_, options));
    return;
  }
  NDArray maps = samples_->layout.inward(*kspace.maps());
  if (maps.dtype() != samples().dtype()) maps = Cast({samples().dtype()}).run(app, maps);
  squared_norm_ =
      std::pow(levels().gain, 2) * static_cast<double>(maps.shape()[Encoding::set_axis]);
  maps_ = std::make_shared<NDArray>(std::move(maps));
}

Encoding SenseModel::encoding() const {
  return {app_, samples().shape(), maps_, samples_->mask};
}

const NDArray& SenseModel::samples() const {
  return samples_->values;
}

const KData::Levels& SenseModel::levels() const {
  return samples_->levels;
}

ImagingProblem SenseModel::problem(Operator& encoding) const {
  return {encoding, samples(), samples_->layout.inner_axes(), levels()};
}

XData SenseModel::image(const NDArray& solution) const {
  const Shape expected = samples()
                             .shape()
                             .with(Encoding::coil_axis, 1)
                             .with(Encoding::set_axis, maps_->shape()[Encoding::set_axis]);
  if (solution.shape() != expected)
    throw UsageError("a solution of this model is " + to_string(expected) + ", not " +
                     to_string(solution.shape()));
  XData image = samples_->layout.outward(solution.clone(), false);
  image.set_name("image");
  return image;
}

}  // namespace ndcl
