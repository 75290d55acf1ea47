#include "mri/line_pass.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <limits>

#include "core/arithmetic.hpp"
#include "data/host_cast.hpp"
#include "fft/butterflies.hpp"
#include "fft/factors.hpp"
#include "fft/tables.hpp"
#include "mri/mask.hpp"
#include "ndcl/mri/encoding.hpp"
#include "process/machine.hpp"
#include "process/vector.hpp"
#include "runtime/pocl_cache.hpp"

namespace ndcl::detail {

/// One for each stage of a transform. A GPU has three, of which any may be 1.
using Radices = std::vector<std::size_t>;

namespace {

constexpr std::size_t max_length = 2048;
/// A CPU's kernel has butterflies for these, and a loop for each other prime up to the last.
constexpr std::array<std::size_t, 7> cpu_butterflies{2, 3, 4, 5, 6, 7, 8};
constexpr std::size_t max_cpu_prime = 257;
/// PoCL's threads have room for so many, with which lines of up to 1024 share a program.
constexpr std::size_t least_pocl_slots = 4096;

/// Two stages if neither needs a radix above `preferred`, or else three. Unset for a length with a
/// prime factor above `max_radix`.
std::optional<Radices> gpu_radices(std::size_t length, std::size_t preferred) {
  // The smallest largest radix wins, down to the preferred; then the fewest stages; then evenness.
  std::optional<Radices> best;
  const auto cost = [&](const Radices& r) {
    return std::tuple(std::max(r[2], preferred), r[1] > 1, r[2], r[1]);
  };
  for (std::size_t last = 1; last <= max_radix; ++last) {
    for (std::size_t first = 1; first <= last; ++first) {
      const std::size_t middle = length / (first * last);
      const bool is_ordered = middle == 1 || (middle >= first && middle <= last && first > 1);
      if (first * middle * last == length && is_ordered &&
          (!best || cost({first, middle, last}) < cost(*best)))
        best = {first, middle, last};
    }
  }
  return best;
}

/// The largest comes last, where it has no twiddles.
std::optional<Radices> cpu_radices(std::size_t length) {
  if (length == 1) return Radices();
  Radices radices = even_factors(length, cpu_butterflies.back());
  std::ranges::reverse(radices);
  return radices.back() <= max_cpu_prime ? std::optional(radices) : std::nullopt;
}

}  // namespace

struct LinePass::Tiling {
  Tiling(const Acquisition& acquisition, std::optional<std::size_t> axis) {
    const CLapp& app = acquisition.app;
    const Shape& shape = acquisition.kspace.shape;
    const std::size_t volume = shape.stride(Encoding::coil_axis);
    const std::size_t element_bytes = size_of(acquisition.kspace.dtype);
    length = axis ? shape[*axis] : 1;
    inner = axis ? shape.stride(*axis) : volume;
    outer = volume / inner / length;
    if (length > max_length) return;
    if (is_cpu(app)) {
      radices = cpu_radices(length);
      lanes = std::max<std::size_t>(4, register_bytes(app) / (element_bytes / 2));
    } else {
      const std::size_t single = acquisition.is_padded ? 32 : 20;
      radices = gpu_radices(length, tuned(app, "mri.radix", element_bytes == 8 ? single : 12));
      if (!radices) return;
      items = length / radices->front();
      const std::size_t group = tuned(app, "mri.group", radices->front() >= 16 ? 256 : 128);
      lanes = std::max<std::size_t>(is_contiguous() ? 1 : 4, std::bit_floor(group / items));
      while (lanes > 1 && !fits(acquisition, element_bytes)) lanes /= 2;
      if (!fits(acquisition, element_bytes) ||
          (length > 1 && volume > std::numeric_limits<int>::max()))
        radices.reset();
    }
    tiles = is_contiguous() ? divide_up(outer, lanes) : divide_up(inner, lanes) * outer;
  }

  [[nodiscard]] bool is_contiguous() const { return inner == 1; }

  [[nodiscard]] bool fits(const Acquisition& acquisition, std::size_t element_bytes) const {
    return lanes * items <= acquisition.group_limit &&
           lanes * (length + length / radices.value().back()) * element_bytes <
               acquisition.app.device().local_memory_bytes;
  }

