#include "ops/fft_check.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <complex>
#include <numbers>

#include "core/arithmetic.hpp"
#include "ndcl/core/error.hpp"
#include "ops/vector.hpp"
#include "process/machine.hpp"
#include "runtime/signature.hpp"

namespace ndcl {
namespace {

/// For each transformed axis in turn, complex factors as pairs of numbers.
struct Factors {
  std::vector<double> signal;
  std::vector<double> spectrum;
};

/// A wave halfway between two frequencies has no zero in its spectrum, which is 1 + i cot.
void add_axis(Factors& factors, std::size_t length, const Transform& transform) {
  const double sign = transform.is_inverse ? -1 : 1;
  const double step = std::numbers::pi / static_cast<double>(length);
  const double scale = transform.normalizes ? 1 / static_cast<double>(length) : 1;
  const std::size_t half_bins = 2 * (length / 3) + 1;
  for (std::size_t i = 0, phase = 0; i < length; ++i, phase = (phase + half_bins) % (2 * length)) {
    const std::complex<double> wave = std::polar(1.0, sign * step * static_cast<double>(phase));
    const double distance = static_cast<double>(half_bins) - 2 * static_cast<double>(i);
    factors.signal.insert(factors.signal.end(), {wave.real(), wave.imag()});
    factors.spectrum.insert(factors.spectrum.end(),
                            {scale, scale * sign / std::tan(step * distance / 2)});
  }
}

}  // namespace

void check_transform(const CLapp& app, const Transform& transform,
                     const detail::PassFunction& run) {
  Factors factors;
  double count = 1;
  for (const std::size_t length : transform.lengths) {
    add_axis(factors, length, transform);
    count *= static_cast<double>(length);
  }
  const double typical = transform.normalizes ? 1 / std::sqrt(count) : std::sqrt(count);
  const double tolerance = transform.dtype == DType::complex64 ? 1e-3 : 1e-10;

  const ArraySpec spec = transform.spec();
  const Program program =
      app.compile("#include <ndcl/ops/fft_check.cl>", {{"REAL", opencl_type(real_of(spec.dtype))}});
  const std::size_t group = std::min<std::size_t>(64, app.device().max_work_group_size);
  const Grid grid = in_groups(spec.shape.count(), group);
  NDArray signal(spec);
  NDArray spectrum(spec);
  NDArray is_wrong({1}, DType::int32);
  program.launch("make_signal", grid, overwrite(signal), spec.shape,
                 table_of(factors.signal, spec.dtype));
  run(app, signal, spectrum);
  program.launch("compare", grid, spectrum, spec.shape, table_of(factors.spectrum, spec.dtype),
                 typical, tolerance, is_wrong);
  if (is_wrong.read<int>()[0] == 0) return;
  throw DeviceError(
      fmt::format("{} (driver {}) gets a known Fourier transform of length {} wrong, so ndcl does "
                  "not use it; choose another device or another version of the driver",
                  app.device().name, app.device().driver, fmt::join(transform.lengths, "x")));
}

}  // namespace ndcl
