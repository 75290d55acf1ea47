#include "ops/filter/median.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "engines/stencil.hpp"
#include "engines/stencil_layout.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/ops/pointwise/cast.hpp"
#include "ops/filter/median_network.hpp"
#include "ops/filter/median_tiles.hpp"
#include "process/conversion.hpp"
#include "process/hooked_kernel.hpp"
#include "process/machine.hpp"

namespace ndcl {
namespace {

constexpr int share_bits = 31;

/// The share of a window's values that come before the result. See RANK_OF in sort_key.cl.
std::size_t share_of(double percent) {
  const auto share = static_cast<std::size_t>(std::ceil(std::ldexp(percent / 100, share_bits)));
  return std::min(share, (std::size_t{1} << share_bits) - 1);
}

/// A network finds one fixed rank, and grows faster than its window.
bool suits_network(const CLapp& app, const StencilKernel& stencil, std::size_t taps) {
  const bool count_varies = stencil.nan == NanPolicy::omit || shrinks(stencil.windows);
  return !count_varies && taps <= tuned(app, "median.max_network", 125);
}

/// More rows share more of their work, but the code and the registers grow with them.
std::size_t usual_rows(const CLapp& app, std::size_t taps) {
  if (taps > (has_few_registers(app) ? 27 : 49)) return 2;
  return is_cpu(app) || (has_few_registers(app) && taps > 9) ? 4 : 8;
}

void use_network(PlanBuilder& builder, StencilKernel& stencil, const Shape& box, std::size_t rank) {
  stencil.kernel = "ops/filter/median_network.cl";
  stencil.only_compares = true;
  stencil.operations_per_tap = 32;
  if (stencil.taps) {
    stencil.defines = {{"NETWORK", median_network(stencil.taps->size(), 1, 1, rank)},
                       {"FOOTPRINT_TAPS", std::to_string(stencil.taps->size())}};
    return;
  }
  const CLapp& app = builder.app();
  const StencilLayout layout(builder, stencil.windows);
  const std::size_t depth = layout.depth();
  const Shape trimmed(std::span(box.begin(), box.significant_rank()));
  const std::size_t most_rows =
      tuned(app, "median.rows/" + to_string(trimmed), usual_rows(app, box.count()));
  stencil.rows = std::min(most_rows, std::bit_ceil(layout.axes()[1].length));
  stencil.defines = {{"NETWORK", median_network(box.count() / depth, depth, *stencil.rows, rank)}};
}

/// Those places that a footprint has beyond the array are marked, which takes a floating type.
bool marks_missing(const Neighbourhood& places) {
  return places.taps && shrinks(places.windows);
}

}  // namespace

void check_rank_filter(RankFilter filter, const ArraySpec& input) {
  if (!filter.places.taps) trim_to_shape(filter.places.windows, input.shape);
  window_shape(filter.name, filter.places.windows);
  if (marks_missing(filter.places) && is_integer(input.dtype) && size_of(input.dtype) == 8) {
    throw UsageError(filter.name +
                     ": with a footprint and border=shrink, cast 64-bit integers to another type");
  }
}

void add_rank_filter(PlanBuilder& builder, RankFilter filter) {
  const auto [shape, given] = builder.spec();
  auto& [windows, taps] = filter.places;
  if (!taps) trim_to_shape(windows, shape);
  const Shape box = window_shape(filter.name, windows);
  if (box.count() == 1) return;
  const bool marks = marks_missing(filter.places);
  const DType dtype = marks ? averaging_type(given) : given;
  convert(builder, dtype);

  const std::size_t share = share_of(filter.percent);
  const std::size_t count = taps ? taps->size() : box.count();
  StencilKernel stencil{.name = filter.name,
                        .kernel = "ops/filter/median_search.cl",
                        .windows = windows,
                        .output = dtype,
                        .cval = filter.cval,
                        .nan = is_floating(dtype) ? filter.nan : NanPolicy::propagate,
                        .taps = taps,
                        .defines = {{"KEY", size_of(dtype) == 8 ? "long" : "int"},
                                    {"RANK_SHARE", std::to_string(share)},
                                    {"HAS_FOOTPRINT", detail::flag(taps.has_value())}},
                        .missing = marks ? "" : "REAL_HIGHEST",
                        // A trip over the window for each bit.
                        .operations_per_tap = 48.0 * static_cast<double>(size_of(dtype))};
  if (suits_network(builder.app(), stencil, count)) {
    use_network(builder, stencil, box, count * share >> share_bits);
  } else if (!taps && shape.count() > 0 &&
             (add_median_by_histogram(builder, stencil) || add_median_by_ranks(builder, stencil))) {
    return;
  }
  add_stencil(builder, std::move(stencil));
  if (dtype != given) builder.add(Cast({given}));
}

}  // namespace ndcl
