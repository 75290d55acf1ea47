#include "ops/measure/binning.hpp"

#include <bit>
#include <cmath>
#include <numeric>

#include "array/reduce_op.hpp"
#include "core/promotion.hpp"
#include "data/axes.hpp"
#include "engines/count.hpp"
#include "ndcl/array/shaping.hpp"
#include "ndcl/ops/measure/parts.hpp"
#include "ops/composing.hpp"
#include "ops/declarations.hpp"
#include "process/conversion.hpp"
#include "process/hooked_kernel.hpp"
#include "process/lazy/formula_op.hpp"
#include "process/lazy/layout.hpp"
#include "process/lazy/pass_op.hpp"
#include "process/slab_merge.hpp"
#include "process/vector.hpp"

namespace ndcl {
namespace {

/// The least finite value and the negated greatest, along `pair_axis`, in one trip through a
/// floating array.
class FiniteRangeOp final : public detail::PassOp, public detail::Piecewise {
 public:
  FiniteRangeOp(std::vector<std::size_t> axes, std::size_t pair_axis)
      : PassOp("range", std::move(axes), pair_axis), pair_axis_(pair_axis) {}

  [[nodiscard]] std::vector<ArraySpec> outputs(Specs inputs) const override {
    return {{without_lengths(inputs[0].shape, axes()).with(pair_axis_, 2), inputs[0].dtype}};
  }

  [[nodiscard]] std::shared_ptr<const detail::SlabMerge> slab_merge(
      const ArraySpec& /*input*/) const override {
    const auto merge = [own = axes()](Array parts) {
      return detail::reduced(std::move(parts), Summary::min, own, NanPolicy::propagate);
    };
    return std::make_shared<detail::SlabMerge>(detail::SlabMerge{axes(), NAN, merge});
  }

 private:
  void build(PlanBuilder& builder, Operands /*operands*/) const override {
    const ArraySpec result = outputs({&builder.spec(), 1}).front();
    const std::size_t outer = result.shape.count() / 2;
    const std::size_t length = builder.spec().shape.count() / std::max<std::size_t>(1, outer);
    const std::size_t parts =
        std::max<std::size_t>(1, std::min(parts_to_keep_busy(builder.app(), outer), length / 4096));
    bring_to_front(builder, axes());
    const auto make = [result, length, outer, parts](const CLapp& app, const detail::Hooks& hooks) {
      std::size_t elements = vector_elements(app, hooks.widest_element());
      if (!is_cpu(app) && length % elements != 0) elements = 1;
      Defines defines = vector_defines(result.dtype, elements);
      const std::size_t most = is_cpu(app) ? 1 : 256;
      add_numbers(defines, {{"GROUP", most}});
      detail::HookedKernel kernel(app, hooks, "ops/measure/finite_range.cl", elements, defines);
      const std::size_t group = std::bit_floor(std::min(most, kernel.max_work_group_size()));
      return std::move(kernel).into_pass(in_groups(outer * parts * group, group), length, outer,
                                         parts);
    };
    detail::StepBuilder::of(builder).add_hooked_pass(
        "range", {result.shape.with(pair_axis_ + 1, parts), result.dtype}, make);
    if (parts > 1) add_reduction(builder, Reduction::min, as_axes({pair_axis_ + 1}));
  }

  std::size_t pair_axis_;
};

/// From counts along the slowest axis, the last bin of Otsu's lower class.
class SplitOp final : public detail::PassOp {
 public:
  explicit SplitOp(std::size_t bin_axis) : PassOp("otsu", {bin_axis}) {}

  [[nodiscard]] std::vector<ArraySpec> outputs(Specs inputs) const override {
    return {{without_lengths(inputs[0].shape, axes()), DType::int32}};
  }

 private:
  void build(PlanBuilder& builder, Operands /*operands*/) const override {
    const ArraySpec result = outputs({&builder.spec(), 1}).front();
    const std::size_t histograms = result.shape.count();
    const std::size_t bins = builder.spec().shape[axes().front()];
    const auto make = [=](const CLapp& app, const detail::Hooks& hooks) {
      detail::HookedKernel kernel(app, hooks, "ops/measure/otsu.cl", 1,
                                  {{"GROUP", std::to_string(reducing_group(app))}});
      const std::size_t group =
          std::bit_floor(std::min(reducing_group(app), kernel.max_work_group_size()));
      return std::move(kernel).into_pass(in_groups(histograms * group, group), histograms, bins);
    };
    convert(builder, DType::int64);
    detail::StepBuilder::of(builder).add_hooked_pass(text(), result, make);
  }
};

/// Both are NaN where no value is finite.
std::pair<Array, Array> finite_range(const Array& x, const std::vector<std::size_t>& axes) {
  const detail::InMemory stored(x);
  const std::size_t pair_axis = x.shape().significant_rank();
  const Array pairs = stored.through(
      std::make_shared<FiniteRangeOp>(stored.axes(axes), stored.free_axis()), pair_axis);
  const auto side = [&](std::int64_t place) {
    const Array own = slice(pairs, as_int(pair_axis), Range{place, place + 1});
    return where(own < INFINITY, own, NAN);
  };
  return {side(0), -side(1)};
}

/// The bins among which Otsu's method chooses.
class OtsuBins {
 public:
  OtsuBins(Array x, std::vector<std::size_t> axes) : x_(std::move(x)), axes_(std::move(axes)) {
    if (is_floating(x_.dtype())) {
      even_.emplace(x_, axes_, count());
    } else if (is_wide()) {
      low_ = extreme(Summary::min);
      width_ = floor_divide(extreme(Summary::max) - low_, count()) + 1;
    }
  }

