#include "ndcl/engines/truncated.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "core/arithmetic.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/engines/window.hpp"
#include "process/conversion.hpp"
#include "process/hooked_kernel.hpp"
#include "process/lazy/pass_op.hpp"
#include "process/machine.hpp"
#include "process/vector.hpp"

namespace ndcl::detail {
namespace {

/// The host's side of `lines_t` in kernels/engines/truncated.cl.
struct TruncatedLayout {
  std::size_t inner, length, outer;
  cl_int before, size, border;
};

/// That of `tiles_t` in kernels/engines/truncated_cpu.cl.
struct TruncatedTiles {
  /// A tile's values at each place, its places, and the lines that a core takes together.
  cl_int pitch, places, together;
  cl_float relative_doubt, absolute_doubt;
};

/// How far a sum in single precision may lie from that in double.
struct Doubt {
  double relative = 0, absolute = 0;
};

class TruncatedSum {
 public:
  TruncatedSum(AxisWindow window, double cval, DType source)
      : window_(std::move(window)), cval_(cval), source_(source) {}

  [[nodiscard]] const AxisWindow& window() const { return window_; }
  [[nodiscard]] DType result_type() const {
    return is_narrow() && bound() < 0x1p30 ? DType::int32 : DType::float64;
  }

  /// Nothing unless floats hold the values exactly, and seldom leave a doubt.
  [[nodiscard]] std::optional<Doubt> doubt_of_floats() const {
    if (!is_narrow() || !(bound() < 0x1p22) || cval_ != std::floor(cval_) ||
        std::abs(cval_) > 0x1p16)
      return std::nullopt;
    const double unit = std::ldexp(1, std::ilogb(0x1p23 / (bound() + 1)));
    if (std::ranges::all_of(window_.weights, [=](double w) { return std::fmod(w * unit, 1) == 0; }))
      return Doubt{};
    // A rounding for each term, one for the weights, and two for the comparison.
    const std::size_t terms = pairing() == 0 ? window_.size() : window_.size() / 2 + 1;
    const double error = static_cast<double>(terms + 4) * std::numeric_limits<float>::epsilon() / 2;
    const bool cancels = source_ == DType::int8 || source_ == DType::int16 || cval_ < 0 ||
                         std::ranges::min(window_.weights) < 0 || pairing() < 0;
    if (!cancels) return Doubt{.relative = error};
    if (error * bound() < 0.005) return Doubt{.absolute = error * bound()};
    return std::nullopt;
  }

  [[nodiscard]] PreparedPass on_gpu(const CLapp& app, const Hooks& hooks,
                                    const TruncatedLayout& lines) const {
    const std::size_t count = hooks.output().shape.count();
    Defines own = defines(DType::float64, 1);
    own["INDEX"] = index_type(app, count + window_.size());
    HookedKernel kernel(app, hooks, "engines/truncated_gpu.cl", 1, own);
    const Grid grid = kernel.grid(count);
    return std::move(kernel).into_pass(grid, lines, cval_,
                                       table_of(window_.weights, DType::float64));
  }

  [[nodiscard]] PreparedPass on_cpu(const CLapp& app, const Hooks& hooks,
                                    const TruncatedLayout& lines, DType real) const {
    constexpr std::size_t run = 8;
    constexpr std::size_t finished = 512;
    const std::size_t elements = register_bytes(app) / size_of(real);
    Defines own = defines(real, elements);
    add_numbers(own, {{"RUN", run}, {"FINISHED", finished}});
    HookedKernel kernel(app, hooks, "engines/truncated_cpu.cl", elements, own);

    // A window's rows fit the first-level cache, and a tile the second.
    constexpr std::size_t window_bytes = 20 << 10;
    constexpr std::size_t tile_bytes = 128 << 10;
    const std::size_t size = window_.size();
    const std::size_t widest =
        std::clamp<std::size_t>(std::bit_floor(window_bytes / size_of(real) / size),
                                size < 1024 ? run * elements : elements, finished);
    const std::size_t pitch = std::min(lines.inner, widest);
    const std::size_t strips = divide_up(lines.inner, pitch);
    const std::size_t cores = app.device().compute_units;
    const std::size_t room =
        std::min(tile_bytes / size_of(real), hooks.output().shape.count() / cores + 1);
    const std::size_t places = even_piece(lines.length, std::max(room / pitch, 2 * size));
    const std::size_t together = std::max<std::size_t>(1, room / (places * pitch));
    const std::size_t count =
        strips * divide_up(lines.length, places) * divide_up(lines.outer, together);

    const Doubt doubt = doubt_of_floats().value_or(Doubt{});
    const TruncatedTiles tiles{as_int(pitch), as_int(places), as_int(together),
                               static_cast<float>(doubt.relative),
                               static_cast<float>(doubt.absolute)};
    const std::size_t values = round_up(2 * finished + (places + size) * pitch, cpu_vector_bytes);
    const std::size_t busy = std::min(cores, count);
    return std::move(kernel).into_pass(
        in_groups(busy, 1), lines, tiles, typed_number(real, cval_),
        table_of(window_.weights, real), table_of(window_.weights, DType::float64),
        core_memory(real, values, busy), values, NDArray({1}, DType::uint32), count,
        may_stream(app, hooks.output()));
  }

