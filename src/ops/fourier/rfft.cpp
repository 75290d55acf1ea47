#include "ndcl/ops/fourier/rfft.hpp"

#include "ops/declarations.hpp"
#include "ops/fourier/norm.hpp"
#include "process/conversion.hpp"

namespace ndcl {
namespace {

const Builtin<Rfft, Irfft> real_fourier_steps(Subject::fourier);

void declare_halved_axes(Parameters& parameters, Axes& axes) {
  parameters
      .add("axes", axes,
           "The axes to transform, of which the first is halved; by default all that are "
           "longer than 1.")
      .is_all_about_axes = true;
}

std::size_t halved_axis(const Axes& axes, const Shape& shape) {
  const std::vector<std::size_t> order =
      axes.empty() ? chosen_axes(axes, shape) : listed_axes(axes);
  return order.empty() ? 0 : order.front();
}

}  // namespace

void RfftOptions::declare(Parameters& parameters) {
  declare_halved_axes(parameters, axes);
  declare_norm(parameters, norm);
}

ArraySpec Rfft::output(const ArraySpec& input) const {
  require_real(Options::step, input.dtype);
  const std::size_t axis = halved_axis(options().axes, input.shape);
  const std::size_t length = input.shape[axis];
  return {length > 2 ? input.shape.with(axis, length / 2 + 1) : input.shape,
          complex_type(input.dtype)};
}

Reach Rfft::reach(const ArraySpec& input, std::size_t axis) const {
  return {.whole = is_chosen(options().axes, input.shape, axis)};
}

void Rfft::build(PlanBuilder& builder) const {
  const Shape shape = builder.spec().shape;
  fourier_passes(Options::step, options().axes, shape, options().norm, false)
      .add_halving(builder, halved_axis(options().axes, shape));
}

void IrfftOptions::declare(Parameters& parameters) {
  declare_halved_axes(parameters, axes);
  declare_norm(parameters, norm);
  parameters.add("length", length,
                 "What the halved axis had before rfft. By default it is taken to have been even.",
                 {.min = 1});
}

ArraySpec Irfft::output(const ArraySpec& input) const {
  const std::size_t axis = halved_axis(options().axes, input.shape);
  const std::size_t frequencies = input.shape[axis];
  const std::size_t length = options().length  ? static_cast<std::size_t>(*options().length)
                             : frequencies > 1 ? 2 * (frequencies - 1)
                                               : frequencies;
  return {length == frequencies ? input.shape : input.shape.with(axis, length),
          real_of(complex_type(input.dtype))};
}

Reach Irfft::reach(const ArraySpec& input, std::size_t axis) const {
  return {.whole = is_chosen(options().axes, input.shape, axis) ||
                   axis == halved_axis(options().axes, input.shape)};
}

void Irfft::build(PlanBuilder& builder) const {
  const std::size_t axis = halved_axis(options().axes, builder.spec().shape);
  const Shape shape = output(builder.spec()).shape;
  fourier_passes(Options::step, options().axes, shape, options().norm, true)
      .add_doubling(builder, axis, shape[axis]);
}

}  // namespace ndcl
