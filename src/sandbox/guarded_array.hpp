#pragma once

#include <string>
#include <vector>

#include "sandbox/binding.hpp"

namespace ndcl::detail {

/// A kernel's array between two zones that it must not touch.
class GuardedArray {
 public:
  /// An image has no zones.
  GuardedArray(const BoundArray& bound, std::size_t guard_bytes);

  /// Fills the zones with a byte, and an output with its first values or else with that byte.
  void reset(std::byte poison);

  /// Gives an array that is changed in place its first values again.
  void restore();

  /// For one launch.
  Argument argument(const Stream& stream);

  [[nodiscard]] NDArray values() const;

  /// Says in words where the zones have changed since `reset`.
  [[nodiscard]] std::vector<std::string> stray_writes() const;

 private:
  [[nodiscard]] NDArray body();

  const BoundArray& bound_;
  std::size_t guard_bytes_;
  /// Bytes, or for an image the array as it is.
  NDArray memory_;
  cl::Buffer buffer_;
  std::byte poison_{};
};

}  // namespace ndcl::detail
