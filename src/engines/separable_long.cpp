#include "core/arithmetic.hpp"
#include "engines/separable_pass.hpp"
#include "process/long_launch.hpp"

namespace ndcl {
namespace {

bool has_one_window(const CLapp& /*app*/, const SeparablePass& pass) {
  return std::ranges::count_if(pass.window, &AxisWindow::filters) == 1;
}

detail::PreparedPass make_long_pass(const CLapp& app, const SeparablePass& given,
                                    const detail::Hooks& hooks) {
  using Slot = SeparablePass::Slot;
  const SeparablePass pass = along_t(given);
  const std::size_t elements = is_cpu(app) && pass.length[Slot::X] > 1 ? pass.cpu_elements(app) : 1;
  constexpr std::size_t run = 8;
  Defines defines = pass.defines(app, elements);
  defines.emplace("RUN", std::to_string(run));
  detail::HookedKernel kernel(app, hooks, "engines/separable_long.cl", elements, defines);

  const Grid grid = kernel.grid(
      divide_up(pass.length[Slot::X], elements) * divide_up(pass.length[Slot::T], run) * pass.batch,
      16);
  const AxisWindow& window = pass.window[Slot::T];
  return std::move(kernel).into_pass(
      in_short_launches(app, grid, 4 * pass.operations()), PassArgument(pass),
      detail::typed_number(pass.dtype, pass.cval), weight_table(window, pass.dtype), window.before,
      window.size());
}

}  // namespace

const SeparableKernel longest_kernel{has_one_window, make_long_pass};

}  // namespace ndcl
