#include "ops/filter/convolve_fft.hpp"

#include <cmath>
#include <limits>

#include "core/promotion.hpp"
#include "engines/stencil.hpp"
#include "ndcl/array/reductions.hpp"
#include "ndcl/array/shaping.hpp"
#include "ndcl/core/error.hpp"
#include "ops/composing.hpp"
#include "ops/declarations.hpp"
#include "ops/filter/spectral_filter.hpp"
#include "process/lazy/layout.hpp"
#include "process/machine.hpp"
#include "process/step_builder.hpp"
#include "process/subroutines.hpp"

// A transform's errors are relative to the *scale* of all that is transformed together: its
// greatest magnitude, times the sum of the weights' magnitudes. A direct sum's are relative to the
// values of one window.

namespace ndcl {
namespace {

/// How far below the scale a window may lie. The errors then are those of a long direct sum.
constexpr double most_range = 256;
/// The same for single precision that is transformed in double.
constexpr double most_wide_range = 1e8;

/// A bound on the errors, as a part of the scale.
double noise_of(DType dtype) {
  return 8 * (real_of(dtype) == DType::float32 ? std::numeric_limits<float>::epsilon()
                                               : std::numeric_limits<double>::epsilon());
}

DType widened(DType dtype) {
  return is_complex(dtype) ? DType::complex128 : DType::float64;
}

Axes filtered_axes(const Windows& windows, const Shape& shape) {
  Axes axes;
  for (std::size_t axis = 0; axis < shape.rank(); ++axis) {
    if (windows[axis].filters()) axes.push_back(as_int(axis));
  }
  return axes;
}

/// The greatest of each block, where every window holds a whole one. The slowest axis comes first,
/// since that reads whole rows.
Array greatest_in_blocks(Array x, const Windows& windows) {
  for (std::size_t axis = x.rank(); axis-- > 0;) {
    const Shape shape = x.shape();
    const std::size_t block = std::min(shape[axis], (windows[axis].size() + 1) / 2);
    if (block == 1) continue;
    const std::size_t blocks = divide_up(shape[axis], block);
    std::vector<detail::Move> moves(x.rank());
    moves[axis] = {axis, blocks * block};
    const Shape split{shape.stride(axis), block, blocks, shape.count() / shape.stride(axis + 1)};
    const auto as = [](const Array& values, const Shape& wanted) {
      return reshape(values, std::vector<std::int64_t>(wanted.begin(), wanted.end()));
    };
    x = as(max(as(detail::moved(x, "blocks", moves), split), {1}), shape.with(axis, blocks));
  }
  return x;
}

Array is_whole(const Array& x) {
  return max(abs(x - round(x))) == 0;
}

/// What is safe.
enum Verdict : std::uint8_t { own_precision = 1, double_precision = 2 };

/// Gives the verdict, the scale of each frame, and whether all sums are whole numbers. Every test
/// fails for a NaN.
std::vector<Array> survey(const FftWeighting& weighting, const Array& x, const Array& weights) {
  const DType dtype = x.dtype();
  const bool is_single = real_of(dtype) == DType::float32;
  const bool shows_cval = std::ranges::any_of(weighting.windows, [](const AxisWindow& window) {
    return window.filters() && window.border == Border::constant;
  });
  const double cval = shows_cval ? weighting.cval : 0;
  const Axes axes = filtered_axes(weighting.windows, x.shape());
  const Array peaks = greatest_in_blocks(abs(x), weighting.windows);
  const Array top = maximum(max(peaks, axes, true), std::abs(cval));
  const Array total = sum(abs(weights));
  const Array scale = top * total;
  const Array are_whole = is_whole(x) & is_whole(weights) & Array(cval == std::round(cval));

  // Nothing may overflow or lose bits on the way, where values are summed and weights divided.
  const double limit = is_single ? 1e15 : 1e250;
  const auto is_moderate = [&](const Array& one) {
    return (one < limit) & ((one > 1 / limit) | (one == 0));
  };
  const Array is_tame = is_moderate(top) & is_moderate(total) & is_moderate(scale);
  const auto is_safe = [&](const Array& least, double range, DType precision) {
    const Array is_exact = ~are_whole | (scale * noise_of(precision) < 0.25);
    return astype(all(is_tame & is_exact & (top <= range * min(least, axes, true))), DType::uint8);
  };
  const Array verdict = is_safe(peaks, most_range, dtype) * int{own_precision} +
                        is_safe(where(peaks == 0, top, peaks),
                                is_single ? most_wide_range : most_range, widened(dtype)) *
                            int{double_precision};
  return {verdict, scale, are_whole};
}

/// Whether sums of one sign come so close to 0 that they have lost their precision.
Array is_faint(const Array& sums, const Array& scale, const Axes& axes) {
  if (is_complex(sums.dtype())) return filled({}, 0, DType::boolean);
  const Array gap = maximum(min(sums, axes, true), -max(sums, axes, true));
  return any((gap > -noise_of(sums.dtype()) * scale) & (gap < scale / most_range));
}

/// The pass that chooses.
class SafeWeighting {
 public:
  SafeWeighting(PlanBuilder& builder, const FftWeighting& weighting,
                std::shared_ptr<const NDArray> weights, const Process& direct)
      : app_(builder.app()),
        weighting_(weighting),
        weights_(std::move(weights)),
        specs_{builder.spec(), weights_->spec()},
        routines_(builder, graphs(direct)),
        scale_(specs_[2]),
        are_whole_(specs_[3]) {}

