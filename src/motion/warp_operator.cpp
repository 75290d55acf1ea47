#include "ndcl/motion/warp_operator.hpp"

#include "engines/sample_adjoint.hpp"
#include "motion/warp_setting.hpp"
#include "ndcl/core/error.hpp"
#include "solve/vector_kernels.hpp"

namespace ndcl {

WarpOperator::WarpOperator(const CLapp& app, const ArraySpec& frames, const Warp::Options& options)
    : Operator(app, frames, Warp(options).output(frames)),
      forward_(Warp(options).plan(app, frames)) {
  detail::check_floating(app, frames.dtype, "a WarpOperator");
  if (options.cval != 0 || options.fill || options.like.array() || output().shape.count() == 0)
    throw UsageError("a WarpOperator takes no cval, fill or like, and no empty frames");
  const detail::WarpSetting setting(options, frames.shape);
  if (setting.is_chained)
    throw UsageError(
        "a WarpOperator takes either transforms or a field, in elements and as they are");
  adjoint_ = std::make_shared<detail::SamplingAdjoint>(app, frames, setting.sampling(options),
                                                       *setting.motion(options, {frames}).array());
}

void WarpOperator::apply_forward(const NDArray& x, NDArray& result) {
  forward_.run(app(), x, result);
}

void WarpOperator::apply_adjoint(const NDArray& y, NDArray& result) {
  adjoint_->run(y, result);
}

}  // namespace ndcl
