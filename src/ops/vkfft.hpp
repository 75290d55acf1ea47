#pragma once

#include <memory>
#include <vector>

#include "ndcl/data/ndarray.hpp"
#include "ndcl/runtime/clapp.hpp"

namespace ndcl {

/// A Fourier transform of the middle axes of an array seen as inner x lengths x outer.
struct Transform {
  /// VkFFT takes three axes, of which an inner one longer than 1 is one.
  static constexpr std::size_t max_axes = 3;

  DType dtype;
  std::size_t inner;
  std::vector<std::size_t> lengths;
  std::size_t outer;
  bool is_inverse;
  /// Whether an inverse is divided by the number of its elements.
  bool normalizes;

  [[nodiscard]] ArraySpec spec() const;
};

/// A transform made ready by VkFFT.
class VkFft {
 public:
  /// Throws DeviceError.
  VkFft(const CLapp& app, const Transform& transform);

  void operator()(const Stream& stream, const NDArray& input, NDArray& output);

  [[nodiscard]] std::size_t scratch_bytes() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace ndcl
