#include "ndcl/ops/filter/hessian.hpp"

#include <fmt/format.h>

#include "ndcl/array/algebra.hpp"
#include "ndcl/array/shaping.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/ops/filter/convolve.hpp"
#include "ndcl/ops/filter/gaussian.hpp"
#include "ops/composing.hpp"
#include "ops/declarations.hpp"
#include "process/conversion.hpp"
#include "process/graph_builder.hpp"
#include "process/machine.hpp"

namespace ndcl {
namespace {

const Builtin<Hessian> hessian_step(Subject::filter);

/// As NumPy's gradient.
Array slope_along(const Array& x, std::size_t axis, double spacing) {
  std::vector<double> shares(x.shape()[axis], 0.5 / spacing);
  shares.front() = shares.back() = 1 / spacing;
  const Correlate rise({.weights = {-1, 0, 1}, .axis = as_int(axis), .border = Border::nearest});
  return detail::literally(x, rise) * table_along(axis, shares, x.dtype());
}

/// Of symmetric matrices, largest first on a new last axis.
Array eigenvalues_of(const std::vector<std::vector<Array>>& rows) {
  if (rows.size() == 2) {
    const Array middle = (rows[0][0] + rows[1][1]) / 2;
    const Array spread = hypot((rows[0][0] - rows[1][1]) / 2, rows[1][0]);
    return stack({middle + spread, middle - spread});
  }
  std::vector<Array> stacked;
  stacked.reserve(rows.size());
  for (const std::vector<Array>& row : rows) stacked.push_back(stack(row));
  return moveaxis(flip(eigvalsh(moveaxis(stack(stacked), {-2, -1}, {0, 1})), {0}), {0}, {-1});
}

}  // namespace

void HessianOptions::declare(Parameters& parameters) {
  parameters.add("sigma", sigma, "The Gaussian's standard deviation.", {.min = 0}).neutral = 0;
  declare_border(parameters, border, cval);
  // The new axis comes after all others.
  declare_axes(parameters, axes).is_all_about_axes = false;
  declare_spacing(parameters, spacing, physical);
}

Array Hessian::apply(const Array& input) const {
  require_real(Options::step, input.dtype());
  const auto& [sigma, border, cval, listed, physical, given_spacing] = options();
  const std::vector<std::size_t> axes = chosen_axes(listed, input.shape());
  if (axes.empty() || input.rank() + 2 > Shape::max_rank) {
    throw UsageError(fmt::format("hessian needs an axis longer than 1, and at most {} axes",
                                 Shape::max_rank - 2));
  }
  const Shape shape = input.shape().with(input.rank(), axes.size());
  const Array x = averaging(input);
  if (x.count() == 0) return result_from(input, broadcast_to(x, shape), shape, input.geometry());

  const std::vector<double> spacing = spacing_for(given_spacing, input.shape(), listed);
  const Array smooth = detail::literally(
      x, Gaussian({.sigma = sigma, .border = border, .cval = cval, .axes = listed}));
  std::vector rows(axes.size(), std::vector<Array>(axes.size()));
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const Array slope = slope_along(smooth, axes[i], spacing[axes[i]]);
    for (std::size_t j = i; j < axes.size(); ++j)
      rows[i][j] = rows[j][i] = slope_along(slope, axes[j], spacing[axes[j]]);
  }
  return result_from(input, eigenvalues_of(rows), shape, input.geometry());
}

}  // namespace ndcl
