#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "ndcl/data/ndarray.hpp"
#include "ndcl/runtime/clapp.hpp"

namespace ndcl::detail {

struct Lines;

/// The discrete Fourier transform of a complex array along some axes, made ready for one device.
class FourierTransform {
 public:
  /// Gives an array to work in, which has its memory whenever the transform runs.
  using Lender = std::function<std::shared_ptr<NDArray>(const ArraySpec&)>;

  /// There is at least one axis, and each is longer than 1. `is_centered` puts the origins of both
  /// sides at n/2. Without a lender it has arrays of its own.
  FourierTransform(const CLapp& app, const ArraySpec& spec, const std::vector<std::size_t>& axes,
                   bool is_centered = false, Lender lend = {});

  /// Each multiplies by `scale`, and the inverse divides by nothing else. The arrays must differ,
  /// unless it `works_in_place`.
  void forward(const Stream& stream, const NDArray& input, NDArray& output, double scale = 1);
  void inverse(const Stream& stream, const NDArray& input, NDArray& output, double scale = 1);

  [[nodiscard]] bool works_in_place() const;
  [[nodiscard]] std::size_t scratch_bytes() const { return scratch_bytes_; }

 private:
  struct Pass {
    /// The inverse has the sign -1.
    std::function<void(const Stream&, const NDArray&, NDArray&, double sign, double scale)> run;
    bool works_in_place;
  };

  void add_axis(const CLapp& app, const Lines& axis, const Lender& lend);
  void add_convolution(const CLapp& app, const Lines& axis, const Lender& lend);
  void run(const Stream& stream, const NDArray& input, NDArray& output, double sign, double scale);

  std::vector<Pass> passes_;
  /// Null unless a pass after the first cannot work in place.
  std::shared_ptr<NDArray> spare_;
  std::size_t scratch_bytes_ = 0;
};

}  // namespace ndcl::detail
