#include "ndcl/ops/fourier/fft.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "fft/transform.hpp"
#include "ndcl/engines/gather.hpp"
#include "ops/declarations.hpp"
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
  parameters.add("norm", norm,
                 "backward divides ifft by the number of elements, forward divides fft, and ortho "
                 "both by its root.");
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
  const auto [shape, dtype] = output(builder.spec());
  const std::vector<std::size_t> axes = chosen_axes(options.axes, shape);
  convert(builder, dtype);
  if (axes.empty() || shape.count() == 0) return;

  double count = 1;
  for (const std::size_t axis : axes) count *= static_cast<double>(shape[axis]);
  const bool divides = (options.norm == FftNorm::backward) == is_inverse;
  const double scale = 1 / (options.norm == FftNorm::ortho ? std::sqrt(count)
                            : divides                      ? count
                                                           : 1);

  detail::FourierTransform transform(builder.app(), builder.spec(), axes, options.centered);
  const std::size_t scratch_bytes = transform.scratch_bytes();
  builder.add_pass(
      fmt::format("{} along {}", FourierOptions<Kind>::step, fmt::join(axes, ",")), builder.spec(),
      [transform = std::move(transform), scale](const Stream& stream, const NDArray& input,
                                                NDArray& output) mutable {
        is_inverse ? transform.inverse(stream, input, output, scale)
                   : transform.forward(stream, input, output, scale);
      },
      scratch_bytes);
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