 private:
  [[nodiscard]] bool is_narrow() const { return size_of(source_) <= 2; }

  /// Of a sum's magnitude, for a narrow source.
  [[nodiscard]] double bound() const {
    double total = 0;
    for (const double weight : window_.weights) total += std::abs(weight);
    return total * std::max(std::abs(cval_), size_of(source_) == 1 ? 0x1p8 : 0x1p16);
  }

  /// SciPy pairs the sides of a window where the weights allow it.
  [[nodiscard]] int pairing() const {
    const std::span before = std::span(window_.weights).first(window_.size() / 2);
    for (const int sign : {1, -1}) {
      const auto pairs = [=](double a, double b) {
        return std::abs(a - sign * b) <= std::numeric_limits<double>::epsilon();
      };
      if (window_.size() % 2 == 1 &&
          std::equal(before.begin(), before.end(), window_.weights.rbegin(), pairs))
        return sign;
    }
    return 0;
  }

  [[nodiscard]] Defines defines(DType real, std::size_t elements) const {
    Defines own = vector_defines(real, 1, elements);
    own["PAIRING"] = std::to_string(pairing());
    return own;
  }

  AxisWindow window_;
  double cval_;
  DType source_;
};

class TruncatedOp final : public PassOp {
 public:
  TruncatedOp(std::size_t axis, const AxisWindow& window, double cval, DType source)
      : PassOp("correlate", {axis}, window.before, window.border, window.weights, cval),
        sum_(window, cval, source) {}

  [[nodiscard]] std::vector<ArraySpec> outputs(Specs inputs) const override {
    return {{inputs[0].shape, sum_.result_type()}};
  }

  [[nodiscard]] Reach reach(Specs /*inputs*/, std::size_t axis) const override {
    return axis == axes().front() ? reach_of(sum_.window()) : Reach{};
  }

 private:
  void build(PlanBuilder& builder, Operands /*operands*/) const override {
    const ArraySpec result = outputs({&builder.spec(), 1}).front();
    const Shape& shape = result.shape;
    if (shape.count() == 0) return StepBuilder::of(builder).add_empty(result);
    const std::size_t axis = axes().front();
    const AxisWindow& window = sum_.window();
    const TruncatedLayout lines{
        shape.stride(axis),    shape[axis],           shape.count() / shape.stride(axis + 1),
        as_int(window.before), as_int(window.size()), static_cast<cl_int>(window.border)};
    const bool has_floats =
        is_cpu(builder.app()) && builder.app().device().has_double && sum_.doubt_of_floats();
    const DType real = has_floats ? DType::float32 : DType::float64;
    convert(builder, real);
    StepBuilder::of(builder).add_hooked_pass(
        fmt::format("{} along {}", text(), axis), result,
        [sum = sum_, lines, real](const CLapp& app, const Hooks& hooks) {
          return is_cpu(app) ? sum.on_cpu(app, hooks, lines, real) : sum.on_gpu(app, hooks, lines);
        });
  }

  TruncatedSum sum_;
};

}  // namespace

Array truncated_sums(const Array& x, std::size_t axis, const std::vector<double>& weights,
                     std::size_t before, Border border, double cval) {
  require_real("correlate", x.dtype());
  if (axis >= x.rank() || before >= weights.size() || weights.size() > max_window ||
      border == Border::shrink) {
    throw UsageError(fmt::format(
        "correlate: a window has up to {} places along one of the axes, and does not shrink",
        max_window));
  }
  const AxisWindow window{before, weights.size() - 1 - before, border, weights};
  const InMemory stored(x);
  return stored.through(std::make_shared<TruncatedOp>(
      stored.axis(axis), window, border == Border::constant ? cval : 0, x.dtype()));
}

}  // namespace ndcl::detail
