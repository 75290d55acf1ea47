#include "ndcl/solve/nufft_operator.hpp"

#include "ndcl/core/error.hpp"
#include "ops/fourier/nufft.hpp"
#include "solve/vector_kernels.hpp"

namespace ndcl {

NufftOperator::NufftOperator(const CLapp& app, const ArraySpec& images,
                             const Nufft::Options& options)
    : Operator(app, images, Nufft(options).output(images)) {
  if (!is_complex(images.dtype) || options.adjoint || images.shape.count() == 0)
    throw UsageError("a NufftOperator goes from complex images to samples, without adjoint=true");
  detail::check_floating(app, images.dtype, "nufft");
  const NufftSetting setting(options, images);
  transform_ = std::make_shared<detail::NonUniformTransform>(app, setting.work);
  transform_->set_trajectory(setting.coordinates(*options.trajectory.array()));
}

void NufftOperator::apply_forward(const NDArray& x, NDArray& result) {
  transform_->forward(app(), x, result);
}

void NufftOperator::apply_adjoint(const NDArray& y, NDArray& result) {
  transform_->adjoint(app(), y, result);
}

}  // namespace ndcl
