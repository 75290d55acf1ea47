#include "cli/kspace_notes.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ndcl::cli {
namespace {

/// Among the first samples, so that it costs nothing for a large scan.
Position strongest_sample(const NDArray& samples) {
  constexpr std::size_t most = std::size_t{1} << 20;
  const auto find = [&]<class T>(const HostView<T>& values) {
    const std::span first(values.data(), std::min(values.size(), most));
    return std::ranges::max_element(first, {},
                                    [](T z) { return z.real() * z.real() + z.imag() * z.imag(); }) -
           first.begin();
  };
  return samples.shape().position_of(samples.dtype() == DType::complex64
                                         ? find(samples.read<std::complex<float>>())
                                         : find(samples.read<std::complex<double>>()));
}

bool peaks_in_a_corner(const KData& kspace) {
  const Shape& shape = kspace.array().shape();
  const Position peak = strongest_sample(kspace.array());
  return std::ranges::all_of(std::array{Axis::x, Axis::y}, [&](Axis name) {
    if (kspace.length(name) < 16) return false;
    const std::size_t axis = find_axis(kspace.axes(), name).value();
    return std::min(peak[axis], shape[axis] - peak[axis]) <= shape[axis] / 16;
  });
}

}  // namespace

void note_odd_kspace(const KData& kspace, const Process& method, bool has_samples) {
  const std::size_t x = kspace.length(Axis::x);
  const std::size_t y = kspace.length(Axis::y);
  if (const std::size_t coils = kspace.length(Axis::coil);
      coils > std::min(x, y) && std::min(x, y) > 1)
    fmt::print(stderr, "note: that is {} coils of {}x{} samples; check --axes\n", coils, x, y);

  const std::string text = method.text();
  const bool expects_centre = text.find("centered=true") != std::string::npos &&
                              text.find("opencliper") == std::string::npos;
  if (expects_centre && has_samples && kspace.array().count() > 0 && peaks_in_a_corner(kspace)) {
    fmt::print(stderr,
               "note: the k-space is strongest in a corner; if frequency 0 comes first, as from "
               "fft2, add centered=false\n");
  }
}

}  // namespace ndcl::cli
