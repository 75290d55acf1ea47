#pragma once

#include <optional>
#include <string>

#include "sandbox/tracer/listener.hpp"

namespace ndcl::detail {

/// The plugin's file, if this ndcl has one.
std::optional<std::string> tracer_file();

/// While it lives, the plugin tells the listener what kernels do. Throws DeviceError.
class Listening {
 public:
  explicit Listening(TraceListener& listener);
  Listening(const Listening&) = delete;
  Listening& operator=(const Listening&) = delete;
  ~Listening() { listen_(nullptr); }

 private:
  Listen listen_;
};

}  // namespace ndcl::detail
