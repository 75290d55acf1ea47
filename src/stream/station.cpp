#include "stream/station.hpp"

#include <fmt/format.h>

#include "process/planner.hpp"
#include "runtime/signature.hpp"

namespace ndcl::detail {

Station::Station(CLapp app, const Task& task, const Cut& cut)
    : app_(std::move(app)), plan_(make_plan(task, cut)) {}

Plan Station::make_plan(const Task& task, const Cut& cut) {
  std::map<std::size_t, std::size_t> cut_axes;
  for (std::size_t axis = 0; axis < cut.axes.size(); ++axis) {
    if (cut.axes[axis].is_cut()) cut_axes[axis] = cut.axes[axis].length;
  }
  Planner builder(app_, {cut.window(), task.input.dtype}, std::move(cut_axes));
  builder.add(task.head());
  for (const std::size_t axis : task.summed) {
    if (!cut.axes.at(axis).is_cut()) continue;
    masks_[axis] =
        std::make_shared<NDArray>(Shape().with(axis, cut.window()[axis]), DType::boolean);
    const DType dtype = builder.spec().dtype;
    builder.add({"keep core",
                 dtype,
                 fmt::format("is_core ? x : ({})neutral", opencl_type(dtype)),
                 {{"neutral", real_of(dtype), task.neutral}},
                 {{"is_core", masks_[axis]}}});
  }
  if (!task.summed.empty()) builder.add(task.steps[task.steps.size() - 1]);
  return builder.finish();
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
