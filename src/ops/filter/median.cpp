#include "ops/filter/median.hpp"

#include <algorithm>
#include <bit>

#include "engines/stencil.hpp"
#include "engines/stencil_layout.hpp"
#include "ops/filter/median_network.hpp"
#include "ops/filter/median_tiles.hpp"
#include "process/conversion.hpp"
#include "process/machine.hpp"

namespace ndcl {
namespace {

/// A network finds one fixed rank, and grows faster than its window.
bool suits_network(const CLapp& app, const StencilKernel& stencil, const Shape& box) {
  const bool count_varies = stencil.nan == NanPolicy::omit || shrinks(stencil.windows);
  return !count_varies && box.count() <= tuned(app, "median.max_network", 125);
}

void use_network(PlanBuilder& builder, StencilKernel& stencil, const Shape& box) {
  const CLapp& app = builder.app();
  const StencilLayout layout(builder, stencil.windows);
  const std::size_t depth = layout.depth();
  // More rows share more of their work, but the code grows with them.
  const Shape trimmed(std::span(box.begin(), box.significant_rank()));
  const std::size_t most_rows = tuned(app, "median.rows/" + to_string(trimmed),
                                      box.count() > 49 ? 2
                                      : is_cpu(app)    ? 4
                                                       : 8);
  stencil.rows = std::min(most_rows, std::bit_ceil(layout.axes()[1].length));
  stencil.kernel = "ops/filter/median_network.cl";
  stencil.defines = {{"NETWORK", median_network(box.count() / depth, depth, *stencil.rows)}};
  stencil.only_compares = true;
}

}  // namespace

void add_median(PlanBuilder& builder, Windows windows, double cval, NanPolicy nan) {
  const auto [shape, dtype] = builder.spec();
  trim_to_shape(windows, shape);
  const Shape box = window_shape("median", windows);
  if (box.count() == 1) return;

  StencilKernel stencil{.name = "median",
                        .kernel = "ops/filter/median_search.cl",
                        .windows = std::move(windows),
                        .output = dtype,
                        .cval = cval,
                        .nan = is_floating(dtype) ? nan : NanPolicy::propagate,
                        .defines = {{"KEY", size_of(dtype) == 8 ? "long" : "int"}},
                        .missing = "REAL_HIGHEST"};
  if (suits_network(builder.app(), stencil, box)) {
    use_network(builder, stencil, box);
  } else if (shape.count() > 0 &&
             (add_median_by_histogram(builder, stencil) || add_median_by_ranks(builder, stencil))) {
    return;
  }
  add_stencil(builder, std::move(stencil));
}

}  // namespace ndcl
