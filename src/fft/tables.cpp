#include "fft/tables.hpp"

#include <numbers>

#include "data/host_cast.hpp"

namespace ndcl::detail {

std::complex<double> root_of_unity(std::size_t step, std::size_t steps) {
  // Whole quarters are exact, so that a signal's zeros stay zeros.
  const std::size_t quarters = 4 * (step % steps);
  std::complex<double> root =
      std::polar(1.0, -std::numbers::pi / 2 * static_cast<double>(quarters % steps) /
                          static_cast<double>(steps));
  for (std::size_t turn = 0; turn < quarters / steps; ++turn) root = {root.imag(), -root.real()};
  return root;
}

Roots stage_roots(std::span<const std::size_t> radices) {
  Roots roots;
  std::size_t done = 1;
  for (const std::size_t radix : radices) {
    for (std::size_t input = 1; input < radix; ++input) {
      for (std::size_t k = 0; k < done; ++k)
        roots.push_back(root_of_unity(input * k, done * radix));
    }
    done *= radix;
  }
  return roots;
}

Roots split_roots(std::size_t steps, int bits) {
  const std::size_t low = std::size_t{1} << bits;
  Roots roots;
  for (std::size_t step = 0; step < low; ++step) roots.push_back(root_of_unity(step, steps));
  for (std::size_t step = 0; step < steps; step += low) roots.push_back(root_of_unity(step, steps));
  return roots;
}

Roots chirp(std::size_t length) {
  Roots roots(length);
  for (std::size_t j = 0, square = 0; j < length; square = (square + 2 * j++ + 1) % (2 * length))
    roots[j] = root_of_unity(square, 2 * length);
  return roots;
}

Roots chirp_filter(std::size_t length, std::size_t size) {
  Roots filter = chirp(length);
  filter.resize(size);
  for (std::size_t j = 0; j < length; ++j)
    filter[(size - j) % size] = filter[j] = std::conj(filter[j]);
  return filter;
}

NDArray roots_as(Roots roots, DType dtype) {
  const Shape shape{roots.size()};
  return cast_on_host({shape, std::move(roots)}, dtype);
}

}  // namespace ndcl::detail