  [[nodiscard]] Array counts_along(std::size_t bin_axis) const {
    return counting(places(), axes_, count(), bin_axis);
  }

  /// The bins must lie along the slowest axis in memory.
  [[nodiscard]] Array level(const Array& counts, std::size_t bin_axis) const {
    const detail::InMemory stored(counts);
    const Array split = stored.through(std::make_shared<SplitOp>(stored.axis(bin_axis)));
    if (even_) return even_->middles_of(split);
    return astype(
        is_wide() ? low_ + (astype(split, DType::uint64) + 1) * width_ - 1 : split + lowest(),
        x_.dtype());
  }

 private:
  [[nodiscard]] std::size_t count() const {
    return is_floating(x_.dtype()) || size_of(x_.dtype()) == 1 ? 256 : 65536;
  }

  /// Whether a bin may have to hold several whole numbers. Their differences wrap into the right
  /// values.
  [[nodiscard]] bool is_wide() const { return size_of(x_.dtype()) > 2; }

  [[nodiscard]] Array extreme(Summary op) const {
    return astype(detail::reduced(x_, op, axes_, NanPolicy::propagate), DType::uint64);
  }

  /// Of a narrow type, whose every number has a bin.
  [[nodiscard]] int lowest() const {
    return x_.dtype() == DType::int8 || x_.dtype() == DType::int16 ? -as_int(count() / 2) : 0;
  }

  /// From 1.
  [[nodiscard]] Array places() const {
    if (even_) return even_->places_of(x_);
    if (!is_wide()) return astype(x_, DType::int32) + (1 - lowest());
    return astype(floor_divide(astype(x_, DType::uint64) - low_, width_) + 1, DType::int32);
  }

  Array x_;
  std::vector<std::size_t> axes_;
  std::optional<EvenBins> even_;
  Array low_;
  Array width_;
};

}  // namespace

EvenBins::EvenBins(const Array& x, const std::vector<std::size_t>& axes, std::size_t count,
                   std::optional<double> min, std::optional<double> max)
    : count_(count) {
  const Array values = averaging(x);
  if (!min || !max) std::tie(least_, greatest_) = finite_range(values, axes);
  const Shape shape = without_lengths(x.shape(), axes);
  if (min) least_ = filled(shape, *min, values.dtype());
  if (max) greatest_ = filled(shape, *max, values.dtype());
  const Array is_single = least_ == greatest_;
  low_ = where(is_single, least_ - 0.5, least_);
  high_ = where(is_single, greatest_ + 0.5, greatest_);
}

Array EvenBins::places_of(const Array& x) const {
  const DType real = low_.dtype();
  // The nearest edge is found by adding a number that leaves no room for a fraction. Whole numbers
  // often lie right on that edge, so they compare products, whose rounding errors fma keeps. It is
  // one formula without branches, since the kernel that counts is only as fast as this.
  const std::string is_below = is_floating(x.dtype())
                                   ? "(product = edge * ((high - low) / bins), x < product + low)"
                                   : "(product = (x - low) * bins, fma(-edge, high - low, product) "
                                     "+ fma(x - low, bins, -product) < 0)";
  return detail::apply_formula(
      "bin", DType::int32,
      "edge = (x - low) * (bins / (high - low)) + whole - whole, edge += " + is_below +
          " ? 0 : 1, edge = edge < 1 ? 1 : edge, edge = edge < bins ? edge : bins, "
          "edge = x >= low ? edge : 0, (int)(x <= high ? edge : 0)",
      {{"x", astype(x, real)},
       {"low", low_},
       {"high", high_},
       {"bins", astype(count_, real)},
       {"whole", astype(real == DType::float32 ? 0x1.8p23 : 0x1.8p52, real)},
       {"edge", astype(0, real)},
       {"product", astype(0, real)}});
}

Array EvenBins::edges_along(std::size_t axis) const {
  const DType real = low_.dtype();
  std::vector<double> places(count_ + 1);
  std::iota(places.begin(), places.end(), 0);
  return detail::apply_formula("edges", real,
                               "place == bins ? high : low + place * ((high - low) / bins)",
                               {{"low", low_},
                                {"high", high_},
                                {"place", table_along(axis, places, real)},
                                {"bins", astype(count_, real)}});
}

Array EvenBins::middles_of(const Array& places) const {
  return least_ + (astype(places, least_.dtype()) + 0.5) * ((greatest_ - least_) / count_);
}

Array otsu_level(const Array& x, const std::vector<std::size_t>& axes) {
  if (x.count() == 0 && !is_floating(x.dtype()))
    return filled(without_lengths(x.shape(), axes), 0, x.dtype());
  const OtsuBins bins(x, axes);
  const std::size_t bin_axis = x.shape().significant_rank();
  return bins.level(bins.counts_along(bin_axis), bin_axis);
}

Array detail::otsu_counts(const Array& rows) {
  return OtsuBins(bare(rows), {1}).counts_along(1);
}

Array detail::otsu_levels(const Array& rows, const Array& counts) {
  return OtsuBins(bare(rows), {1}).level(array_of(natural(counts)), 1);
}

}  // namespace ndcl
