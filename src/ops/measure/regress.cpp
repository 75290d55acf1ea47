#include "ndcl/ops/measure/regress.hpp"

#include "array/reduce_op.hpp"
#include "ndcl/array/algebra.hpp"
#include "ndcl/array/shaping.hpp"
#include "ops/composing.hpp"
#include "ops/declarations.hpp"
#include "ops/measure/linear_model.hpp"
#include "process/conversion.hpp"
#include "process/lazy/layout.hpp"
#include "process/machine.hpp"

namespace ndcl {
namespace {

const Builtin<Regress> regress_step(Subject::measure);

/// Each line along the axis, as a row, times the matrix.
Array times(const Array& lines, const Array& matrix, std::size_t axis) {
  return moveaxis(tensordot(lines, matrix, as_axes({axis}), {0}), {-1}, as_axes({axis}));
}

/// Where regressors or contrasts have taken the place of the frames.
Array without_frames(const Array& input, const Array& values, std::size_t axis) {
  Geometry geometry = input.geometry();
  if (axis < geometry.axes.size()) geometry.axes[axis] = Axis::unknown;
  if (axis < geometry.spacing.size()) geometry.spacing[axis] = 0;
  return result_from(input, values, input.shape().with(axis, values.shape()[axis]), geometry);
}

}  // namespace

void RegressOptions::declare(Parameters& parameters) {
  Parameter& matrix = parameters.add(
      "design", design, "A matrix with a row for each frame and a column for each regressor.");
  matrix.required = matrix.is_read_to_plan = true;
  parameters
      .add("contrast", contrast,
           "Weights of the first regressors, or a matrix with a row of them for each t; by "
           "default each regressor alone.")
      .is_read_to_plan = true;
  parameters.add("intercept", intercept,
                 "Whether to add a last column of ones, unless the design can already give one.");
  parameters.add("keep_mean", keep_mean, "Whether the series' mean is added to what is left.");
  parameters.add("axis", axis,
                 "The axis to work along; by default time, or the last if none is named.");
}

std::optional<Array> Regress::expand(const Array& input, NamedArrays& results) const {
  require_real(Options::step, input.dtype());
  const std::size_t axis = frame_axis(Options::step, options().axis, detail::info_of(input));
  const std::size_t frames = input.shape()[axis];
  const detail::LinearModel model(options(), frames);
  const Array x = described(averaging(input), input.shape().with(axis, frames));
  const auto table = [&](const NDArray& matrix) { return table_in(x.dtype(), matrix); };
  const auto along = [&](Summary op, const Array& values) {
    return detail::reduced(values, op, {axis}, NanPolicy::propagate);
  };

  const Array components = times(x, table(model.basis), axis);
  const Array rest = x - times(components, matrix_transpose(table(model.basis)), axis);
  const Array squares = along(Summary::sum, rest * rest);
  const double freedom = static_cast<double>(frames - model.basis.shape()[1]);
  const double rounding = x.dtype() == DType::float32 ? 1e-12 : 1e-29;
  const Array has_noise = squares > rounding * along(Summary::sum, components * components);
  const Array noise = where(has_noise & (freedom > 0), sqrt(squares / freedom), std::nan(""));

  results["betas"] = without_frames(input, times(components, table(model.to_betas), axis), axis);
  results["t"] =
      without_frames(input, times(components, table(model.to_effects), axis) / noise, axis);
  return result_from(input, options().keep_mean ? rest + along(Summary::mean, x) : rest);
}

}  // namespace ndcl
