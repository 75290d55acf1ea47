#include "process/map_pass.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "process/hooks.hpp"
#include "process/machine.hpp"

namespace ndcl {

PlanBuilder::HookedPassMaker map_pass(const CLapp& app) {
  return [app](const detail::Hooks& hooks) {
    const bool cpu = is_cpu(app);
    const std::size_t vector_bytes = cpu ? cpu_vector_bytes : gpu_vector_bytes;
    const std::size_t elements = std::min(max_lanes, vector_bytes / hooks.widest_element());
    const std::size_t packs = tuned(app, "map.packs", cpu ? 4096 : 1);
    detail::HookedKernel kernel(app, hooks, "process/map.cl", elements,
                                {{"PACKS", std::to_string(packs)}, {"ALIGNED", cpu ? "0" : "1"}});

    const std::size_t count = hooks.output().shape.count();
    const std::size_t group = cpu ? 1 : std::min<std::size_t>(256, kernel.max_work_group_size());
    const Grid grid{round_up(divide_up(count, elements * packs), group), group};
    const bool streams = cpu && hooks.output().bytes() >= streaming_bytes;
    return PlanBuilder::share(
        [kernel = std::move(kernel), grid, count, streams](
            const Stream& stream, const NDArray& input, NDArray& output) mutable {
          kernel.launch(stream, grid, {input, overwrite(output), count, streams});
        });
  };
}

}  // namespace ndcl
