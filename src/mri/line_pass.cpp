#include "mri/line_pass.hpp"

#include <fmt/format.h>

#include <limits>

#include "core/arithmetic.hpp"
#include "data/host_cast.hpp"
#include "fft/butterflies.hpp"
#include "fft/tables.hpp"
#include "mri/mask.hpp"
#include "ndcl/mri/encoding.hpp"
#include "process/machine.hpp"

namespace ndcl::detail {

/// The stages of a transform, as in kernels/mri/lines.cl.
struct Radices {
  std::size_t first = 1;
  std::size_t middle = 1;
  std::size_t last = 1;
};

namespace {

constexpr std::size_t max_length = 2048;

/// Two stages if neither needs a radix above `preferred`, or else three. Unset for a length with a
/// prime factor above `max_radix`, or above `max_length`.
std::optional<Radices> radices_for(std::size_t length, std::size_t preferred) {
  if (length > max_length) return std::nullopt;
  // The smallest largest radix wins, down to the preferred; then the fewest stages; then evenness.
  std::optional<Radices> best;
  const auto cost = [&](const Radices& r) {
    return std::tuple(std::max(r.last, preferred), r.middle > 1, r.last, r.middle);
  };
  for (std::size_t last = 1; last <= max_radix; ++last) {
    for (std::size_t first = 1; first <= last; ++first) {
      const Radices radices{first, length / (first * last), last};
      const bool is_ordered =
          radices.middle == 1 || (radices.middle >= first && radices.middle <= last && first > 1);
      if (first * radices.middle * last == length && is_ordered &&
          (!best || cost(radices) < cost(*best)))
        best = radices;
    }
  }
  return best;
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
    const std::size_t single = acquisition.is_padded && !is_cpu(app) ? 32 : 20;
    radices = radices_for(length, tuned(app, "mri.radix", element_bytes == 8 ? single : 12));
    if (!radices) return;

    lanes = vector_elements(app, element_bytes / 2);
    if (!is_cpu(app)) {
      items = length / radices->first;
      const std::size_t group = tuned(app, "mri.group", radices->first >= 16 ? 256 : 128);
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
           lanes * (length + length / radices.value().last) * element_bytes <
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

Kernel kernel_for(const Acquisition& acquisition, const LineWork& work, const Tiling& tiling) {
  const bool cpu = is_cpu(acquisition.app);
  const DType real = real_of(acquisition.kspace.dtype);
  const Radices& radices = tiling.radices.value();
  const std::string name =
      fmt::format("lines{}{}{}{}{}", work.expands ? "_expand" : "",
                  work.is_forward ? "_forward" : "", work.weight ? "_mask" : "",
                  work.is_inverse ? "_inverse" : "", work.combines ? "_combine" : "");
  Defines defines{{"NAME", name},
                  {"REAL", opencl_type(real)},
                  {"PART", opencl_type(real) + (cpu ? std::to_string(tiling.lanes) : "")}};
  add_numbers(
      defines,
      {{"LENGTH", tiling.length},
       {"SPACE_LENGTH", work.space_length.value_or(tiling.length)},
       {"FIRST", radices.first},
       {"MIDDLE", radices.middle},
       {"LAST", radices.last},
       {"LANES", tiling.lanes},
       {"HALF_LANES", tiling.lanes / 2},
       {"SETS", work.expands || work.combines ? acquisition.maps->shape()[Encoding::set_axis] : 1},
       {"IS_CONTIGUOUS", tiling.is_contiguous()},
       {"WEIGHTS_VARY", weights_vary(acquisition, work)},
       {"EXPANDS", work.expands},
       {"FORWARD", work.is_forward},
       {"WEIGHS", work.weight.has_value()},
       {"INVERSE", work.is_inverse},
       {"COMBINES", work.combines}});
  const std::string source = fmt::format(
      "#include <ndcl/mri/lines.cl>\n{}#include <ndcl/mri/lines_{}.cl>\n",
      butterfly_source({radices.first, radices.middle, radices.last}, real == DType::float64),
      cpu ? "cpu" : "gpu");
  return acquisition.app.compile(source, defines).kernel(name);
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
      kernel_(kernel_for(acquisition, work, tiling)),
      weights_(weights_for(acquisition, work, tiling)),
      roots_(roots_of_unity(tiling.length, acquisition.kspace.dtype)) {}

std::optional<std::size_t> LinePass::lower_group_limit() const {
  const std::size_t limit = kernel_.max_work_group_size();
  return limit < grid_.local.value_or(Shape()).count() ? std::optional(limit) : std::nullopt;
}

void LinePass::operator()(const NDArray& from, NDArray& to) {
  kernel_.launch(acquisition_.app, grid_, from, overwrite(to), *acquisition_.maps, weights_, roots_,
                 acquisition_.frames, inner_, outer_,
                 acquisition_.kspace.shape[Encoding::coil_axis], tiles_);
}

}  // namespace ndcl::detail
