#include "ops/measure/bit_rows.hpp"

#include "core/promotion.hpp"
#include "data/axes.hpp"
#include "process/hooked_kernel.hpp"
#include "process/machine.hpp"
#include "process/vector.hpp"

namespace ndcl::detail {

BitRows::BitRows(const Shape& shape)
    : axis(shape.count() == 1 ? 0 : long_axes(shape).front()),
      length(shape[axis]),
      words(divide_up(length, 32)),
      rows(shape.count() / std::max<std::size_t>(1, length)) {}

void BitRows::add_packing(PlanBuilder& builder, bool marks_zeros) const {
  const std::string is_set = is_complex(builder.spec().dtype) ? "any(x != 0)" : "(x != 0)";
  builder.add({"", DType::uint8, marks_zeros ? "!" + is_set : is_set});
  const auto make = [own = *this](const CLapp& app, const Hooks& hooks) {
    const std::size_t elements = is_cpu(app) || own.length % 8 == 0 ? 8 : 1;
    Defines defines = vector_defines(DType::uint8, elements);
    defines["INDEX"] = index_type(app, 32 * own.all_words());
    HookedKernel kernel(app, hooks, "ops/measure/pack_bits.cl", elements, defines);
    const Grid grid = kernel.grid(own.all_words(), 256);
    return std::move(kernel).into_pass(grid, own.length, own.all_words());
  };
  StepBuilder::of(builder).add_hooked_pass("pack bits", {{words, rows}, DType::uint32}, make,
                                           false);
}

std::shared_ptr<const NDArray> BitRows::packed_aside(PlanBuilder& builder,
                                                     const std::string& condition) const {
  StepBuilder& step = StepBuilder::of(builder);
  const fusion::Value given = step.value();
  builder.add({"", DType::boolean, condition});
  add_packing(builder, false);
  const auto bits = std::make_shared<NDArray>();
  step.planner().scope.operands.push_back({bits, step.value()});
  step.go_on_from(given);
  return bits;
}

}  // namespace ndcl::detail
