#include "stream/station.hpp"

#include <fmt/format.h>

#include "ndcl/process/plan_builder.hpp"
#include "runtime/signature.hpp"

namespace ndcl::detail {
namespace {

/// Replaces the elements where a mask is false. The plan sees later changes to the mask.
class KeepCore final : public Process {
 public:
  KeepCore(std::shared_ptr<const NDArray> mask, double neutral)
      : mask_(std::move(mask)), neutral_(neutral) {}

  [[nodiscard]] std::string text() const override { return "keep core"; }

 private:
  void build(PlanBuilder& builder) const override {
    const DType dtype = builder.spec().dtype;
    builder.add({text(),
                 dtype,
                 fmt::format("is_core ? x : ({})neutral", opencl_type(dtype)),
                 {{"neutral", real_of(dtype), neutral_}},
                 {{"is_core", mask_}}});
  }

  std::shared_ptr<const NDArray> mask_;
  double neutral_;
};

}  // namespace

Station::Station(CLapp app, const Task& task, const Cut& cut)
    : app_(std::move(app)),
      plan_(with_masks(task, cut).plan(app_, {cut.window(), task.input.dtype})) {}

Pipeline Station::with_masks(const Task& task, const Cut& cut) {
  Pipeline steps = task.head();
  if (task.summed.empty()) return steps;
  for (const std::size_t axis : task.summed) {
    if (!cut.axes.at(axis).is_cut()) continue;
    masks_[axis] =
        std::make_shared<NDArray>(Shape().with(axis, cut.window()[axis]), DType::boolean);
    steps.append(KeepCore(masks_[axis], task.neutral));
  }
  return steps.append(Pipeline({task.steps.back()}));
}

void Station::add_lanes(std::size_t count) {
  while (lanes_.size() < count) {
    const Stream stream = app_.new_stream();
    const auto allocated = [&](const ArraySpec& spec) {
      NDArray array = NDArray::pinned(stream, spec.shape, spec.dtype);
      static_cast<void>(array.buffer(stream, Access::overwrite));
      return array;
    };
    lanes_.push_back({stream, allocated(plan_.input()), allocated(plan_.output())});
  }
}

void Station::run(std::size_t lane, const Slab& slab, const Source& source, const Target& target) {
  auto& [stream, input, output] = lanes_.at(lane);
  try {
    source.fetch(stream, slab.inputs, input);
    input.upload(stream);
    // Kernels that waited for this upload would hold up those of the other lanes.
    stream.finish();
    {
      const std::scoped_lock lock(plan_mutex_);
      for (const auto& [axis, mask] : masks_) {
        const auto flags = mask->overwrite<bool>();
        for (std::size_t i = 0; i < flags.size(); ++i)
          flags[i] = i >= slab.core_start[axis] && i < slab.core_start[axis] + slab.core[axis];
      }
      plan_.run(stream, input, output);
      stream.finish();
    }
    target.deliver(stream, slab.output, output);
  } catch (...) {
    // A transfer may be using the caller's memory.
    clFinish(stream.queue()());
    throw;
  }
}

}  // namespace ndcl::detail
