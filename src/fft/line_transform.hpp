#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "ndcl/data/ndarray.hpp"
#include "ndcl/runtime/clapp.hpp"
#include "process/planner.hpp"

namespace ndcl::detail {

/// Real lines are transformed as pairs of values, to half their spectrum or from it.
enum class Halving { none, to_half, from_half };

/// The lines that one launch transforms; see kernels/fft/lines.cl.
struct Lines {
  DType dtype;
  std::size_t inner;
  std::size_t rest;
  std::size_t length;
  std::size_t outer;
  /// Where element 0 lies in a line, on both sides.
  std::size_t origin = 0;
  Halving halving = Halving::none;
  /// Whether a second transform follows. For real lines that is the way back.
  bool is_twice = false;
  /// How many of a result's last places are not written.
  std::size_t dropped = 0;
  /// Unless 0, real lines are the rows of planes of this height, and the launch also does the first
  /// stage of a transform down the columns, or the last of its inverse. What is left of that has
  /// rows `fold` times as long, which do not straddle a GPU's sectors as half spectra do.
  std::size_t folded_height = 0;
  static constexpr std::size_t fold = 4;

  [[nodiscard]] std::size_t count() const { return inner * rest * outer; }
  [[nodiscard]] bool is_real() const { return halving != Halving::none; }
  /// Whether the last transform gives half a spectrum.
  [[nodiscard]] bool gives_half() const {
    return halving == (is_twice ? Halving::from_half : Halving::to_half);
  }
  [[nodiscard]] std::size_t kept() const { return length + (gives_half() ? 1 : 0) - dropped; }

  bool operator==(const Lines&) const = default;
};

/// Of one transform. The inverse has the sign -1.
struct Scaling {
  double sign = 1;
  double scale = 1;
};

/// How a kernel goes about some lines.
struct LineCode {
  /// It follows kernels/fft/lines.cl.
  std::string source;
  Defines defines;
  Grid grid;
  std::vector<std::size_t> radices;
  /// In a pack; see kernels/fft/hooks.cl.
  std::size_t pairs = 1;
  /// For a CPU only.
  std::size_t local_bytes = 0;
};

/// Each shape of kernel has a largest prime radix, and a largest size for lines that it can take
/// `bytes` of side by side.
constexpr std::size_t max_cpu_prime = 61;
std::size_t max_cpu_size(const CLapp& app, DType dtype, bool has_chirp);
std::size_t max_gpu_size(const CLapp& app, std::size_t bytes);
/// How many tiles of that size a CPU has room for.
std::size_t cpu_tiles(const CLapp& app, DType dtype, std::size_t size);
LineCode cpu_code(const CLapp& app, const Lines& lines, std::size_t size, bool is_hooked);
LineCode gpu_code(const CLapp& app, const Lines& lines, std::size_t size, std::size_t most_items);

/// What the kernel is told about its lines.
struct LineTables {
  LineTables(const CLapp& app, const Lines& lines, const std::vector<std::size_t>& radices);

  /// The host's side of `Lines` in kernels/fft/lines.cl.
  struct Layout {
    cl_long inner, rest, count;
    cl_int length, size, origin, turn_bits, kept, is_real;
  } layout;
  NDArray roots;
  NDArray chirp;
  NDArray turns;
  NDArray steps;
};

/// What a launch does on one side of its long lines; see kernels/fft/modulation.cl.
struct Modulation {
  bool is_load;
  std::size_t inner;
  std::size_t size;
  std::size_t length;
  std::size_t origin = 0;
  /// May be null. A launch whose sign is not this one takes their conjugates.
  std::shared_ptr<const NDArray> factors{};
  double sign = 1;
};

/// One launch of the Fourier kernel, without generated hooks.
class LineTransform {
 public:
  /// The lengths of the launches that make up a transform of whole lines. Empty if one of its prime
  /// factors is too large for that.
  static std::vector<std::size_t> split(const CLapp& app, const Lines& lines);
  /// Whether one launch does it all.
  static bool fits(const CLapp& app, const Lines& lines);

  LineTransform(const CLapp& app, const Lines& lines, std::optional<Modulation> modulation = {});

  /// The inverse has the `sign` -1. The arrays may be the same unless the lines have a rest,
  /// or a modulation that moves their elements.
  void run(const Stream& stream, const NDArray& input, NDArray& output, double sign, double scale);

  [[nodiscard]] std::size_t table_bytes() const;

 private:
  struct Built {
    Kernel kernel;
    Grid grid;
    LineCode code;
  };

  std::optional<Modulation> modulation_;
  Built built_;
  LineTables tables_;
};

/// The same with hooks. `second` is for lines that are transformed twice.
PreparedPass make_line_pass(const CLapp& app, const Hooks& hooks, const Lines& lines, Scaling first,
                            Scaling second = {});

}  // namespace ndcl::detail
