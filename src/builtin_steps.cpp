#include "ndcl/mri/methods.hpp"
#include "ndcl/ops/align.hpp"
#include "ndcl/ops/arithmetic.hpp"
#include "ndcl/ops/bilateral.hpp"
#include "ndcl/ops/cast.hpp"
#include "ndcl/ops/convolve.hpp"
#include "ndcl/ops/derivative.hpp"
#include "ndcl/ops/elementary.hpp"
#include "ndcl/ops/expr.hpp"
#include "ndcl/ops/fft.hpp"
#include "ndcl/ops/gaussian.hpp"
#include "ndcl/ops/intensity.hpp"
#include "ndcl/ops/layout.hpp"
#include "ndcl/ops/mean.hpp"
#include "ndcl/ops/normalize.hpp"
#include "ndcl/ops/order.hpp"
#include "ndcl/ops/reduce.hpp"
#include "ndcl/ops/registry.hpp"
#include "ndcl/ops/resize.hpp"
#include "ndcl/ops/std.hpp"
#include "ndcl/sandbox/kernel_step.hpp"

namespace ndcl {

Registry Registry::builtin() {
  Registry registry;
  registry.add<Mean>().add<Gaussian>().add<Bilateral>().add<Std>();
  registry.add<Median>().add<Min>().add<Max>().add<Open>().add<Close>();
  registry.add<Convolve>().add<Correlate>().add<Gradient>().add<Laplace>();
  registry.add<Cast>().add<Scale>().add<Clip>().add<Threshold>();
  registry.add<Negate>().add<Abs>().add<Real>().add<Imag>().add<Phase>().add<Conj>();
  registry.add<Pow>().add<Log>().add<Expr>();
  registry.add<Add>().add<Subtract>().add<Multiply>().add<Divide>();
  registry.add<Reduce>().add<Normalize>();
  registry.add<Crop>().add<Pad>().add<Permute>().add<Flip>().add<Resize>();
  registry.add<Fft>().add<Ifft>().add<FftShift>().add<IfftShift>().add<Align>();
  registry.add<Rss>().add<Combine>().add<Sense>().add<Cs>();
  registry.add<KernelStep>();
  return registry;
}

Pipeline Pipeline::parse(std::string_view text) {
  return Registry::builtin().parse(text);
}

}  // namespace ndcl
