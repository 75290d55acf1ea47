#include "ndcl/ops/filter/derivative.hpp"

#include "engines/stencil.hpp"
#include "ops/declarations.hpp"
#include "process/conversion.hpp"

namespace ndcl {
namespace {

const Builtin<Gradient, Laplace> derivative_steps(Subject::filter);

template <DerivativeKind Kind>
StencilKernel stencil_for(const DerivativeOptions<Kind>& options, const ArraySpec& input) {
  constexpr bool is_gradient = Kind == DerivativeKind::gradient;
  const DType dtype = averaging_type(input.dtype);
  StencilKernel stencil{.name = DerivativeOptions<Kind>::step,
                        .kernel = is_gradient ? "ops/filter/gradient.cl" : "ops/filter/laplace.cl",
                        .windows = box_windows(input.shape, 1, options.border, options.axes),
                        .output = is_gradient ? real_of(dtype) : dtype,
                        .cval = options.cval,
                        .taps = std::vector<Position>(),
                        .is_unrolled = true};
  const std::vector<std::size_t> axes = chosen_axes(options.axes, input.shape);
  const std::vector<double> spacing = spacing_for(options.spacing, input.shape, options.axes);
  stencil.defines = {{"AXES", std::to_string(axes.size())}};
  Position centre(Shape::max_rank);
  for (const std::size_t axis : axes)
    centre[axis] = stencil.windows[axis].before = stencil.windows[axis].after = 1;
  for (const std::size_t axis : axes) {
    stencil.taps->emplace_back(centre)[axis] = 0;
    stencil.taps->emplace_back(centre)[axis] = 2;
    stencil.weights.push_back(1 / (is_gradient ? spacing[axis] : spacing[axis] * spacing[axis]));
  }
  return stencil;
}

}  // namespace

template <DerivativeKind Kind>
void DerivativeOptions<Kind>::declare(Parameters& parameters) {
  declare_axes(parameters, axes);
  declare_spacing(parameters, spacing, physical);
  declare_border(parameters, border, cval);
}

template <DerivativeKind Kind>
ArraySpec Derivative<Kind>::output(const ArraySpec& input) const {
  return {input.shape, stencil_for(this->options(), input).output};
}

template <DerivativeKind Kind>
Reach Derivative<Kind>::reach(const ArraySpec& input, std::size_t axis) const {
  return reach_of(stencil_for(this->options(), input).windows.at(axis));
}

template <DerivativeKind Kind>
void Derivative<Kind>::build(PlanBuilder& builder) const {
  convert(builder, averaging_type(builder.spec().dtype));
  add_stencil(builder, stencil_for(this->options(), builder.spec()));
}

template struct DerivativeOptions<DerivativeKind::gradient>;
template class Derivative<DerivativeKind::gradient>;
template struct DerivativeOptions<DerivativeKind::laplace>;
template class Derivative<DerivativeKind::laplace>;

}  // namespace ndcl
