#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "core/arithmetic.hpp"
#include "engines/separable_pass.hpp"
#include "process/machine.hpp"
#include "process/vector.hpp"

namespace ndcl {

namespace {

/// What kernels/engines/separable_long.cl reads as `weights`.
std::vector<double> weight_table(const AxisWindow& window) {
  if (window.weights.empty()) return {1 / static_cast<double>(std::bit_ceil(window.size()))};
  std::vector<double> table = window.weights;
  table.push_back(0);
  std::partial_sum(window.weights.begin(), window.weights.end(), std::back_inserter(table));
  return table;
}

}  // namespace

detail::PreparedPass make_long_pass(const CLapp& app, const SeparablePass& given,
                                    const detail::Hooks& hooks) {
  using Slot = SeparablePass::Slot;
  SeparablePass pass = given;
  if (pass.window[Slot::X].filters()) {
    pass.batch *= pass.length[Slot::T];
    pass.length[Slot::T] = std::exchange(pass.length[Slot::X], 1);
    pass.window[Slot::T] = std::exchange(pass.window[Slot::X], {});
  }
  const std::size_t elements = is_cpu(app) && pass.length[Slot::X] > 1 ? pass.cpu_elements() : 1;
  constexpr std::size_t run = 8;
  Defines defines = pass.defines(app, elements);
  defines.emplace("RUN", std::to_string(run));
  detail::HookedKernel kernel(app, hooks, "engines/separable_long.cl", elements, defines);

  const Grid grid = kernel.grid(
      divide_up(pass.length[Slot::X], elements) * divide_up(pass.length[Slot::T], run) * pass.batch,
      16);
  const AxisWindow& window = pass.window[Slot::T];
  return std::move(kernel).into_pass(
      grid, PassArgument(pass), detail::typed_number(pass.dtype, pass.cval),
      table_of(weight_table(window), pass.dtype), window.before, window.size());
}

}  // namespace ndcl
