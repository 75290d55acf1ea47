#include "engines/count.hpp"

#include <utility>

#include "array/reduce_op.hpp"
#include "data/axes.hpp"
#include "ndcl/engines/gather.hpp"
#include "process/conversion.hpp"
#include "process/hooked_kernel.hpp"
#include "process/lazy/pass_op.hpp"
#include "process/machine.hpp"
#include "process/slab_merge.hpp"
#include "process/vector.hpp"

namespace ndcl {
namespace {

/// The host's side of `counting_t` in kernels/engines/count_cpu.cl and count_gpu.cl.
struct CountLayout {
  std::size_t length, outer, parts, bins;
};

void add_counts(PlanBuilder& builder, const std::vector<std::size_t>& axes, const Shape& result,
                std::size_t bins) {
  const CLapp& app = builder.app();
  const std::size_t outer = result.count() / bins;
  const std::size_t length = builder.spec().shape.count() / std::max<std::size_t>(1, outer);
  // Enough parts to keep the device busy, each with more elements than bins and worth a core's
  // start, and none too many for 32 bits.
  const std::size_t busy = parts_to_keep_busy(app, outer);
  const std::size_t least = std::max<std::size_t>(8 * bins, is_cpu(app) ? 1 << 16 : 0);
  const CountLayout layout{length, outer,
                           std::max(std::min(busy, length / least), (length >> 31) + 1), bins};
  bring_to_front(builder, axes);
  const auto make = [layout](const CLapp& device, const detail::Hooks& hooks) {
    std::size_t elements =
        vector_elements(device, std::max<std::size_t>(4, hooks.widest_element()));
    if (!is_cpu(device) && layout.length % elements != 0) elements = 1;
    Defines defines = vector_defines(DType::int32, elements);
    const std::size_t room = is_cpu(device) ? 16 << 10 : local_room(device);
    const bool is_local = round_up(layout.bins, 256) * sizeof(cl_uint) <= room;
    add_numbers(defines, {{"LOCAL_BINS", is_local ? round_up(layout.bins, 256) : 0},
                          {"AT_ONCE", tuned(device, "count.at_once", 4)}});
    detail::HookedKernel kernel(device, hooks,
                                is_cpu(device) ? "engines/count_cpu.cl" : "engines/count_gpu.cl",
                                elements, defines);
    const std::size_t group =
        is_cpu(device) ? 1
                       : std::min(tuned(device, "count.group", 256), kernel.max_work_group_size());
    return std::move(kernel).into_pass(in_groups(layout.outer * layout.parts * group, group),
                                       layout);
  };
  auto& step = detail::StepBuilder::of(builder);
  step.add_hooked_pass("count", {{result.count(), layout.parts}, DType::uint32}, make, false);
  if (layout.parts > 1) return add_whole_sum(builder, {1}, result);
  step.go_on_from({step.value().term, {result, DType::uint32}});
  convert(builder, DType::int64);
}

class CountOp final : public detail::PassOp, public detail::Piecewise {
 public:
  CountOp(std::vector<std::size_t> axes, std::size_t bins, std::size_t bin_axis)
      : PassOp("count", std::move(axes), bins, bin_axis), bins_(bins), bin_axis_(bin_axis) {}

  [[nodiscard]] std::vector<ArraySpec> outputs(Specs inputs) const override {
    return {{counted_shape(inputs[0].shape), DType::int64}};
  }

  [[nodiscard]] std::shared_ptr<const detail::SlabMerge> slab_merge(
      const ArraySpec& /*input*/) const override {
    const auto merge = [own = axes()](Array parts) {
      return detail::reduced(std::move(parts), Summary::sum, own, NanPolicy::propagate);
    };
    return std::make_shared<detail::SlabMerge>(detail::SlabMerge{axes(), 0, merge});
  }

 private:
  [[nodiscard]] Shape counted_shape(const Shape& input) const {
    return without_lengths(input, axes()).with(bin_axis_, bins_);
  }

  void build(PlanBuilder& builder, Operands /*operands*/) const override {
    add_counts(builder, axes(), counted_shape(builder.spec().shape), bins_);
  }

  std::size_t bins_;
  std::size_t bin_axis_;
};

}  // namespace

Array counting(Array places, const std::vector<std::size_t>& axes, std::size_t bins,
               std::size_t bin_axis) {
  const detail::InMemory stored(std::exchange(places, {}));
  return stored.through(std::make_shared<CountOp>(stored.axes(axes), bins, stored.free_axis()),
                        bin_axis);
}

std::size_t parts_to_keep_busy(const CLapp& app, std::size_t rows) {
  return divide_up(app.device().compute_units * tuned(app, "count.groups_per_unit", 8),
                   std::max<std::size_t>(1, rows));
}

void bring_to_front(PlanBuilder& builder, const std::vector<std::size_t>& axes) {
  const Shape& shape = builder.spec().shape;
  if (axes.empty() || without_lengths(shape, axes).stride(axes.back()) == 1) return;
  std::vector<GatherAxis> order = unmoved_axes(shape);
  std::stable_partition(order.begin(), order.end(), [&](const GatherAxis& axis) {
    return std::ranges::count(axes, axis.from) > 0;
  });
  add_gather(builder, "permute", order);
}

}  // namespace ndcl
