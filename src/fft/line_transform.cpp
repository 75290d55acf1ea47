#include "fft/line_transform.hpp"

#include <bit>
#include <unsupported/Eigen/FFT>

#include "fft/butterflies.hpp"
#include "fft/factors.hpp"
#include "fft/tables.hpp"
#include "process/hooked_kernel.hpp"
#include "process/machine.hpp"

namespace ndcl::detail {
namespace {

/// A GPU moves memory in pieces of this many bytes.
constexpr std::size_t sector_bytes = 32;

/// The length itself, or that of the convolution which stands in for its transform.
std::size_t size_for(const CLapp& app, std::size_t length) {
  const bool is_smooth = prime_factors(length).front() <=
                         (is_cpu(app) ? max_cpu_prime : tuned(app, "fft.max_prime", max_radix));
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

/// A GPU takes every other transform's radices in reverse, and a CPU has stages for any radix.
Roots root_table(const CLapp& app, const std::vector<std::size_t>& radices) {
  Roots table = stage_roots(radices);
  if (!is_cpu(app)) {
    std::ranges::copy(stage_roots(std::vector(radices.rbegin(), radices.rend())),
                      std::back_inserter(table));
    return table;
  }
  for (const std::size_t radix : radices) {
    for (std::size_t step = 0; step < radix; ++step) table.push_back(root_of_unity(step, radix));
  }
  return table;
}

Roots turn_table(const Lines& lines, int bits) {
  if (lines.rest > 1) return split_roots(lines.rest * lines.length, bits);
  Roots table(lines.is_real() ? lines.length + 1 : 0);
  for (std::size_t k = 0; k < table.size(); ++k) table[k] = root_of_unity(k, 2 * lines.length);
  for (std::size_t row = 0; row < lines.folded_height; ++row)
    table.push_back(root_of_unity(row / Lines::fold * (row % Lines::fold), lines.folded_height));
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

Defines defines_for(const CLapp& app, const Modulation& modulation) {
  return {{"MODULATES", modulation.is_load ? "LOAD" : "STORE"},
          {"HAS_FACTORS", flag(modulation.factors != nullptr)},
          {"INNER", is_cpu(app) ? "modulation.inner" : std::to_string(modulation.inner)},
          {"LINE", is_cpu(app) ? "modulation.size" : std::to_string(modulation.size)}};
}

/// What `build` makes of the code for the device, once its kernel can take the code's grid.
auto build_for(const CLapp& app, const Lines& lines, bool is_hooked, const auto& build) {
  const std::size_t size = size_for(app, lines.length);
  return within_group_limit(app, 256, [&](std::size_t limit) {
    LineCode code =
        is_cpu(app) ? cpu_code(app, lines, size, is_hooked) : gpu_code(app, lines, size, limit);
    code.defines["REAL"] = opencl_type(real_of(lines.dtype));
    add_numbers(code.defines, {{"IS_UNHOOKED", !is_hooked},
                               {"IS_TWICE", lines.is_twice},
                               {"PAIRS", code.pairs},
                               {"PACK_LANES", std::min(max_lanes, 2 * code.pairs)}});
    return build(std::move(code));
  });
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

bool LineTransform::fits(const CLapp& app, const Lines& lines) {
  if (lines.folded_height > 0)
    return fits_tile(app, lines.dtype, lines.length, Lines::fold * size_of(lines.dtype));
  return split(app, lines).size() == 1 &&
         (!is_cpu(app) || (!lines.is_real() && !lines.is_twice) ||
          cpu_tiles(app, lines.dtype, size_for(app, lines.length) + 1) > 1);
}

LineTables::LineTables(const CLapp& app, const Lines& lines,
                       const std::vector<std::size_t>& radices)
    : layout{as_long(lines.inner),
             as_long(lines.rest),
             as_long(lines.count()),
             as_int(lines.length),
             as_int(size_for(app, lines.length)),
             as_int(lines.origin),
             as_int(std::bit_width(lines.rest * lines.length) / 2),
             as_int(lines.kept()),
             lines.is_real() ? 1 : 0},
      roots(roots_as(root_table(app, radices), lines.dtype)),
      chirp(roots_as(chirp_table(lines.length, layout.size), lines.dtype)),
      turns(roots_as(turn_table(lines, layout.turn_bits), lines.dtype)),
      steps(is_cpu(app) ? step_table(radices, layout.size > layout.length) : NDArray()) {
  for (const NDArray* table : {&roots, &chirp, &turns, &steps}) table->upload(app);
}

LineTransform::LineTransform(const CLapp& app, const Lines& lines,
                             std::optional<Modulation> modulation)
    : modulation_(std::move(modulation)),
      built_(build_for(app, lines, false,
                       [&](LineCode code) {
                         if (modulation_) code.defines.merge(defines_for(app, *modulation_));
                         const Program program = app.compile(
                             "#include <ndcl/fft/lines.cl>\n" + code.source, code.defines);
                         return Built{program.kernel(is_cpu(app) ? "fft_cpu" : "fft_gpu"),
                                      code.grid, std::move(code)};
                       })),
      tables_(app, lines, built_.code.radices) {}

void LineTransform::run(const Stream& stream, const NDArray& input, NDArray& output, double sign,
                        double scale) {
  const auto launch = [&](const auto&... own) {
    built_.kernel.launch(stream, built_.grid, input, overwrite(output), tables_.layout, sign, scale,
                         1, 1, tables_.roots, tables_.chirp, tables_.turns, own...);
  };
  const std::size_t local_bytes = built_.code.local_bytes;
  const auto launch_with = [&](const auto&... hook) {
    local_bytes > 0 ? launch(tables_.steps, cl::Local(local_bytes), hook...) : launch(hook...);
  };
  if (!modulation_) return launch_with();
  const Modulation& own = *modulation_;
  const struct {
    cl_long inner, size, length, origin, sign;
  } numbers{as_long(own.inner), as_long(own.size), as_long(own.length), as_long(own.origin),
            sign == own.sign ? 1 : -1};
  const cl::Buffer none;
  launch_with(numbers, own.factors ? Argument(*own.factors) : Argument(none));
}

std::size_t LineTransform::table_bytes() const {
  return tables_.roots.bytes() + tables_.chirp.bytes() + tables_.turns.bytes() +
         tables_.steps.bytes();
}

PreparedPass make_line_pass(const CLapp& app, const Hooks& hooks, const Lines& lines, Scaling first,
                            Scaling second) {
  if (hooks.are_idle()) {
    // A CPU has one program for all of these.
    LineTransform transform(app, lines);
    const std::size_t bytes = transform.table_bytes();
    return {share([transform = std::move(transform), first](
                      const Stream& stream, const NDArray& input, NDArray& output) mutable {
              transform.run(stream, input, output, first.sign, first.scale);
            }),
            "", bytes};
  }
  struct Built {
    HookedKernel kernel;
    Grid grid;
    LineCode code;
  };
  Built built = build_for(app, lines, true, [&](LineCode code) {
    const auto pack = [&](bool is_real) { return code.pairs * (is_real ? 2 : 1); };
    add_numbers(code.defines, {{"LOAD_PACK", pack(lines.halving == Halving::to_half)},
                               {"MIDDLE_PACK", pack(lines.halving == Halving::from_half)},
                               {"STORE_PACK", pack(lines.is_real() && !lines.gives_half())}});
    return Built{{app, hooks, "fft/lines.cl", code.pairs, code.defines, code.source},
                 code.grid,
                 std::move(code)};
  });
  LineTables tables(app, lines, built.code.radices);
  const auto pass = [&](auto... own) {
    return std::move(built.kernel)
        .into_pass(built.grid, tables.layout, first.sign, first.scale, second.sign, second.scale,
                   std::move(tables.roots), std::move(tables.chirp), std::move(tables.turns),
                   std::move(own)...);
  };
  const std::size_t local_bytes = built.code.local_bytes;
  return local_bytes > 0 ? pass(std::move(tables.steps), cl::Local(local_bytes)) : pass();
}

}  // namespace ndcl::detail
