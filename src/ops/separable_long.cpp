#include <algorithm>
#include <bit>
#include <utility>

#include "core/arithmetic.hpp"
#include "ops/separable_pass.hpp"
#include "process/machine.hpp"

namespace ndcl {

PassFunction make_long_pass(const CLapp& app, const SeparablePass& given,
                            const detail::Hooks& hooks) {
  using Slot = SeparablePass::Slot;
  SeparablePass pass = given;
  if (pass.window[Slot::X].filters()) {
    pass.batch *= pass.length[Slot::T];
    pass.length[Slot::T] = std::exchange(pass.length[Slot::X], 1);
    pass.window[Slot::T] = std::exchange(pass.window[Slot::X], {});
  }
  const bool has_vectors = is_cpu(app) && pass.length[Slot::X] > 1;
  const std::size_t elements = has_vectors ? pass.cpu_elements() : 1;
  constexpr std::size_t run = 8;

  Defines defines = pass.defines(elements);
  defines.insert({{"ALIGNED", has_vectors ? "0" : "1"}, {"RUN", std::to_string(run)}});
  detail::HookedKernel kernel(app, hooks, "ops/separable_long.cl", elements, defines);

  const std::size_t items =
      divide_up(pass.length[Slot::X], elements) * divide_up(pass.length[Slot::T], run) * pass.batch;
  const std::size_t group =
      is_cpu(app) ? 1 : std::min<std::size_t>(128, kernel.max_work_group_size());
  const AxisWindow window = pass.window[Slot::T];
  return PlanBuilder::share([kernel = std::move(kernel), grid = Grid{round_up(items, group), group},
                             argument = PassArgument(pass, {}),
                             cval = detail::typed_number(pass.dtype, pass.cval),
                             before = window.before, size = window.size(),
                             headroom = detail::typed_number(
                                 pass.dtype, static_cast<double>(std::bit_ceil(window.size())))](
                                const Stream& stream, const NDArray& input,
                                NDArray& output) mutable {
    kernel.launch(stream, grid, {input, overwrite(output), argument, cval, before, size, headroom});
  });
}

}  // namespace ndcl
