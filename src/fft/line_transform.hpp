#pragma once

#include <vector>

#include "ndcl/data/ndarray.hpp"
#include "ndcl/runtime/clapp.hpp"

namespace ndcl::detail {

/// The lines that one launch transforms; see kernels/fft/lines.cl.
struct Lines {
  DType dtype;
  std::size_t inner;
  std::size_t rest;
  std::size_t length;
  std::size_t outer;
  /// Where element 0 lies in a line, on both sides.
  std::size_t origin = 0;

  [[nodiscard]] std::size_t count() const { return inner * rest * outer; }
};

/// How a kernel goes about some lines.
struct LineKernel {
  Kernel kernel;
  Grid grid;
  std::vector<std::size_t> radices;
  /// For a CPU only.
  std::size_t local_bytes = 0;
};

/// Each shape of kernel has a largest prime radix, and a largest size for lines that it can take
/// `bytes` of side by side.
constexpr std::size_t max_cpu_prime = 61;
std::size_t max_cpu_size(const CLapp& app, DType dtype, bool has_chirp);
std::size_t max_gpu_size(const CLapp& app, std::size_t bytes);
LineKernel make_cpu_kernel(const CLapp& app, const Lines& lines, std::size_t size);
LineKernel make_gpu_kernel(const CLapp& app, const Lines& lines, std::size_t size);

/// One launch of the Fourier kernel.
class LineTransform {
 public:
  /// The lengths of the launches that make up a transform of whole lines. Empty if one of its prime
  /// factors is too large for that.
  static std::vector<std::size_t> split(const CLapp& app, const Lines& lines);

  LineTransform(const CLapp& app, const Lines& lines);

  /// The inverse has the `sign` -1. The arrays may be the same unless the lines have a rest.
  void run(const Stream& stream, const NDArray& input, NDArray& output, double sign, double scale);

  [[nodiscard]] std::size_t table_bytes() const;

 private:
  /// The host's side of `Lines` in kernels/fft/lines.cl.
  struct Layout {
    cl_long inner, rest, count;
    cl_int length, size, origin, turn_bits;
  };

  Layout layout_;
  LineKernel kernel_;
  NDArray roots_;
  NDArray chirp_;
  NDArray turns_;
  NDArray steps_;
};

}  // namespace ndcl::detail
