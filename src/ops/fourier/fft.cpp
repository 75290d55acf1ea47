#include "ndcl/ops/fourier/fft.hpp"

#include "ndcl/engines/gather.hpp"
#include "ops/declarations.hpp"
#include "ops/fourier/norm.hpp"
#include "process/conversion.hpp"

namespace ndcl {
namespace {
const Builtin<Fft, Ifft, FftShift, IfftShift> fourier_steps(Subject::fourier);
}

std::span<const std::string_view> names_of(FftNorm /*unused*/) {
  static constexpr std::array<std::string_view, 3> names{"backward", "ortho", "forward"};
  return names;
}

template <FftDirection Kind>
void FourierOptions<Kind>::declare(Parameters& parameters) {
  declare_axes(parameters, axes);
  parameters.add("centered", centered,
                 "Whether the origins of both sides are at n/2, and not at 0.");
  declare_norm(parameters, norm);
}

template <FftDirection Kind>
ArraySpec Fourier<Kind>::output(const ArraySpec& input) const {
  chosen_axes(this->options().axes, input.shape);
  return {input.shape, complex_type(input.dtype)};
}

template <FftDirection Kind>
Reach Fourier<Kind>::reach(const ArraySpec& input, std::size_t axis) const {
  return {.whole = is_chosen(this->options().axes, input.shape, axis)};
}

template <FftDirection Kind>
void Fourier<Kind>::build(PlanBuilder& builder) const {
  constexpr bool is_inverse = Kind == FftDirection::inverse;
  const FourierOptions<Kind>& options = this->options();
  fourier_passes(FourierOptions<Kind>::step, options.axes, builder.spec().shape, options.norm,
                 is_inverse)
      .add(builder, is_inverse, options.centered);
}

template <FftDirection Kind>
void FourierShiftOptions<Kind>::declare(Parameters& parameters) {
  declare_axes(parameters, axes);
}

template <FftDirection Kind>
Reach FourierShift<Kind>::reach(const ArraySpec& input, std::size_t axis) const {
  return {.whole = is_chosen(this->options().axes, input.shape, axis)};
}

template <FftDirection Kind>
void FourierShift<Kind>::build(PlanBuilder& builder) const {
  const Shape& shape = builder.spec().shape;
  std::vector<GatherAxis> moves = unmoved_axes(shape);
  for (const std::size_t axis : chosen_axes(this->options().axes, shape)) {
    moves[axis].start =
        static_cast<std::int64_t>(shape[axis] / 2) * (Kind == FftDirection::forward ? -1 : 1);
    moves[axis].border = Border::wrap;
  }
  add_gather(builder, FourierShiftOptions<Kind>::step, moves);
}

template struct FourierOptions<FftDirection::forward>;
template class Fourier<FftDirection::forward>;
template struct FourierOptions<FftDirection::inverse>;
template class Fourier<FftDirection::inverse>;
template struct FourierShiftOptions<FftDirection::forward>;
template class FourierShift<FftDirection::forward>;
template struct FourierShiftOptions<FftDirection::inverse>;
template class FourierShift<FftDirection::inverse>;

}  // namespace ndcl
