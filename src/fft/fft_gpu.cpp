#include <fmt/format.h>

#include <bit>

#include "fft/butterflies.hpp"
#include "fft/factors.hpp"
#include "fft/line_transform.hpp"
#include "process/machine.hpp"
#include "runtime/signature.hpp"

namespace ndcl::detail {
namespace {

/// Local memory has room for this many complex numbers side by side in its banks.
constexpr std::size_t banks = 16;

/// From one line to the next in the tile. Items that are numbered across lines get other banks.
std::size_t pitch_for(std::size_t size, std::size_t lanes) {
  return round_up(size + size / banks, banks) + std::max<std::size_t>(1, banks / lanes);
}

/// The calls of STAGE in kernels/fft/fft_gpu.cl. A radix of 1 only copies. It stands in where the
/// butterflies of a line are too few to move whole sectors.
std::string stage_calls(const Lines& lines, const std::vector<std::size_t>& radices,
                        std::size_t size, std::size_t least_run) {
  struct Stage {
    std::size_t radix;
    std::size_t done;
    std::string_view to = "TILE";
  };
  std::vector<Stage> stages;
  if (lines.inner * lines.rest == 1 && size / radices.front() < least_run) stages.push_back({1, 1});
  for (int round = size > lines.length ? 2 : 1; round > 0; --round) {
    for (std::size_t done = 1; const std::size_t radix : radices)
      stages.push_back({radix, std::exchange(done, done * radix)});
    if (round == 2) stages.back().to = "FILTERED_TILE";
  }
  if (lines.inner == 1 && size / radices.back() < least_run) stages.push_back({1, 1});
  stages.back().to = "MEMORY";

  std::string calls;
  for (const auto& [radix, done, to] : stages)
    calls +=
        fmt::format("STAGE({}, {}, {}, {}) ", radix, done, calls.empty() ? "MEMORY" : "TILE", to);
  return calls;
}

}  // namespace

std::size_t max_gpu_size(const CLapp& app, std::size_t bytes) {
  return (local_room(app) / bytes - 2 * banks) * banks / (banks + 1);
}

LineKernel make_gpu_kernel(const CLapp& app, const Lines& lines, std::size_t size) {
  const std::size_t element = size_of(lines.dtype);
  const bool reads_along = lines.inner * lines.rest == 1;
  // One stage of the largest butterflies pays if it spares a third. Two of them do not.
  const bool has_two_large = size == 32 * 16 && lines.dtype == DType::complex64;
  const std::vector<std::size_t> radices =
      even_factors(size, tuned(app, "fft.radix", has_two_large ? 32 : 16));
  const std::size_t butterflies = size / radices.front();
  std::set<std::size_t> written(radices.begin(), radices.end());
  written.insert(1);
  const std::string source =
      fmt::format("#include <ndcl/fft/lines.cl>\n{}#include <ndcl/fft/fft_gpu.cl>\n",
                  butterfly_source(written, lines.dtype == DType::complex128));

  return within_group_limit(app, 256, [&](std::size_t limit) {
    const std::size_t wanted =
        std::max(std::bit_floor(tuned(app, "fft.group", 128) / butterflies),
                 reads_along ? 1 : tuned(app, "fft.row_bytes", 128) / element);
    std::size_t lanes = std::min(wanted, std::bit_floor(limit));
    while (lanes > 1 && lanes * pitch_for(size, lanes) * element > local_room(app)) lanes /= 2;
    const std::size_t group = std::min(round_up(lanes * butterflies, 32), std::bit_floor(limit));

    const std::string real = opencl_type(real_of(lines.dtype));
    Defines defines{{"REAL", real},
                    {"PART", real},
                    {"INDEX", index_type(app, (lines.count() + lanes) * lines.length)},
                    {"STAGES", stage_calls(lines, radices, size, tuned(app, "fft.least_run", 8))}};
    add_numbers(defines, {{"LENGTH", lines.length},
                          {"SIZE", size},
                          {"LANES", lanes},
                          {"GROUP", group},
                          {"PITCH", pitch_for(size, lanes)},
                          {"SKIPS", radices.front() % 2 == 0},
                          {"HAS_REST", lines.rest > 1},
                          {"READS_ALONG", reads_along},
                          {"WRITES_ALONG", lines.inner == 1}});
    return LineKernel{app.compile(source, defines).kernel("fft_gpu"),
                      in_groups(divide_up(lines.count(), lanes) * group, group), radices};
  });
}

}  // namespace ndcl::detail
