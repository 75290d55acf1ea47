#pragma once

#include <cstddef>
#include <vector>

namespace ndcl::detail {

/// The Kaiser-Bessel window that spreads a sample over a grid of at least twice the image's size.
class GriddingWindow {
 public:
  /// The narrowest whose aliases stay within the tolerance.
  GriddingWindow(double tolerance, std::size_t rank);

  /// In cells.
  [[nodiscard]] std::size_t width() const { return width_; }
  [[nodiscard]] std::size_t degree() const { return width_ + 2; }

  /// Its Fourier transform, at a frequency in cycles per cell.
  [[nodiscard]] double spectrum(double frequency) const;

  /// For each power from the highest down, a row of `columns` coefficients. Column i gives the
  /// weight of the window's ith cell, as the first one's offset goes from -1 to 1.
  [[nodiscard]] std::vector<double> polynomials(std::size_t columns) const;

 private:
  [[nodiscard]] double steepness() const;
  /// At a distance in cells. It is 1 at 0.
  [[nodiscard]] double weight(double distance) const;
  [[nodiscard]] double aliasing(double frequency) const;

  std::size_t width_ = 2;
};

}  // namespace ndcl::detail
