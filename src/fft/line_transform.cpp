#include "fft/line_transform.hpp"

#include <bit>
#include <unsupported/Eigen/FFT>

#include "fft/butterflies.hpp"
#include "fft/factors.hpp"
#include "fft/tables.hpp"
#include "process/machine.hpp"

namespace ndcl::detail {
namespace {

/// A GPU moves memory in pieces of this many bytes.
constexpr std::size_t sector_bytes = 32;

/// The length itself, or that of the convolution which stands in for its transform.
std::size_t size_for(const CLapp& app, std::size_t length) {
  const bool is_smooth = prime_factors(length).front() <= (is_cpu(app) ? max_cpu_prime : max_radix);
  return is_smooth ? length : smooth_length(2 * length - 1);
}

bool fits_tile(const CLapp& app, DType dtype, std::size_t length, std::size_t bytes) {
  const std::size_t size = size_for(app, length);
  return size <= (is_cpu(app) ? max_cpu_size(app, dtype, size > length) : max_gpu_size(app, bytes));
}

Roots chirp_table(std::size_t length, std::size_t size) {
  if (size == length) return {};
  Roots table = chirp(length);
  Roots spectrum;
  Eigen::FFT<double>().fwd(spectrum, chirp_filter(length, size));
  for (const auto& value : spectrum) table.push_back(value / static_cast<double>(size));
  return table;
}

Roots root_table(const std::vector<std::size_t>& radices) {
  Roots table = stage_roots(radices);
  for (const std::size_t radix : radices) {
    for (std::size_t step = 0; step < radix; ++step) table.push_back(root_of_unity(step, radix));
  }
  return table;
}

/// With which slot each in turn is exchanged, to move all elements from their order to their slots.
std::vector<cl_int> exchanges_for(const std::vector<cl_int>& slots) {
  std::vector<cl_int> partners(slots.size());
  for (std::size_t element = 0; element < slots.size(); ++element)
    partners[slots[element]] = as_int(element);
  for (std::size_t slot = 0; slot < slots.size(); ++slot) {
    // Its element has been moved on by the earlier exchanges.
    while (partners[slot] < as_int(slot)) partners[slot] = partners[partners[slot]];
  }
  return partners;
}

/// See kernels/fft/fft_cpu.cl. An element's slot has the digits of its number in reverse.
NDArray step_table(const std::vector<std::size_t>& radices, bool has_chirp) {
  std::vector<cl_int> table{0};
  for (const std::size_t radix : radices) {
    const std::vector<cl_int> slots = std::exchange(table, {});
    for (const cl_int slot : slots) {
      for (std::size_t digit = 0; digit < radix; ++digit)
        table.push_back(static_cast<cl_int>(digit * slots.size()) + slot);
    }
  }
  if (has_chirp) std::ranges::copy(exchanges_for(table), std::back_inserter(table));
  for (const std::size_t radix : radices) table.push_back(static_cast<cl_int>(radix));
  const Shape shape{table.size()};
  return {shape, std::move(table)};
}

}  // namespace

std::vector<std::size_t> LineTransform::split(const CLapp& app, const Lines& lines) {
  // Half sectors cost less than a further launch.
  const std::size_t least_bytes =
      std::max(size_of(lines.dtype), lines.inner > 1 ? sector_bytes / 2 : 0);
  if (fits_tile(app, lines.dtype, lines.length, least_bytes)) return {lines.length};
  const auto fits = [&](std::size_t length) {
    return fits_tile(app, lines.dtype, length, least_bytes);
  };
  const std::size_t longest =
      is_cpu(app) ? max_cpu_size(app, lines.dtype, false) : max_gpu_size(app, sector_bytes);
  for (const std::size_t limit : {longest, longest / 4}) {
    std::vector<std::size_t> lengths = even_factors(lines.length, limit);
    if (std::ranges::all_of(lengths, fits)) return lengths;
  }
  return {};
}

LineTransform::LineTransform(const CLapp& app, const Lines& lines)
    : layout_{static_cast<cl_long>(lines.inner),
              static_cast<cl_long>(lines.rest),
              static_cast<cl_long>(lines.count()),
              static_cast<cl_int>(lines.length),
              static_cast<cl_int>(size_for(app, lines.length)),
              static_cast<cl_int>(lines.origin),
              static_cast<cl_int>(std::bit_width(lines.rest * lines.length) / 2)},
      kernel_((is_cpu(app) ? make_cpu_kernel : make_gpu_kernel)(app, lines, layout_.size)),
      roots_(roots_as(root_table(kernel_.radices), lines.dtype)),
      chirp_(roots_as(chirp_table(lines.length, layout_.size), lines.dtype)),
      turns_(roots_as(
          lines.rest > 1 ? split_roots(lines.rest * lines.length, layout_.turn_bits) : Roots(),
          lines.dtype)),
      steps_(is_cpu(app) ? step_table(kernel_.radices, layout_.size > layout_.length) : NDArray()) {
  for (const NDArray* table : {&roots_, &chirp_, &turns_, &steps_}) table->upload(app);
}

void LineTransform::run(const Stream& stream, const NDArray& input, NDArray& output, double sign,
                        double scale) {
  const auto launch = [&](const auto&... own) {
    kernel_.kernel.launch(stream, kernel_.grid, input, overwrite(output), layout_, sign, scale,
                          roots_, chirp_, turns_, own...);
  };
  kernel_.local_bytes > 0 ? launch(steps_, cl::Local(kernel_.local_bytes)) : launch();
}

std::size_t LineTransform::table_bytes() const {
  return roots_.bytes() + chirp_.bytes() + turns_.bytes() + steps_.bytes();
}

}  // namespace ndcl::detail