  std::size_t length;
  std::size_t inner;
  std::size_t outer;
  std::optional<Radices> radices;
  std::size_t lanes = 1;
  /// Work items for each line.
  std::size_t items = 1;
  std::size_t tiles = 0;
};

namespace {

using Tiling = LinePass::Tiling;

bool weights_vary(const Acquisition& acquisition, const LineWork& work) {
  const Shape& mask = acquisition.mask.shape();
  return work.weight && mask.stride(Encoding::coil_axis) > (work.axis ? mask[*work.axis] : 1);
}

/// The mask times the scale, in the order in which each tile reads it.
NDArray weights_for(const Acquisition& acquisition, const LineWork& work, const Tiling& tiling) {
  if (!work.weight) return {Shape{0}, real_of(acquisition.kspace.dtype)};
  const Shape& shape = acquisition.kspace.shape;
  const Shape& own = acquisition.mask.shape();
  const auto mask = cast_on_host(acquisition.mask, real_of(acquisition.kspace.dtype));
  const std::size_t volume = own.stride(Encoding::coil_axis);
  const bool varies = weights_vary(acquisition, work);
  const std::size_t lanes = varies ? tiling.lanes : 1;
  const std::size_t tiles = varies ? tiling.tiles : 1;
  const bool is_by_line = tiling.is_contiguous() && !is_cpu(acquisition.app);

  // Where each line starts in the mask.
  std::vector<std::size_t> starts(tiles * lanes);
  const std::size_t across = tiling.is_contiguous() ? tiling.outer : tiling.inner;
  for (std::size_t line = 0; varies && line < tiling.inner * tiling.outer; ++line) {
    const std::size_t index =
        line % tiling.inner + line / tiling.inner * tiling.inner * tiling.length;
    starts[line / across * round_up(across, lanes) + line % across] =
        index % shape[0] % own[0] + own[0] * (index / shape[0] % shape[1] % own[1] +
                                              own[1] * (index / shape[0] / shape[1] % own[2]));
  }
  const std::size_t step = work.axis && own[*work.axis] > 1 ? own.stride(*work.axis) : 0;

  NDArray weights({tiling.length * lanes, tiles, mask.count() / volume},
                  real_of(acquisition.kspace.dtype));
  const auto fill = [&]<class Real>(HostView<Real> values) {
    const auto factors = mask.template read<Real>();
    for (std::size_t row = 0; row < tiles * values.shape()[2]; ++row) {
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        const Real* const line =
            &factors[row / tiles * volume + starts[row % tiles * lanes + lane]];
        for (std::size_t i = 0; i < tiling.length; ++i)
          values(is_by_line ? lane * tiling.length + i : i * lanes + lane, row) =
              line[i * step] * static_cast<Real>(*work.weight);
      }
    }
  };
  weights.dtype() == DType::float32 ? fill(weights.overwrite<float>())
                                    : fill(weights.overwrite<double>());
  return weights;
}

NDArray roots_of_unity(std::size_t length, DType dtype) {
  Roots roots(length);
  for (std::size_t i = 0; i < length; ++i) roots[i] = root_of_unity(i, length);
  return roots_as(std::move(roots), dtype);
}

LinePass::Work work_for(const Acquisition& acquisition, const LineWork& work,
                        const Tiling& tiling) {
  return {as_int(tiling.length),
          as_int(work.space_length.value_or(tiling.length)),
          as_int(work.expands || work.combines ? acquisition.maps->shape()[Encoding::set_axis] : 1),
          tiling.is_contiguous(),
          weights_vary(acquisition, work),
          work.expands,
          work.is_forward,
          work.weight.has_value(),
          work.is_inverse,
          work.combines};
}

/// See `transform_tile` in kernels/mri/lines_cpu.cl.
NDArray cpu_table(const LinePass::Work& work, const Radices& radices) {
  std::vector<cl_int> table;
  const auto from_origin = [&](int place, int length) {
    return (place - length / 2 + work.length) % work.length;
  };
  for (int place = 0; place < work.length; ++place) {
    int slot = 0;
    for (int rest = from_origin(place, work.length); const std::size_t radix : radices) {
      slot = slot * as_int(radix) + rest % as_int(radix);
      rest /= as_int(radix);
    }
    table.push_back(slot);
  }
  for (int place = 0; place < work.space_length; ++place)
    table.push_back(from_origin(place, work.space_length));
  std::ranges::transform(radices, std::back_inserter(table), as_int);
  table.push_back(0);
  return int_table(std::move(table));
}

Program line_program(const Acquisition& acquisition, const Tiling& tiling,
                     const std::set<std::size_t>& butterflies, Defines defines) {
  const bool cpu = is_cpu(acquisition.app);
  const DType real = real_of(acquisition.kspace.dtype);
  defines.insert({{"REAL", opencl_type(real)},
                  {"PART", opencl_type(real) + (cpu ? std::to_string(tiling.lanes) : "")}});
  add_numbers(defines, {{"LANES", tiling.lanes}, {"HALF_LANES", tiling.lanes / 2}});
  return acquisition.app.compile(
      fmt::format("#include <ndcl/mri/lines.cl>\n{}#include <ndcl/mri/lines_{}.cl>\n",
                  butterfly_source(butterflies, real == DType::float64), cpu ? "cpu" : "gpu"),
      defines);
}

Kernel cpu_kernel(const Acquisition& acquisition, const LinePass::Work& work,
                  const Tiling& tiling) {
  const std::size_t slots = tiling.length * (1 + work.sets * (1 + work.expands + work.combines));
  const std::size_t capacity = pocl::drives(acquisition.app.device().platform)
                                   ? round_up(slots, least_pocl_slots)
                                   : std::bit_ceil(slots);
  Defines defines{{"EACH_RADIX(F)", fmt::format("F({})", fmt::join(cpu_butterflies, ") F("))}};
  add_numbers(defines, {{"MAX_PRIME", max_cpu_prime}, {"CAPACITY", capacity}});
  return line_program(acquisition, tiling, {cpu_butterflies.begin(), cpu_butterflies.end()},
                      defines)
      .kernel("lines");
}

Kernel gpu_kernel(const Acquisition& acquisition, const LinePass::Work& work,
                  const Tiling& tiling) {
  const Radices& radices = tiling.radices.value();
  const std::string name =
      fmt::format("lines{}{}{}{}{}", work.expands != 0 ? "_expand" : "",
                  work.forward != 0 ? "_forward" : "", work.weighs != 0 ? "_mask" : "",
                  work.inverse != 0 ? "_inverse" : "", work.combines != 0 ? "_combine" : "");
  Defines defines{{"NAME", name}};
  add_numbers(defines, {{"LENGTH", work.length},
                        {"SPACE_LENGTH", work.space_length},
                        {"FIRST", radices[0]},
                        {"MIDDLE", radices[1]},
                        {"LAST", radices[2]},
                        {"SETS", work.sets},
                        {"IS_CONTIGUOUS", work.is_contiguous},
                        {"WEIGHTS_VARY", work.weights_vary},
                        {"EXPANDS", work.expands},
                        {"FORWARD", work.forward},
                        {"WEIGHS", work.weighs},
                        {"INVERSE", work.inverse},
                        {"COMBINES", work.combines}});
  return line_program(acquisition, tiling, {radices.begin(), radices.end()}, defines).kernel(name);
}

Grid grid_for(const Acquisition& acquisition, const LineWork& work, const Tiling& tiling) {
  const std::size_t group = is_cpu(acquisition.app) ? 1 : tiling.lanes * tiling.items;
  const std::size_t coils = work.combines ? 1 : acquisition.kspace.shape[Encoding::coil_axis];
  return in_groups(tiling.tiles * coils * acquisition.frames.shape()[1] * group, group);
}

Shape frames_of(Shape shape) {
  for (std::size_t axis = 0; axis < Encoding::first_frame_axis; ++axis) shape = shape.with(axis, 1);
  return shape;
}

}  // namespace

