#include <fmt/format.h>

#include "fft/butterflies.hpp"
#include "fft/factors.hpp"
#include "fft/line_transform.hpp"
#include "process/machine.hpp"
#include "runtime/signature.hpp"

namespace ndcl::detail {
namespace {

/// The real and the imaginary parts of all lines at one place.
constexpr std::size_t slot_bytes = 2 * cpu_vector_bytes;

}  // namespace

std::size_t max_cpu_size(const CLapp& app, bool has_chirp) {
  // A larger tile would leave the second-level cache.
  constexpr std::size_t most = 4096;
  // Some drivers keep a little of the local memory for themselves.
  const std::size_t room = app.device().local_memory_bytes / slot_bytes - 8;
  return std::min(most, has_chirp ? room / 2 : room);
}

LineKernel make_cpu_kernel(const CLapp& app, const Lines& lines, std::size_t size) {
  const DType real = real_of(lines.dtype);
  const std::size_t lanes = vector_elements(app, size_of(real));
  const std::string source =
      fmt::format("#include <ndcl/fft/lines.cl>\n{}#include <ndcl/fft/fft_cpu.cl>\n",
                  butterfly_source({2, 3, 4, 5, 6, 8}, real == DType::float64));
  const Program program = app.compile(source, {{"REAL", opencl_type(real)},
                                               {"PART", opencl_type(real) + std::to_string(lanes)},
                                               {"INDEX", "long"},
                                               {"LANES", std::to_string(lanes)},
                                               {"HALF_LANES", std::to_string(lanes / 2)},
                                               {"MAX_PRIME", std::to_string(max_cpu_prime)}});
  return {program.kernel("fft_cpu"), in_groups(divide_up(lines.count(), lanes), 1),
          even_factors(size, 8), size * slot_bytes * (size > lines.length ? 2 : 1)};
}

}  // namespace ndcl::detail
