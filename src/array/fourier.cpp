#include "array/fourier.hpp"

#include <fmt/format.h>

#include "array/axis_numbers.hpp"
#include "core/promotion.hpp"
#include "ndcl/array/elementwise.hpp"
#include "ndcl/array/shaping.hpp"
#include "ndcl/core/error.hpp"
#include "ops/fourier/norm.hpp"
#include "process/lazy/layout.hpp"
#include "process/lazy/pass_op.hpp"

namespace ndcl {
namespace {

enum class Transform { fft, ifft, rfft, irfft };

class FourierOp final : public detail::PassOp {
 public:
  /// The real transforms halve an axis, on which the real values have `length`. The result is
  /// cropped to the lengths `kept`, if there are any, with one for each axis.
  FourierOp(Transform kind, std::vector<std::size_t> axes, FftNorm norm, std::size_t halved,
            std::size_t length, std::vector<std::size_t> kept)
      : PassOp(std::array{"fft", "ifft", "rfft", "irfft"}.at(static_cast<std::size_t>(kind)),
               std::move(axes), norm, halved, length, kept),
        kind_(kind),
        norm_(norm),
        halved_(halved),
        length_(length),
        kept_(std::move(kept)) {}

  [[nodiscard]] std::vector<ArraySpec> outputs(Specs inputs) const override {
    const auto& [shape, dtype] = inputs[0];
    if (kind_ == Transform::irfft) return {{cropped(shape.with(halved_, length_)), real_of(dtype)}};
    return {{kind_ == Transform::rfft ? shape.with(halved_, length_ / 2 + 1) : cropped(shape),
             complex_type(dtype)}};
  }

 private:
  [[nodiscard]] Shape cropped(Shape shape) const {
    for (const std::size_t axis : axes()) {
      if (!kept_.empty()) shape = shape.with(axis, kept_[axis]);
    }
    return shape;
  }

  void build(PlanBuilder& builder, Operands /*operands*/) const override {
    const bool is_inverse = kind_ == Transform::ifft || kind_ == Transform::irfft;
    const Shape values = builder.spec().shape.with(halved_, length_);
    detail::FourierPasses passes =
        fourier_passes(text(), Axes(axes().begin(), axes().end()), values, norm_, is_inverse);
    if (!kept_.empty()) passes.kept = cropped(values);
    if (kind_ == Transform::rfft) return passes.add_halving(builder, halved_);
    if (kind_ == Transform::irfft) return passes.add_doubling(builder, halved_, length_);
    passes.add(builder, is_inverse);
  }

  Transform kind_;
  FftNorm norm_;
  std::size_t halved_;
  std::size_t length_;
  std::vector<std::size_t> kept_;
};

/// Cut, or filled up with zeros.
Array with_length(Array x, std::size_t axis, std::size_t length) {
  if (x.shape()[axis] == length) return x;
  std::vector<detail::Move> moves(x.rank());
  moves[axis] = {axis, length, 0, 1, Border::constant};
  const Array zero = astype(0, x.dtype());
  return detail::moved(std::exchange(x, {}), "pad", std::move(moves), zero);
}

Array transformed(const char* name, Transform kind, Array x, const Axes& listed,
                  std::vector<std::size_t> lengths, FftNorm norm,
                  const std::optional<Shape>& kept = {}) {
  const std::vector<std::size_t> axes = detail::axis_numbers(name, x, listed);
  if (axes.empty()) throw UsageError(fmt::format("{} needs at least one axis", name));
  if (kind == Transform::rfft && is_complex(x.dtype()))
    throw TypeError(fmt::format("{} takes real values, not {}", name, name_of(x.dtype())));
  if (lengths.empty()) {
    for (const std::size_t axis : axes) lengths.push_back(x.shape()[axis]);
    if (kind == Transform::irfft && lengths[0] > 0) lengths[0] = 2 * (lengths[0] - 1);
  }
  if (lengths.size() != axes.size() || std::ranges::count(lengths, 0) > 0) {
    throw UsageError(
        fmt::format("{}: each of the {} axes needs a length of at least 1", name, axes.size()));
  }
  if (!is_floating(x.dtype())) x = astype(std::move(x), DType::float64);
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const bool is_halved = kind == Transform::irfft && i == 0;
    x = with_length(std::move(x), axes[i], is_halved ? lengths[i] / 2 + 1 : lengths[i]);
  }
  const Array input = std::move(x);
  const detail::InMemory stored(input);
  std::vector<std::size_t> kept_in_memory(kept ? Shape::max_rank : 0);
  for (const std::size_t axis : axes) {
    if (kept) kept_in_memory[stored.axis(axis)] = (*kept)[axis];
  }
  detail::ArrayState state = state_of(stored.through(std::make_shared<FourierOp>(
      kind, stored.axes(axes), norm, stored.axis(axes[0]), lengths[0], kept_in_memory)));
  state.geometry = detail::geometry_after(input, {state.shape, state.lazy->spec.dtype});
  return Array(std::move(state));
}

Array transformed_along(const char* name, Transform kind, Array x, AxisName axis,
                        std::optional<std::size_t> length, FftNorm norm) {
  static_cast<void>(detail::axis_number(name, x, axis));
  return transformed(name, kind, std::move(x), axis,
                     std::vector(length ? 1 : 0, length.value_or(0)), norm);
}

/// For a transform that is computed in the other direction.
FftNorm opposite(FftNorm norm) {
  if (norm == FftNorm::ortho) return norm;
  return norm == FftNorm::forward ? FftNorm::backward : FftNorm::forward;
}

Array frequencies(const char* name, Array cycles, std::size_t length, double spacing, DType dtype) {
  if (length == 0 || spacing == 0 || dtype != real_of(complex_type(dtype))) {
    throw UsageError(fmt::format(
        "{} needs a length and a spacing that are not 0, and a real floating type", name));
  }
  return astype(std::move(cycles), dtype) * (1 / (static_cast<double>(length) * spacing));
}

Array rolled_by_half(const char* name, Array x, const Axes& axes, std::int64_t sign) {
  for (const std::size_t axis : detail::axis_numbers(name, x, axes)) {
    const auto half = static_cast<std::int64_t>(x.shape()[axis] / 2);
    x = roll(std::move(x), sign * half, static_cast<int>(axis));
  }
  return x;
}

}  // namespace

