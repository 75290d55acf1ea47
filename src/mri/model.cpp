#include "ndcl/mri/model.hpp"

#include <cmath>

#include "data/statistics.hpp"
#include "mri/espirit.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/ops/cast.hpp"
#include "ndcl/ops/reduce.hpp"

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
  const Statistics norms(Reduce({Reduction::rss, {Encoding::coil_axis}}).run(app, maps));
  if (norms.nan_count + norms.inf_count > 0)
    throw UsageError("the coil maps hold NaN or Inf; make them 0 outside the object");
  if (!(norms.max > 0)) throw UsageError("the coil maps are all zeros");
  gain_ = norms.max;
  squared_norm_ = gain_ * gain_ * static_cast<double>(maps.shape()[Encoding::set_axis]);
  maps_ = std::make_shared<NDArray>(std::move(maps));
}

Encoding SenseModel::encoding() const {
  return {app_, samples().shape(), maps_, samples_->mask};
}

const NDArray& SenseModel::samples() const {
  return samples_->values;
}

double SenseModel::noise() const {
  return samples_->noise;
}

double SenseModel::signal() const {
  return samples_->signal;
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
