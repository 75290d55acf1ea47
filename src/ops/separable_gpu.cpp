#include <algorithm>
#include <bit>
#include <limits>

#include "core/arithmetic.hpp"
#include "ops/separable_pass.hpp"
#include "process/machine.hpp"

namespace ndcl {
namespace {

using Slot = SeparablePass::Slot;

/// What one work item and one work group take on.
struct Tiling {
  std::size_t elements;
  std::size_t y;
  std::size_t z;
  std::size_t steps;
  std::size_t group;
  std::size_t buffers;
};

std::size_t tune(const CLapp& app, const std::string& name, std::size_t fallback) {
  return tuned(app, "separable.gpu." + name, fallback);
}

/// Of a few sizes of work group, the one that whole rows fill best.
std::size_t group_for(std::size_t vectors) {
  const auto waste = [vectors](std::size_t group) {
    return vectors > group ? 100 : 10 * (group % vectors) / group;
  };
  return std::ranges::min({128U, 96U, 160U, 192U}, {}, waste);
}

Tiling choose_tiling(const CLapp& app, const SeparablePass& pass, std::size_t widest_element) {
  Tiling tiling{};
  tiling.elements = std::max<std::size_t>(1, tune(app, "vector_bytes", gpu_vector_bytes) /
                                                 std::max(widest_element, pass.value_bytes()));
  while (pass.length[Slot::X] % tiling.elements != 0) tiling.elements /= 2;
  tiling.group = std::min(tune(app, "group", group_for(pass.length[Slot::X] / tiling.elements)),
                          app.device().max_work_group_size);

  // Larger tiles read less of their neighbours' rows, until registers or local memory run short.
  const std::size_t item_bytes =
      std::min<std::size_t>(112, app.device().local_memory_bytes / (tiling.group + 1));
  const std::size_t rows =
      std::max<std::size_t>(1, item_bytes / (tiling.elements * pass.value_bytes()));
  const bool has_y = pass.window[Slot::Y].filters();
  const bool has_z = pass.window[Slot::Z].filters();
  const std::size_t side = rows >= 16 ? 4 : rows >= 4 ? 2 : 1;
  tiling.y = has_y ? std::min(tune(app, "y", has_z ? side : std::min(rows, 2 * side)),
                              pass.length[Slot::Y])
                   : 1;
  tiling.z = has_z ? std::min(tune(app, "z", std::min<std::size_t>(rows / tiling.y, 7)),
                              pass.length[Slot::Z])
                   : 1;
  tiling.steps = tune(app, "steps", has_y || has_z ? 1 : std::min<std::size_t>(rows, 4));
  tiling.buffers = tune(app, "buffers", 1);
  return tiling;
}

}  // namespace

bool suits_gpu(const CLapp& app, const SeparablePass& pass) {
  const std::size_t y = pass.window[Slot::Y].size();
  const std::size_t z = pass.window[Slot::Z].size();
  return y * z <= tuned(app, "separable.gpu.max_tile_window", 9);
}

PassFunction make_gpu_pass(const CLapp& app, const SeparablePass& pass,
                           const detail::Hooks& hooks) {
  const Tiling tiling = choose_tiling(app, pass, hooks.widest_element());
  const std::size_t vectors = pass.length[Slot::X] / tiling.elements;
  const AxisWindow& along_x = pass.window[Slot::X];
  const std::size_t halo =
      vectors <= tiling.group ? 0
                              : divide_up(std::max(along_x.before, along_x.after), tiling.elements);
  const std::size_t own_columns = even_piece(vectors, tiling.group - 2 * halo);
  const std::size_t columns = own_columns + 2 * halo;

  const std::size_t segments = divide_up(vectors, own_columns);
  const std::size_t tiles = divide_up(pass.length[Slot::Y], tiling.y) *
                            divide_up(pass.length[Slot::Z], tiling.z) * pass.batch;
  const std::size_t march = even_piece(pass.length[Slot::T], tuned(app, "separable.gpu.march", 20));
  const std::size_t groups =
      segments * divide_up(tiles * divide_up(pass.length[Slot::T], march), tiling.group / columns);

  Defines defines = pass.defines(tiling.elements);
  add_window_defines(pass, defines);
  const bool is_small = hooks.input().shape.count() < std::numeric_limits<std::int32_t>::max() / 4;
  defines.insert({{"ALIGNED", "1"},
                  {"INDEX", is_small ? "int" : "long"},
                  {"TILE_Y", std::to_string(tiling.y)},
                  {"TILE_Z", std::to_string(tiling.z)},
                  {"STEPS", std::to_string(tiling.steps)},
                  {"GROUP", std::to_string(tiling.group)},
                  {"PREFETCHES", std::to_string(tuned(app, "separable.gpu.prefetches", 1))},
                  {"AHEAD", std::to_string(tuned(app, "separable.gpu.ahead", 1))},
                  {"BUFFERS", std::to_string(tiling.buffers)}});
  return PlanBuilder::share(
      [kernel = detail::HookedKernel(app, hooks, "ops/separable_gpu.cl", tiling.elements, defines),
       argument = PassArgument(pass, {columns, tiling.y, tiling.z, march}),
       cval = detail::typed_number(pass.dtype, pass.cval),
       grid = Grid{groups * tiling.group, tiling.group},
       halo](const Stream& stream, const NDArray& input, NDArray& output) mutable {
        kernel.launch(stream, grid, {input, overwrite(output), argument, cval, halo});
      });
}

}  // namespace ndcl
