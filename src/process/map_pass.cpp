#include "process/map_pass.hpp"

#include "core/arithmetic.hpp"
#include "process/hooked_kernel.hpp"
#include "process/machine.hpp"
#include "process/vector.hpp"

namespace ndcl {

detail::PreparedPass make_map_pass(const CLapp& app, const detail::Hooks& hooks) {
  // Finding a pack takes as long as moving a cache line.
  const std::size_t elements = is_cpu(app) && hooks.only_moves()
                                   ? wide_elements(app, hooks.widest_element(), cpu_vector_bytes)
                                   : vector_elements(app, hooks.widest_element());
  const std::size_t count = hooks.output().shape.count();
  // An array that is broadcast and too large to stay in a near cache is read once for several of
  // its periods.
  constexpr std::size_t least_period = 1 << 14;
  const bool repeats = hooks.period() >= least_period;
  const std::size_t packs = tuned(app, "map.packs", !is_cpu(app) ? 1 : repeats ? 256 : 4096);
  // A GPU needs many items, which only a long period gives by itself.
  const std::size_t most_rounds = is_cpu(app) || hooks.period() >= 1 << 21 ? 16 : 4;
  const std::size_t rounds = repeats ? tuned(app, "map.rounds", most_rounds) : 1;
  const std::size_t period = (repeats ? hooks.period() : count + elements) / elements;
  Defines defines;
  add_numbers(defines, {{"LANES", elements}, {"PACKS", packs}, {"ROUNDS", rounds}});
  detail::HookedKernel kernel(app, hooks, "process/map.cl", elements, defines);
  const Grid grid =
      kernel.grid(divide_up(period, packs) * divide_up(count, period * elements * rounds));
  return std::move(kernel).into_pass(grid, count, period, may_stream(app, hooks.output()));
}

}  // namespace ndcl
