#include "sandbox/binding/launcher.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "ndcl/core/error.hpp"
#include "runtime/check.hpp"
#include "runtime/group_limit.hpp"

namespace ndcl::detail {

void Launcher::check(const BoundLaunch& launch) const {
  const Device& device = app_.device();
  if (launch.local && launch.local->count() > group_limit(device, kernel_)) {
    throw UsageError(fmt::format("the work group {} is too large; {} allows this kernel {} items",
                                 to_string(*launch.local), device.name,
                                 group_limit(device, kernel_)));
  }
  auto local_bytes = query<cl_ulong>(clGetKernelWorkGroupInfo, kernel_.handle()(), device.handle(),
                                     CL_KERNEL_LOCAL_MEM_SIZE);
  for (const BoundValue& value : launch.values) {
    if (const auto* local = std::get_if<cl::LocalSpaceArg>(&value)) local_bytes += local->size_;
  }
  if (local_bytes > device.local_memory_bytes) {
    throw UsageError(fmt::format("the kernel needs {} of local memory, and {} has {}",
                                 format_bytes(local_bytes), device.name,
                                 format_bytes(device.local_memory_bytes)));
  }
}

const cl::Sampler& Launcher::sampler_for(std::size_t parameter, const SamplerSettings& settings) {
  cl::Sampler& sampler = samplers_[parameter];
  if (sampler() == nullptr) {
    sampler = cl::Sampler(create("creating a sampler", clCreateSampler, app_.context()(),
                                 static_cast<cl_bool>(settings.is_normalized), settings.addressing,
                                 settings.filter));
  }
  return sampler;
}

void Launcher::launch(const Stream& stream, const BoundLaunch& launch,
                      const std::vector<Argument>& arrays) {
  const cl::Buffer null;
  std::vector<Argument> arguments;
  arguments.reserve(launch.values.size());
  for (const BoundValue& bound : launch.values) {
    arguments.push_back(std::visit(
        [&]<class Value>(const Value& value) -> Argument {
          if constexpr (std::same_as<Value, ArrayIndex>) {
            return arrays[value.index];
          } else if constexpr (std::same_as<Value, SamplerSettings>) {
            return sampler_for(arguments.size(), value);
          } else if constexpr (std::same_as<Value, std::vector<std::byte>>) {
            return Argument(std::span(value));
          } else if constexpr (std::same_as<Value, std::nullptr_t>) {
            return null;
          } else {
            return value;
          }
        },
        bound));
  }
  Grid grid(launch.global);
  grid.local = launch.local;
  kernel_.launch(stream, grid, arguments);
}

Argument argument_for(const BoundArray& bound, Argument array) {
  return bound.image ? as_image(array, bound.layout.values) : array;
}

}  // namespace ndcl::detail
