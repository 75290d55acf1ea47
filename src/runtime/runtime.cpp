#include "runtime/runtime.hpp"

#include <cstdlib>

#include "core/text.hpp"
#include "runtime/device_defaults.hpp"
#include "runtime/pocl_cache.hpp"
#include "runtime/tuning_table.hpp"
#include "system/machine.hpp"

namespace ndcl::detail {
namespace {

std::size_t default_memory_bound() {
  const std::string text = system::environment("NDCL_MEMORY");
  return text.empty() ? 0 : blaming("NDCL_MEMORY", [&] { return parse_bytes(text); });
}

}  // namespace

Runtime::Runtime(Device described, cl::Context opened, cl::CommandQueue queue,
                 const AppOptions& options)
    : device(std::move(described)),
      context(std::move(opened)),
      main_queue(std::make_shared<Queue>(Queue{std::move(queue)})),
      sub_buffer_alignment(
          query<cl_uint>(clGetDeviceInfo, device.handle(), CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8),
      waits_to_release_sub_buffers(pocl::drives(device.platform) &&
                                   std::strtol(device.driver.c_str(), nullptr, 10) >= 7),
      memory_bound(options.memory > 0 ? options.memory : default_memory_bound()),
      progress(options.progress),
      for_doubles(options.for_doubles),
      recorder(options.profile),
      pool(device, context, recorder),
      transfers(context, recorder, !device.shares_host_memory),
      programs(device, context, recorder, options),
      tuning(defaults_for(device)) {
  if (pocl::drives(device.platform) && !pocl::settle_cache().empty())
    warnings.push_back(pocl::settle_cache());
  queues_.push_back(main_queue);
  TuningTable table(options.tuning_file.value_or(default_tuning_file()));
  for (const auto& [name, value] : table.values_for(device)) {
    if (!tuning_candidates(name).empty()) tuning.set(name, value);
  }
  if (!table.problem().empty()) warnings.push_back(table.problem());
}

// A driver's threads must not still be compiling or running when the process exits.
Runtime::~Runtime() {
  for (const auto& queue : queues_) clFinish(queue->handle());
}

Stream Runtime::new_stream() {
  const std::scoped_lock lock(queues_mutex_);
  auto idle = std::find_if(queues_.begin() + 1, queues_.end(),
                           [](const auto& queue) { return queue->lease.expired(); });
  if (idle == queues_.end()) {
    idle = queues_.insert(
        idle, std::make_shared<Queue>(
                  Queue{make_queue(context, device, recorder.is_profiling()), queues_.size()}));
  }
  const std::shared_ptr<void> lease = std::make_shared<bool>();
  (*idle)->lease = lease;
  return {shared_from_this(), *idle, lease};
}

void Runtime::finish() {
  std::unique_lock lock(queues_mutex_);
  const auto queues = queues_;
  lock.unlock();
  for (const auto& queue : queues) queue->finish();
}

}  // namespace ndcl::detail
