#pragma once

#include <cstddef>
#include <random>
#include <vector>

#include "ndcl/data/ndarray.hpp"
#include "ndcl/runtime/clapp.hpp"

#pragma GCC visibility push(default)
namespace ndcl {

/// A penalty g, known by its proximal step. It belongs to one thread, and may keep state from one
/// call to the next.
class Prior {
 public:
  virtual ~Prior() = default;

  /// Replaces x by the u that minimises |u - x|^2 / 2 + step * g(u), or by something near it.
  virtual void apply(NDArray& x, double step) = 0;
};

/// `weight` times the sum of the gradient's lengths along some axes. The gradient is the difference
/// to the next element, and at an axis's end 0, or that to the first element if the axes are
/// cyclic. A length d below `rounding` counts as d^2 / (2 rounding), as in Huber's penalty.
class TotalVariation final : public Prior {
 public:
  /// Each call takes `iterations` steps on the dual problem, from where the last call ended. Throws
  /// UsageError for a type that is not floating, or unless there are one to four axes.
  TotalVariation(const CLapp& app, const ArraySpec& spec, const std::vector<std::size_t>& axes,
                 double weight, std::size_t iterations = 2, bool is_cyclic = false,
                 double rounding = 0);

  void apply(NDArray& x, double step) override;

 private:
  TotalVariation(const CLapp& app, const Program& program, const ArraySpec& spec,
                 const std::vector<std::size_t>& axes, double weight, std::size_t iterations);

  CLapp app_;
  double weight_;
  double rounding_ = 0;
  std::size_t iterations_;
  cl_long4 strides_{};
  /// From each axis's first element to its last.
  cl_long4 spans_{};
  Kernel primal_;
  Kernel dual_;
  NDArray ends_;
  NDArray duals_;
  NDArray smooth_;
};

/// `weight` times the sum of the magnitudes of the detail coefficients in Daubechies' wavelet of
/// four taps. Each call moves the wavelet's grid by the next of a fixed series of shifts, so that
/// its blocks do not show.
class WaveletSparsity final : public Prior {
 public:
  /// It transforms those of the first three axes that are longer than 3. Throws UsageError for a
  /// type that is not floating.
  WaveletSparsity(const CLapp& app, const ArraySpec& spec, double weight);

  void apply(NDArray& x, double step) override;

 private:
  struct Level {
    cl_int4 lengths;
    Shape blocks;
    NDArray details;
    NDArray coarse;
  };
  WaveletSparsity(const CLapp& app, const Program& program, const ArraySpec& spec, double weight);

  CLapp app_;
  ArraySpec spec_;
  double weight_;
  Kernel analyse_;
  Kernel synthesise_;
  std::vector<Level> levels_;
  std::mt19937 shifts_;
};

/// `weight` times the sum of the singular values of each block of about 64 pixels, as a matrix of
/// pixels x frames. A block has up to 24 frames. Each call moves the blocks as the wavelet does.
class LocalLowRank final : public Prior {
 public:
  /// Space is those of the first three axes that come before `frame_axis`. Throws UsageError for a
  /// type that is not complex.
  LocalLowRank(const CLapp& app, const ArraySpec& spec, std::size_t frame_axis, double weight);

  void apply(NDArray& x, double step) override;

 private:
  CLapp app_;
  ArraySpec spec_;
  std::size_t frame_axis_;
  double weight_;
  Kernel kernel_;
  std::mt19937 shifts_;
};

}  // namespace ndcl
#pragma GCC visibility pop
