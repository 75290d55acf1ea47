#pragma once

#include <cstddef>

#include "ndcl/runtime/device.hpp"
#include "ndcl/runtime/stream.hpp"

namespace ndcl::detail {

/// The queue behind a Stream. It does not own the Runtime, so the Runtime's parts may hold it.
struct Queue {
  cl::CommandQueue handle;
  std::size_t number = 0;
  /// Expired once no Stream refers to it.
  std::weak_ptr<void> lease{};

  [[nodiscard]] Event mark() const;
  void wait_for(const Event& event) const;
  void finish() const;
};

cl::CommandQueue make_queue(const cl::Context& context, const Device& device, bool profile);

}  // namespace ndcl::detail
