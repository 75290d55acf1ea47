#include "process/map_pass.hpp"

#include "core/arithmetic.hpp"
#include "process/hooked_kernel.hpp"
#include "process/machine.hpp"

namespace ndcl {

detail::PreparedPass make_map_pass(const CLapp& app, const detail::Hooks& hooks) {
  const std::size_t elements = vector_elements(app, hooks.widest_element());
  const std::size_t packs = tuned(app, "map.packs", is_cpu(app) ? 4096 : 1);
  detail::HookedKernel kernel(app, hooks, "process/map.cl", elements,
                              {{"PACKS", std::to_string(packs)}});
  const std::size_t count = hooks.output().shape.count();
  const Grid grid = kernel.grid(divide_up(count, elements * packs));
  return std::move(kernel).into_pass(grid, count, may_stream(app, hooks.output()));
}

}  // namespace ndcl
