#include "runtime/runtime.hpp"

namespace ndcl::detail {

cl::CommandQueue make_queue(const cl::Context& context, const Device& device, bool profile) {
  const cl_command_queue_properties properties = profile ? CL_QUEUE_PROFILING_ENABLE : 0;
  return cl::CommandQueue(
      create("creating a queue", clCreateCommandQueue, context(), device.handle(), properties));
}

Runtime::Runtime(Device described, cl::Context opened, cl::CommandQueue queue, const AppOptions& options)
    : device(std::move(described)),
      context(std::move(opened)),
      main_queue(std::make_shared<Queue>(Queue{std::move(queue)})),
      sub_buffer_alignment(
          query<cl_uint>(clGetDeviceInfo, device.handle(), CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8),
      recorder(options.profile),
      pool(device, context, recorder),
      transfers(context, recorder, !device.shares_host_memory),
      programs(device, context, recorder, options.cache_folder.value_or(default_cache_folder())),
      queues_{main_queue} {}

// A driver's threads must not still be compiling or running when the process exits.
Runtime::~Runtime() {
  clFinish(main_queue->handle());
}

Stream Runtime::new_stream() {
  const std::scoped_lock lock(queues_mutex_);
  // A queue is drained when its last holder lets go, as `finish` can no longer reach it.
  const std::shared_ptr<Queue> queue(
      new Queue{make_queue(context, device, recorder.is_profiling()), ++queues_made_},
      [](const Queue* last) {
        clFinish(last->handle());
        delete last;
      });
  std::erase_if(queues_, [](const auto& old) { return old.expired(); });
  queues_.push_back(queue);
  return {shared_from_this(), queue};
}

void Runtime::finish() {
  std::unique_lock lock(queues_mutex_);
  const auto queues = queues_;
  lock.unlock();
  for (const auto& weak : queues) {
    if (const auto queue = weak.lock()) queue->finish();
  }
}

}  // namespace ndcl::detail
