#include "ops/filter/spectral_filter.hpp"

#include "array/fourier.hpp"
#include "fft/factors.hpp"
#include "ndcl/array/elementwise.hpp"
#include "ops/composing.hpp"
#include "ops/declarations.hpp"
#include "process/lazy/layout.hpp"
#include "process/machine.hpp"

namespace ndcl::detail {
namespace {

/// With room for the borders, unless the transform's own wrapping is the border, at a length that
/// transforms quickly. Real rows are transformed in pairs.
std::size_t padded_length(std::size_t length, const AxisWindow& window, bool is_first) {
  const bool is_fit = window.border == Border::wrap && window.size() <= length &&
                      smooth_length(length) == length && (!is_first || length % 2 == 0);
  if (is_fit) return length;
  const std::size_t least = length + window.size() - 1;
  const std::size_t unit = least > 256 && is_first ? 16 : least > 64 || is_first ? 4 : 1;
  return unit * smooth_length(divide_up(least, unit));
}

Array shown(const Array& x, const Move& move, double outside = 0) {
  std::vector<Move> moves(x.rank());
  moves[move.from] = move;
  if (move.border != Border::constant) return moved(x, "border", std::move(moves));
  return moved(x, "border", std::move(moves), astype(outside, x.dtype()));
}

Array spectrum_along(Array x, std::size_t axis) {
  return is_complex(x.dtype()) ? fft(std::move(x), as_int(axis)) : rfft(std::move(x), as_int(axis));
}

/// With at least that axis.
Array reaching(const Array& x, std::size_t axis) {
  return described(x, x.shape().with(axis, x.shape()[axis]));
}

}  // namespace

SpectralFilter::SpectralFilter(const ArraySpec& spec, Windows windows, double cval)
    : spec_(spec), windows_(std::move(windows)), cval_(cval), padded_(spec.shape) {
  for (std::size_t axis = 0; axis < Shape::max_rank; ++axis) {
    if (!windows_[axis].filters()) continue;
    padded_ = padded_.with(axis, padded_length(spec.shape[axis], windows_[axis], axes_.empty()));
    axes_.push_back(axis);
  }
}

std::size_t SpectralFilter::margin(std::size_t axis) const {
  return padded_[axis] == spec_.shape[axis] ? 0 : windows_[axis].before;
}

bool SpectralFilter::is_filled(std::size_t axis) const {
  return windows_[axis].border == Border::constant && cval_ != 0;
}

Array SpectralFilter::with_border(const Array& x, std::size_t axis) const {
  if (padded_[axis] == spec_.shape[axis]) return x;
  const Border border = windows_[axis].border;
  return shown(x,
               {axis, padded_[axis], -as_long(margin(axis)), 1,
                border == Border::shrink ? Border::constant : border},
               is_filled(axis) ? cval_ : 0);
}

Array SpectralFilter::spectrum_of(Array weights, const std::vector<std::size_t>& centre) const {
  double count = 1;
  for (const std::size_t axis : axes_) count *= static_cast<double>(padded_[axis]);
  Array x = astype(std::move(weights), spec_.dtype) / count;
  if (axes_.empty()) return x;
  x = reaching(x, axes_.back());
  for (const std::size_t axis : axes_) {
    // The product of spectra is a convolution, so the weights run backwards.
    x = shown(x, {axis, padded_[axis], 0, 1, Border::constant});
    x = shown(
        x, {axis, padded_[axis], as_long(centre[axis]) - as_long(margin(axis)), -1, Border::wrap});
    x = spectrum_along(std::move(x), axis);
  }
  return x;
}

Array SpectralFilter::begin(Array x) const {
  if (axes_.empty()) return x;
  x = reaching(x, axes_.back());
  for (const std::size_t axis : axes_) {
    if (is_filled(axis)) x = with_border(x, axis);
  }
  if (!is_filled(axes_.front())) x = with_border(x, axes_.front());
  return spectrum_along(std::move(x), axes_.front());
}

Array SpectralFilter::finish(Array begun, const Array& spectrum) const {
  if (axes_.empty()) return std::move(begun) * spectrum;
  std::vector lengths{padded_[axes_.front()]};
  for (const std::size_t axis : std::span(axes_).subspan(1)) {
    begun = spectrum_along(is_filled(axis) ? begun : with_border(begun, axis), axis);
    lengths.push_back(padded_[axis]);
  }
  return described(cropped_inverse(std::move(begun) * spectrum, as_axes(axes_), lengths,
                                   !is_complex(spec_.dtype), spec_.shape),
                   spec_.shape);
}

}  // namespace ndcl::detail
