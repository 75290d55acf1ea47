#include "ops/gather.hpp"

#include "ops/vector.hpp"
#include "process/machine.hpp"

namespace ndcl {

void add_gather(PlanBuilder& builder, const Gather& gather) {
  const DType dtype = builder.spec().dtype;
  const auto make = [gather, dtype](const CLapp& app, const detail::Hooks& hooks) {
    const Walk walk(gather.axes);
    std::size_t elements =
        vector_elements(app, std::max<std::size_t>(hooks.widest_element(), is_cpu(app) ? 1 : 4));
    const auto fills_vectors = [&] { return walk.row_length() % elements == 0; };
    while (!is_cpu(app) && !fills_vectors()) elements /= 2;
    const std::size_t rows = tuned(app, "gather.rows", is_cpu(app) ? 16 : 8);
    const std::size_t width = is_cpu(app) && !walk.transposes() ? 1024 : elements;

    Defines defines = vector_defines(dtype, elements);
    defines.insert({{"INDEX", index_type(app, std::max(hooks.input().shape.count(),
                                                       hooks.output().shape.count()))},
                    {"ROWS", std::to_string(rows)},
                    {"MISSING_VALUE", gather.missing}});
    detail::HookedKernel kernel(app, hooks, "ops/gather.cl", elements, defines);
    const Grid grid = kernel.grid(walk.pieces(width, rows), 16);
    return std::move(kernel).into_pass(grid, walk.table(), walk.rank(), width,
                                       detail::typed_number(dtype, gather.cval),
                                       fills_vectors() && may_stream(app, hooks.output()));
  };
  detail::Planner::of(builder).add_hooked_pass(
      gather.name, {walked_shape(gather.axes, builder.spec().shape.rank()), dtype}, make);
}

}  // namespace ndcl
