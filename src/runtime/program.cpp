#include "ndcl/runtime/program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "ndcl/core/error.hpp"
#include "runtime/argument_binder.hpp"
#include "runtime/group_limit.hpp"
#include "runtime/runtime.hpp"

namespace ndcl {
namespace {

using detail::Runtime;

void check_grid(const Grid& grid, const std::string& kernel, std::size_t max_work_group_size) {
  if (grid.global.significant_rank() > 3) {
    throw UsageError(
        fmt::format("{}: a grid has at most 3 axes, but this one is {}; launch "
                    "shape.count() items and use ndcl_position",
                    kernel, to_string(grid.global)));
  }
  if (!grid.local) return;
  bool divides = grid.local->count() > 0;
  for (std::size_t axis = 0; divides && axis < grid.local->rank(); ++axis) {
    divides = grid.global[axis] % (*grid.local)[axis] == 0;
  }
  if (!divides || grid.local->count() > max_work_group_size) {
    throw UsageError(
        fmt::format("{}: the work group {} must divide the grid {} and have at most {} items",
                    kernel, to_string(*grid.local), to_string(grid.global), max_work_group_size));
  }
  if (grid.at_once % (*grid.local)[0] != 0) {
    throw UsageError(fmt::format("{}: the work group {} must divide a part of {} items", kernel,
                                 to_string(*grid.local), grid.at_once));
  }
}

}  // namespace

Kernel::Kernel(const Stream& stream, const cl::Program& program,
               std::shared_ptr<const detail::Signature> signature)
    : handle_(create("creating a kernel", clCreateKernel, program(), signature->name.c_str())),
      signature_(std::move(signature)),
      context_(Runtime::of(stream)->context()) {
  const Device& device = Runtime::of(stream)->device;
  max_work_group_size_ = std::min(device.max_work_group_size,
                                  query<std::size_t>(clGetKernelWorkGroupInfo, handle_(),
                                                     device.handle(), CL_KERNEL_WORK_GROUP_SIZE));
}

void Kernel::launch(const Stream& stream, const Grid& grid, std::span<const Argument> arguments) {
  Runtime& runtime = *Runtime::of(stream);
  if (runtime.context() != context_) {
    throw UsageError(signature_->name + " was built by another CLapp than this stream's");
  }
  check_grid(grid, signature_->name, group_limit(runtime.device, *this));
  const ArgumentBinder binder(handle_(), *signature_, stream, arguments);
  if (grid.global.count() == 0) return;

  const auto sizes = [](const Shape& shape) { return std::array{shape[0], shape[1], shape[2]}; };
  auto part = sizes(grid.global);
  const auto local = grid.local ? sizes(*grid.local) : part;
  const auto axes = static_cast<cl_uint>(std::clamp<std::size_t>(grid.global.rank(), 1, 3));
  const detail::Queue& queue = *Runtime::queue_of(stream);
  const std::size_t items = grid.global[0];
  for (std::array<std::size_t, 3> offset{}; offset[0] < items; offset[0] += part[0]) {
    part[0] = grid.at_once > 0 ? std::min(grid.at_once, items - offset[0]) : items;
    // A watchdog times all that a driver submits together.
    if (offset[0] > 0) check(clFlush(queue.handle()), signature_->name);
    runtime.recorder.issue({Activity::kernel, signature_->name}, queue, nullptr,
                           clEnqueueNDRangeKernel, handle_(), axes,
                           offset[0] > 0 ? offset.data() : nullptr, part.data(),
                           grid.local ? local.data() : nullptr);
  }
}

std::vector<std::string> Program::kernel_names() const {
  std::vector<std::string> names;
  for (const detail::Signature& signature : built_->signatures) names.push_back(signature.name);
  return names;
}

Kernel Program::kernel(std::string_view name) const {
  const auto found = std::ranges::find(built_->signatures, name, &detail::Signature::name);
  if (found == built_->signatures.end()) {
    throw UsageError(
        fmt::format("there is no kernel '{}'; {}", name, suggest(name, kernel_names())));
  }
  return {stream_, built_->handle, {built_, &*found}};
}

const std::string& Program::source() const& {
  return built_->source;
}

}  // namespace ndcl