  [[nodiscard]] std::size_t own_bytes() const { return routines_.own_bytes() + scale_.bytes(); }

  void operator()(const Stream& stream, const NDArray& x, NDArray& sums) {
    routines_.run(surveying, stream, {&x, weights_.get()}, {&verdict_, &scale_, &are_whole_});
    const std::uint8_t verdict = verdict_.read<std::uint8_t>()[0];
    const std::vector<const NDArray*> inputs{&x, weights_.get(), &scale_, &are_whole_};
    if ((verdict & own_precision) != 0) {
      routines_.run(transforming, stream, inputs, {&sums, &is_faint_});
      if (!is_faint_.read<bool>()[0]) return;
    }
    if ((verdict & double_precision) != 0 && run_in_double(stream, inputs, sums)) return;
    routines_.run(summing, stream, {&x, weights_.get()}, {&sums});
  }

 private:
  enum : std::uint8_t { surveying, transforming, summing };

  /// It completes `specs_`, which are those of the data, the weights and the survey's findings.
  std::vector<detail::Graph> graphs(const Process& direct) {
    const auto looking = detail::Graph::of(
        [&](std::span<const Array> given) { return survey(weighting_, given[0], given[1]); },
        specs_);
    for (const auto& output : std::span(looking.outputs).subspan(1))
      specs_.push_back(looking.spec(output.array));
    const auto transform = [&](std::span<const Array> given) {
      const Array sums = rounded_if(given[3], weighting_(given[0], given[1]));
      return std::vector{
          sums,
          is_faint(sums, given[2], filtered_axes(weighting_.windows, sums.shape())) & ~given[3]};
    };
    return {looking, detail::Graph::of(transform, specs_),
            detail::Graph::of(direct, specs_[0], {.inputs = {{"weights", {specs_[1]}}}})};
  }

  static Array rounded_if(const Array& condition, const Array& x) {
    return where(condition, round(x) + 0, x);
  }

  /// Few arrays need it, so it is compiled only then, and uses memory only if there is any to
  /// spare.
  bool run_in_double(const Stream& stream, const std::vector<const NDArray*>& inputs,
                     NDArray& sums) {
    if (!app_.device().has_double) return false;
    const auto transform = [&](std::span<const Array> given) {
      const DType wide = widened(given[0].dtype());
      const Array exact = rounded_if(given[3], weighting_(astype(given[0], wide), given[1]));
      // A window of zeros gives 0.
      const Array is_noise = abs(exact) <= noise_of(wide) * astype(given[2], DType::float64);
      return std::vector{astype(where(is_noise, 0, exact), given[0].dtype())};
    };
    if (!wide_) wide_ = detail::Planner::routine(app_, detail::Graph::of(transform, specs_));
    const auto give_back = [](detail::Routine* done) { done->give_back_scratch(); };
    const std::unique_ptr<detail::Routine, decltype(give_back)> routine(wide_.get());
    try {
      routine->take_scratch(stream);
    } catch (const MemoryError&) {
      return false;
    }
    routine->inputs = inputs;
    routine->outputs = {&sums};
    routine->run(stream);
    return true;
  }

  CLapp app_;
  FftWeighting weighting_;
  std::shared_ptr<const NDArray> weights_;
  std::vector<ArraySpec> specs_;
  detail::Subroutines routines_;
  std::shared_ptr<detail::Routine> wide_;
  NDArray verdict_{Shape{}, DType::uint8};
  NDArray is_faint_{Shape{}, DType::boolean};
  NDArray scale_;
  NDArray are_whole_;
};

}  // namespace

Array FftWeighting::operator()(const Array& x, const Array& weights) const {
  const detail::SpectralFilter filter(x.spec(), windows, cval);
  std::vector<std::size_t> centre;
  for (const AxisWindow& window : windows) centre.push_back(window.before);
  return filter(bare(x), filter.spectrum_of(placed(bare(weights)), centre));
}

bool FftWeighting::pays(PlanBuilder& builder) const {
  // The places of a window that take as long as the survey and the transforms.
  constexpr double even_taps = 700;
  // Fewer products are done sooner than the transforms' kernels would ever make up for.
  const auto least_work = static_cast<double>(
      tuned(builder.app(), "correlate.least_fft_work", is_cpu(builder.app()) ? 4e9 : 1e10));
  const auto count = [](const Shape& shape) { return static_cast<double>(shape.count()); };
  const Shape& shape = builder.spec().shape;
  const double taps = count(window_shape(name, windows));
  return taps * count(detail::StepBuilder::of(builder).whole_shape()) >= least_work &&
         !filtered_axes(windows, shape).empty() &&
         taps * count(shape) >
             even_taps * count(detail::SpectralFilter(builder.spec(), windows).padded());
}

void FftWeighting::add_where_safe(PlanBuilder& builder, const Pipeline& weights,
                                  const Process& direct) const {
  SafeWeighting pass(builder, *this, builder.branch(weights), direct);
  const std::size_t bytes = pass.own_bytes();
  builder.add_pass(name + " by transforms where safe", builder.spec(), std::move(pass), bytes);
}

}  // namespace ndcl
