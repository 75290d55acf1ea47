#include "sandbox/simulator/listening.hpp"

#include "ndcl/core/path.hpp"
#include "sandbox/worker.hpp"

namespace ndcl::detail {

std::optional<std::string> tracer_file() {
  const std::filesystem::path path = sandbox_file("tracer.so");
  std::error_code absent;
  return exists(path, absent) ? std::optional(text_of(path)) : std::nullopt;
}

Listening::Listening(TraceListener& listener)
    : listen_(reinterpret_cast<Listen>(
          ndcl_load_function(tracer_file().value().c_str(), "ndcl_listen"))) {
  if (listen_ == nullptr)
    throw DeviceError("the sandbox's tracer does not load into this Oclgrind");
  listen_(&listener);
}

}  // namespace ndcl::detail
