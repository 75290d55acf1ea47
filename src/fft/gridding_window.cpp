#include "fft/gridding_window.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <unsupported/Eigen/SpecialFunctions>

#include "core/wide_real.hpp"

namespace ndcl::detail {
namespace {

constexpr std::size_t widest_window = 16;

}  // namespace

GriddingWindow::GriddingWindow(double tolerance, std::size_t rank) {
  // The error is largest for what lies near the image's edge, at up to a quarter cycle.
  const auto error = [&] {
    double worst = 0;
    for (int step = 0; step <= 16; ++step) worst = std::max(worst, aliasing(step / 64.0));
    return worst * std::sqrt(static_cast<double>(rank));
  };
  while (width_ < widest_window && error() > tolerance) ++width_;
}

// Beatty, Nishimura and Pauly, IEEE Transactions on Medical Imaging 24 (2005), 799.
double GriddingWindow::steepness() const {
  return std::numbers::pi * std::sqrt(std::pow(0.75 * static_cast<double>(width_), 2) - 0.8);
}

double GriddingWindow::weight(double distance) const {
  const double share = 2 * distance / static_cast<double>(width_);
  return Eigen::numext::bessel_i0(steepness() * std::sqrt(1 - share * share)) /
         Eigen::numext::bessel_i0(steepness());
}

double GriddingWindow::spectrum(double frequency) const {
  const auto width = static_cast<double>(width_);
  const double square =
      std::pow(steepness(), 2) - std::pow(std::numbers::pi * width * frequency, 2);
  const double root = std::sqrt(std::abs(square));
  return width * (square > 0 ? std::sinh(root) : std::sin(root)) / root /
         Eigen::numext::bessel_i0(steepness());
}

double GriddingWindow::aliasing(double frequency) const {
  double power = 0;
  for (int cycle = 1; cycle <= 20; ++cycle)
    power += std::pow(spectrum(cycle - frequency), 2) + std::pow(spectrum(cycle + frequency), 2);
  return std::sqrt(power) / spectrum(frequency);
}

// Newton's form of the polynomial through Chebyshev's points, multiplied out.
std::vector<double> GriddingWindow::polynomials(std::size_t columns) const {
  const std::size_t terms = degree() + 1;
  std::vector<double> points(terms);
  for (std::size_t n = 0; n < terms; ++n) {
    points[n] =
        std::cos(std::numbers::pi * (static_cast<double>(n) + 0.5) / static_cast<double>(terms));
  }
  std::vector<double> table(terms * columns);
  for (std::size_t cell = 0; cell < width_; ++cell) {
    const double middle = static_cast<double>(cell) + (1 - static_cast<double>(width_)) / 2;
    std::vector<WideReal> factors(terms);
    for (std::size_t n = 0; n < terms; ++n) factors[n] = weight(middle + points[n] / 2);
    for (std::size_t order = 1; order < terms; ++order) {
      for (std::size_t n = terms; n-- > order;)
        factors[n] = (factors[n] - factors[n - 1]) / (points[n] - points[n - order]);
    }
    for (std::size_t first = terms - 1; first-- > 0;) {
      for (std::size_t n = first; n + 1 < terms; ++n)
        factors[n] = factors[n] - points[first] * factors[n + 1];
    }
    for (std::size_t power = 0; power < terms; ++power)
      table[(degree() - power) * columns + cell] = factors[power].rounded();
  }
  return table;
}

}  // namespace ndcl::detail
