#include <fmt/format.h>

#include "ndcl/core/error.hpp"
#include "ndcl/solve/prior.hpp"
#include "process/machine.hpp"
#include "solve/vector_kernels.hpp"

namespace ndcl {
namespace {

Program program_for(const CLapp& app, DType dtype, const std::vector<std::size_t>& axes,
                    bool is_cyclic) {
  detail::check_floating(app, dtype, "total variation");
  if (axes.empty() || axes.size() > 4 || std::ranges::max(axes) >= Shape::max_rank)
    throw UsageError("total variation takes one to four of the array's axes");
  Defines defines = detail::lane_defines(app, dtype);
  defines["AXES"] = std::to_string(axes.size());
  defines["IS_CYCLIC"] = is_cyclic ? "1" : "0";
  return app.compile("#include <ndcl/solve/total_variation.cl>", defines);
}

}  // namespace

TotalVariation::TotalVariation(const CLapp& app, const ArraySpec& spec,
                               const std::vector<std::size_t>& axes, double weight,
                               std::size_t iterations, bool is_cyclic, double rounding)
    : TotalVariation(app, program_for(app, spec.dtype, axes, is_cyclic), spec, axes, weight,
                     iterations) {
  if (!(rounding >= 0)) throw UsageError("the rounding of total variation must not be negative");
  rounding_ = rounding;
}

TotalVariation::TotalVariation(const CLapp& app, const Program& program, const ArraySpec& spec,
                               const std::vector<std::size_t>& axes, double weight,
                               std::size_t iterations)
    : app_(app),
      weight_(weight),
      iterations_(iterations),
      primal_(program.kernel("primal")),
      dual_(program.kernel("dual")),
      ends_({detail::reals_in(spec) + max_lanes}, DType::uint8),
      duals_({spec.shape.count(), axes.size()}, spec.dtype),
      smooth_(spec) {
  if (!(weight >= 0)) throw UsageError("the weight of total variation must not be negative");
  cl_long4 lengths{};
  for (std::size_t k = 0; k < axes.size(); ++k) {
    strides_.s[k] =
        static_cast<cl_long>(spec.shape.stride(axes[k]) * (is_complex(spec.dtype) ? 2 : 1));
    lengths.s[k] = static_cast<cl_long>(spec.shape[axes[k]]);
    spans_.s[k] = (lengths.s[k] - 1) * strides_.s[k];
  }
  const std::size_t reals = detail::reals_in(spec);
  Kernel mark_ends = program.kernel("mark_ends");
  mark_ends.launch(app, detail::lane_grid(app, mark_ends, reals), reals, overwrite(ends_), strides_,
                   lengths);
}

void TotalVariation::apply(NDArray& x, double step) {
  if (x.spec() != smooth_.spec()) {
    throw UsageError(fmt::format("this total variation is for {}, not {}",
                                 to_string(smooth_.spec()), to_string(x.spec())));
  }
  const double weight = step * weight_;
  if (weight == 0) return;
  const std::size_t reals = detail::reals_in(x.spec());
  const Grid primal_grid = detail::lane_grid(app_, primal_, reals);
  const Grid dual_grid = detail::lane_grid(app_, dual_, reals);
  const double rate = 1 / (4 * static_cast<double>(duals_.shape()[1]) * weight);
  for (std::size_t i = 0; i < iterations_; ++i) {
    primal_.launch(app_, primal_grid, reals, overwrite(smooth_), x, duals_, ends_, strides_, spans_,
                   weight);
    dual_.launch(app_, dual_grid, reals, duals_, smooth_, ends_, strides_, spans_, rate,
                 1 / (1 + rate * rounding_));
  }
  primal_.launch(app_, primal_grid, reals, x, x, duals_, ends_, strides_, spans_, weight);
}

}  // namespace ndcl
