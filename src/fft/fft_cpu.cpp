#include <fmt/format.h>

#include "fft/butterflies.hpp"
#include "fft/factors.hpp"
#include "fft/line_transform.hpp"
#include "process/machine.hpp"
#include "process/vector.hpp"
#include "runtime/signature.hpp"

namespace ndcl::detail {
namespace {

constexpr std::size_t least_lanes = 4;

/// As many as fill a register, so that a butterfly stays in the registers.
std::size_t most_lanes(const CLapp& app, DType real) {
  return std::max(least_lanes,
                  tuned(app, "fft.cpu.vector_bytes", register_bytes(app)) / size_of(real));
}

/// How many places of that many lines fit a tile.
std::size_t tile_room(const CLapp& app, DType real, std::size_t lanes) {
  // Some drivers keep a little of the local memory for themselves.
  return (app.device().local_memory_bytes - 1024) / (2 * lanes * size_of(real));
}

}  // namespace

std::size_t max_cpu_size(const CLapp& app, DType dtype, bool has_chirp) {
  // A larger tile would leave the second-level cache. A convolution has more to lose outside one.
  const DType real = real_of(dtype);
  return has_chirp ? std::min<std::size_t>(32768, tile_room(app, real, least_lanes))
                   : std::min<std::size_t>(4096, tile_room(app, real, most_lanes(app, real)));
}

LineKernel make_cpu_kernel(const CLapp& app, const Lines& lines, std::size_t size) {
  const DType real = real_of(lines.dtype);
  std::size_t lanes = most_lanes(app, real);
  while (tile_room(app, real, lanes) < size) lanes /= 2;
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
          even_factors(size, 8), size * 2 * lanes * size_of(real)};
}

}  // namespace ndcl::detail
