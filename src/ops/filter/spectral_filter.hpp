#pragma once

#include <vector>

#include "ndcl/array/array.hpp"
#include "ndcl/engines/window.hpp"

namespace ndcl::detail {

/// Weighted sums of windows as products of spectra, for bare Arrays of one shape and floating type.
/// An axis gets its borders just before its own transform, and loses them with its inverse.
class SpectralFilter {
 public:
  SpectralFilter(const ArraySpec& spec, Windows windows, double cval = 0);

  /// Of weights that lie along the array's axes. Weight number `centre[axis]` is for the element
  /// itself, and the next for the one after it.
  [[nodiscard]] Array spectrum_of(Array weights, const std::vector<std::size_t>& centre) const;

  /// The first of the transforms. In a loop it can share a kernel with the last before it.
  [[nodiscard]] Array begin(Array x) const;
  /// The rest of the work.
  [[nodiscard]] Array finish(Array begun, const Array& spectrum) const;
  [[nodiscard]] Array operator()(Array x, const Array& spectrum) const {
    return finish(begin(std::move(x)), spectrum);
  }

  /// Those along which windows reach out.
  [[nodiscard]] const std::vector<std::size_t>& axes() const { return axes_; }
  [[nodiscard]] const Shape& padded() const { return padded_; }

 private:
  /// Where the array starts within its borders.
  [[nodiscard]] std::size_t margin(std::size_t axis) const;
  /// Whether the border is a number other than 0, which no transform along another axis keeps.
  [[nodiscard]] bool is_filled(std::size_t axis) const;
  [[nodiscard]] Array with_border(const Array& x, std::size_t axis) const;

  ArraySpec spec_;
  Windows windows_;
  double cval_;
  std::vector<std::size_t> axes_;
  Shape padded_;
};

}  // namespace ndcl::detail