NDArray frame_table(const Shape& kspace, const Shape& maps, const Shape& mask) {
  const Shape frames = frames_of(kspace);
  std::vector<std::uint32_t> table;
  for (std::size_t frame = 0; frame < frames.count(); ++frame) {
    for (const Shape& shape : {maps, mask})
      table.push_back(static_cast<std::uint32_t>(broadcast_index(frames_of(shape), frames, frame)));
  }
  return {{2, frames.count()}, std::move(table)};
}

bool LinePass::takes(const Acquisition& acquisition, std::size_t axis) {
  return tuned(acquisition.app, "mri.own_transform", 1) != 0 && Tiling(acquisition, axis).radices;
}

LinePass::LinePass(const Acquisition& acquisition, const LineWork& work)
    : LinePass(acquisition, work, Tiling(acquisition, work.axis)) {}

LinePass::LinePass(const Acquisition& acquisition, const LineWork& work, const Tiling& tiling)
    : acquisition_(acquisition),
      inner_(tiling.inner),
      outer_(tiling.outer),
      tiles_(tiling.tiles),
      grid_(grid_for(acquisition, work, tiling)),
      work_(work_for(acquisition, work, tiling)),
      kernel_((is_cpu(acquisition.app) ? cpu_kernel : gpu_kernel)(acquisition, work_, tiling)),
      table_(is_cpu(acquisition.app) ? cpu_table(work_, tiling.radices.value()) : NDArray()),
      weights_(weights_for(acquisition, work, tiling)),
      roots_(roots_of_unity(tiling.length, acquisition.kspace.dtype)) {}

std::optional<std::size_t> LinePass::lower_group_limit() const {
  const std::size_t limit = kernel_.max_work_group_size();
  return limit < grid_.local.value_or(Shape()).count() ? std::optional(limit) : std::nullopt;
}

void LinePass::operator()(const NDArray& from, NDArray& to) {
  const auto launch = [&](const auto&... further) {
    kernel_.launch(acquisition_.app, grid_, from, overwrite(to), *acquisition_.maps, weights_,
                   roots_, acquisition_.frames, inner_, outer_,
                   acquisition_.kspace.shape[Encoding::coil_axis], tiles_, further...);
  };
  is_cpu(acquisition_.app) ? launch(work_, table_) : launch();
}

}  // namespace ndcl::detail
