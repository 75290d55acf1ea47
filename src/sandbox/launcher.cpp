#include "sandbox/launcher.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "ndcl/core/error.hpp"
#include "runtime/check.hpp"
#include "runtime/group_limit.hpp"

namespace ndcl::detail {
namespace {

Argument as_argument(const Scalar& scalar) {
  return dispatch(scalar.dtype, [&]<class T>(T /*unused*/) {
    using Real = std::conditional_t<std::is_arithmetic_v<T>, T, double>;
    return Argument(scalar.value.as<Real>());
  });
}

}  // namespace

Launcher::Launcher(const CLapp& app, Kernel kernel, const BoundCall& bound)
    : kernel_(std::move(kernel)), grid_(bound.global), values_(bound.values) {
  const Device& device = app.device();
  grid_.local = bound.local;
  if (bound.local && bound.local->count() > group_limit(device, kernel_)) {
    throw UsageError(fmt::format("the work group {} is too large; {} allows this kernel {} items",
                                 to_string(*bound.local), device.name,
                                 group_limit(device, kernel_)));
  }

  auto local_bytes = query<cl_ulong>(clGetKernelWorkGroupInfo, kernel_.handle()(), device.handle(),
                                     CL_KERNEL_LOCAL_MEM_SIZE);
  for (std::size_t index = 0; index < values_.size(); ++index) {
    if (const auto* local = std::get_if<cl::LocalSpaceArg>(&values_[index]))
      local_bytes += local->size_;
    if (const auto* sampler = std::get_if<SamplerSettings>(&values_[index])) {
      samplers_[index] = cl::Sampler(create("creating a sampler", clCreateSampler, app.context()(),
                                            static_cast<cl_bool>(sampler->is_normalized),
                                            sampler->addressing, sampler->filter));
    }
  }
  if (local_bytes > device.local_memory_bytes) {
    throw UsageError(fmt::format("the kernel needs {} of local memory, and {} has {}",
                                 format_bytes(local_bytes), device.name,
                                 format_bytes(device.local_memory_bytes)));
  }
}

void Launcher::launch(const Stream& stream, const std::vector<Argument>& arrays) {
  std::vector<Argument> arguments;
  arguments.reserve(values_.size());
  for (const BoundValue& bound : values_) {
    arguments.push_back(std::visit(
        [&]<class Value>(const Value& value) -> Argument {
          if constexpr (std::same_as<Value, ArrayIndex>) {
            return arrays[value.index];
          } else if constexpr (std::same_as<Value, Scalar>) {
            return as_argument(value);
          } else if constexpr (std::same_as<Value, SamplerSettings>) {
            return samplers_.at(arguments.size());
          } else if constexpr (std::same_as<Value, std::vector<std::byte>>) {
            return Argument(std::span(value));
          } else {
            return value;
          }
        },
        bound));
  }
  kernel_.launch(stream, grid_, arguments);
}

}  // namespace ndcl::detail
