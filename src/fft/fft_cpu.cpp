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

/// See `first_line` in kernels/fft/fft_cpu.cl.
std::size_t count_tiles(const Lines& lines, std::size_t half) {
  if (lines.inner < half || lines.inner % half == 0) return divide_up(lines.count(), 2 * half);
  return lines.count() / lines.inner * divide_up(lines.inner, 2 * half);
}

}  // namespace

std::size_t max_cpu_size(const CLapp& app, DType dtype, bool has_chirp) {
  // A larger tile would leave the second-level cache. A convolution has more to lose outside one.
  const DType real = real_of(dtype);
  return has_chirp ? std::min<std::size_t>(32768, tile_room(app, real, least_lanes))
                   : std::min<std::size_t>(4096, tile_room(app, real, most_lanes(app, real)));
}

std::size_t cpu_tiles(const CLapp& app, DType dtype, std::size_t size) {
  return tile_room(app, real_of(dtype), least_lanes) / size;
}

LineCode cpu_code(const CLapp& app, const Lines& lines, std::size_t size, bool is_hooked) {
  const DType real = real_of(lines.dtype);
  const std::size_t places = lines.is_twice || lines.halving == Halving::from_half ? 2 * size + 2
                             : lines.is_real()                                     ? size + 1
                                                                                   : size;
  std::size_t lanes = most_lanes(app, real);
  while (tile_room(app, real, lanes) < places) lanes /= 2;
  LineCode code{butterfly_source({2, 3, 4, 5, 6, 8}, real == DType::float64) +
                    "#include <ndcl/fft/fft_cpu.cl>\n",
                {{"PART", opencl_type(real) + std::to_string(lanes)}, {"INDEX", "long"}},
                in_groups(count_tiles(lines, lanes / 2), 1),
                even_factors(size, 8),
                is_hooked && lines.inner % lanes == 0 ? lanes : lanes / 2,
                places * 2 * lanes * size_of(real)};
  // With hooks a program serves few passes anyway, and should be quick to compile.
  add_numbers(code.defines, {{"LANES", lanes},
                             {"HALF_LANES", lanes / 2},
                             {"MAX_PRIME", max_cpu_prime},
                             {"MAY_RUN_ALONG", !is_hooked || lines.inner == 1},
                             {"MAY_RUN_ACROSS", !is_hooked || lines.inner > 1},
                             {"MAY_BE_REAL", !is_hooked || lines.is_real()},
                             {"MAY_HAVE_CHIRP", !is_hooked || size > lines.length}});
  return code;
}

}  // namespace ndcl::detail