Array detail::cropped_inverse(Array x, const Axes& axes, const std::vector<std::size_t>& lengths,
                              bool is_real, const Shape& kept) {
  return transformed("ifftn", is_real ? Transform::irfft : Transform::ifft, std::move(x), axes,
                     lengths, FftNorm::forward, kept);
}

Array fft(Array x, AxisName axis, std::optional<std::size_t> length, FftNorm norm) {
  return transformed_along("fft", Transform::fft, std::move(x), axis, length, norm);
}

Array ifft(Array x, AxisName axis, std::optional<std::size_t> length, FftNorm norm) {
  return transformed_along("ifft", Transform::ifft, std::move(x), axis, length, norm);
}

Array fftn(Array x, const Axes& axes, const std::vector<std::size_t>& lengths, FftNorm norm) {
  return transformed("fftn", Transform::fft, std::move(x), axes, lengths, norm);
}

Array ifftn(Array x, const Axes& axes, const std::vector<std::size_t>& lengths, FftNorm norm) {
  return transformed("ifftn", Transform::ifft, std::move(x), axes, lengths, norm);
}

Array rfft(Array x, AxisName axis, std::optional<std::size_t> length, FftNorm norm) {
  return transformed_along("rfft", Transform::rfft, std::move(x), axis, length, norm);
}

Array irfft(Array x, AxisName axis, std::optional<std::size_t> length, FftNorm norm) {
  return transformed_along("irfft", Transform::irfft, std::move(x), axis, length, norm);
}

Array rfftn(Array x, const Axes& axes, const std::vector<std::size_t>& lengths, FftNorm norm) {
  return transformed("rfftn", Transform::rfft, std::move(x), axes, lengths, norm);
}

Array irfftn(Array x, const Axes& axes, const std::vector<std::size_t>& lengths, FftNorm norm) {
  return transformed("irfftn", Transform::irfft, std::move(x), axes, lengths, norm);
}

Array hfft(Array x, AxisName axis, std::optional<std::size_t> length, FftNorm norm) {
  return transformed_along("hfft", Transform::irfft, conj(std::move(x)), axis, length,
                           opposite(norm));
}

Array ihfft(Array x, AxisName axis, std::optional<std::size_t> length, FftNorm norm) {
  return conj(
      transformed_along("ihfft", Transform::rfft, std::move(x), axis, length, opposite(norm)));
}

Array fftfreq(const Where& where, std::size_t length, double spacing, DType dtype) {
  const Array index = arange(where, length);
  return frequencies("fftfreq", ndcl::where(2 * index < length, index, index - length), length,
                     spacing, dtype);
}

Array rfftfreq(const Where& where, std::size_t length, double spacing, DType dtype) {
  return frequencies("rfftfreq", arange(where, length / 2 + 1), length, spacing, dtype);
}

Array fftshift(Array x, const Axes& axes) {
  return rolled_by_half("fftshift", std::move(x), axes, 1);
}

Array ifftshift(Array x, const Axes& axes) {
  return rolled_by_half("ifftshift", std::move(x), axes, -1);
}

}  // namespace ndcl
