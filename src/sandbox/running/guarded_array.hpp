#pragma once

#include <string>
#include <vector>

#include "sandbox/binding/binding.hpp"

namespace ndcl::detail {

/// A kernel's array between two zones that it must not touch.
class GuardedArray {
 public:
  /// An image has no zones.
  /// It starts with `stored`, if that is given in the place of its own values.
  GuardedArray(const BoundArray& bound, std::size_t guard_bytes, const NDArray* stored);

  /// Fills the zones with a byte, and an output with its first values or else with that byte.
  void reset(std::byte poison);

  /// Gives an array that is changed in place its first values again.
  void restore();

  /// For one launch.
  Argument argument(const Stream& stream);

  /// As they are stored.
  [[nodiscard]] NDArray values() const;
  [[nodiscard]] bool is_unchanged() const;

  /// Says in words where the zones have changed since `reset`.
  [[nodiscard]] std::vector<std::string> stray_writes() const;

 private:
  [[nodiscard]] NDArray body();

  const BoundArray& bound_;
  std::size_t guard_bytes_;
  std::optional<NDArray> start_;
  /// Bytes, or for an image the array as it is.
  NDArray memory_;
  cl::Buffer buffer_;
  std::byte poison_{};
};

}  // namespace ndcl::detail
