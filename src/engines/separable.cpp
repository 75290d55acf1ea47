#include "engines/separable.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>
#include <optional>
#include <set>

#include "engines/narrow_source.hpp"
#include "engines/separable_pass.hpp"
#include "ndcl/core/error.hpp"
#include "process/conversion.hpp"
#include "process/machine.hpp"

namespace ndcl {
namespace {

using Slot = SeparablePass::Slot;

/// The pass that filters `first` to `last`, both of which have a window, if its slots can hold
/// them. A slab has its axes in the slots that the whole array would.
std::optional<SeparablePass> lay_out(SeparablePass pass, const Shape& shape, const Shape& whole,
                                     const Windows& windows, std::size_t first, std::size_t last) {
  pass.batch = shape.count() / shape.stride(last + 1);
  pass.length[Slot::X] = shape.stride(first);
  pass.whole_width = whole.stride(first);
  if (whole.stride(first) == 1) {
    pass.length[Slot::X] = shape[first];
    pass.window[Slot::X] = windows[first++];
  }
  if (first > last) {
    std::swap(pass.length[Slot::T], pass.batch);
    return pass;
  }
  pass.length[Slot::T] = shape[last];
  pass.window[Slot::T] = windows[last];

  // Neighbouring axes without a window share a slot.
  std::size_t slot = Slot::X;
  for (std::size_t axis = first; axis < last; ++axis) {
    if (!windows[axis].filters() && whole[axis] == 1) continue;
    if (slot == Slot::X || windows[axis].filters() || pass.window.at(slot).filters()) ++slot;
    if (slot == Slot::T) return std::nullopt;
    pass.length.at(slot) *= shape[axis];
    pass.window.at(slot) = windows[axis];
  }
  return pass;
}

/// What a tiled kernel is compiled for.
using WindowSizes = std::array<std::size_t, 4>;

WindowSizes sizes_of(const SeparablePass& pass) {
  WindowSizes sizes{};
  std::ranges::transform(pass.window, sizes.begin(), &AxisWindow::size);
  return sizes;
}

/// Chooses among the kernels, and keeps the number of those that must be compiled within a limit.
class KernelChoice {
 public:
  KernelChoice(const CLapp& app, std::size_t most_unrolled)
      : app_(app), most_unrolled_(most_unrolled) {}

  /// Null if none suits, which cannot be for a single window.
  const SeparableKernel* take(const SeparablePass& pass) {
    const bool may_unroll = unrolled_.size() < most_unrolled_ || unrolled_.contains(sizes_of(pass));
    for (const SeparableKernel* kernel :
         is_cpu(app_) ? std::array{&cpu_tiles_kernel, &cpu_planes_kernel, &longest_kernel}
                      : std::array{&gpu_tiles_kernel, &gpu_lines_kernel, &longest_kernel}) {
      if ((kernel->is_unrolled && !may_unroll) || !kernel->suits(app_, pass)) continue;
      if (kernel->is_unrolled) unrolled_.insert(sizes_of(pass));
      return kernel;
    }
    return nullptr;
  }

 private:
  const CLapp& app_;
  std::size_t most_unrolled_;
  std::set<WindowSizes> unrolled_;
};

/// Between passes, values with counts are stored as the complex numbers of the same size.
ArraySpec counted_spec(const ArraySpec& spec) {
  const DType pair = real_of(spec.dtype) == DType::float32 ? DType::complex64 : DType::complex128;
  return {Shape{spec.shape.count() * (is_complex(spec.dtype) ? 2 : 1)}, pair};
}

bool needs_division(const SeparablePass& pass) {
  return pass.rule == WindowRule::mean ||
         (pass.rule == WindowRule::weighted_mean && pass.has_border(Border::shrink));
}

/// A NaN is omitted like any other, which leaves nothing outside.
double neutral_outside(const SeparablePass& pass) {
  return pass.counts() ? std::numeric_limits<double>::quiet_NaN() : 0;
}

std::vector<std::size_t> filtered_axes(const Windows& windows) {
  std::vector<std::size_t> axes;
  for (std::size_t axis = 0; axis < Shape::max_rank; ++axis) {
    if (windows[axis].filters()) axes.push_back(axis);
  }
  return axes;
}

/// Repeating a window's last element changes no extreme.
void repeat_instead_of_shrinking(Windows& windows) {
  for (AxisWindow& window : windows) {
    if (window.border == Border::shrink) window.border = Border::nearest;
  }
}

void prepare(PlanBuilder& builder, Separable& filter) {
  complete(filter.name, filter.windows);
  const bool is_weighted =
      filter.rule == WindowRule::weighted_mean || filter.rule == WindowRule::weighted_sum;
  for (const AxisWindow& window : filter.windows) {
    const bool is_plain = window.weights.empty() && (!is_weighted || !window.filters());
    if (!is_plain && (!is_weighted || window.weights.size() != window.size()))
      throw UsageError(filter.name +
                       ": a weighted filter has a weight for each place, and others none");
  }
  if (filter.rule == WindowRule::weighted_sum && filter.nan == NanPolicy::omit)
    throw UsageError(filter.name + ": a weighted sum cannot omit NaN");
  if (filter.rule == WindowRule::min || filter.rule == WindowRule::max)
    return require_real(filter.name, builder.spec().dtype);
  convert(builder, averaging_type(builder.spec().dtype));
}

/// A window of one place is a factor, which needs no pass.
void add_single_weights(PlanBuilder& builder, const Separable& filter) {
  double factor = 1;
  for (const AxisWindow& window : filter.windows) {
    if (window.weights.size() == 1) factor *= window.weights.front();
  }
  if (factor != 1) builder.add(scaling(filter.name, builder.spec().dtype, factor));
}

/// A filter that has been added, with its input.
struct AddedFilter {
  Separable filter;
  fusion::Value input;
};

/// One filter that does what two do in turn, if they work along different axes.
std::optional<Separable> merged(Separable first, const Separable& second) {
  if (first.rule != second.rule || first.nan == NanPolicy::omit || second.nan == NanPolicy::omit ||
      first.cval != 0 || second.cval != 0)
    return std::nullopt;
  for (std::size_t axis = 0; axis < Shape::max_rank; ++axis) {
    const AxisWindow& window = second.windows[axis];
    if (!window.filters() && window.weights.empty()) continue;
    if (first.windows[axis].filters() || !first.windows[axis].weights.empty()) return std::nullopt;
    first.windows[axis] = window;
  }
  if (first.name != second.name) first.name += " + " + second.name;
  return first;
}

/// Sums of narrow integers are exact, if what lies outside is whole too.
void bound_whole_numbers(PlanBuilder& builder, SeparablePass& pass) {
  const auto integers = detail::narrow_source(builder);
  if (!integers || pass.cval != std::floor(pass.cval)) return;
  pass.whole_bound =
      std::max(std::abs(pass.cval), size_of(integers->spec.dtype) == 1 ? 0x1p8 : 0x1p16);
}

void add_passes(PlanBuilder& builder, Separable filter, std::size_t most_kernels) {
  const ArraySpec spec = builder.spec();
  if (spec.shape.count() == 0) return;
  const SeparablePass common{
      .dtype = spec.dtype, .rule = filter.rule, .omits_nan = filter.nan == NanPolicy::omit};
  const Shape whole = detail::StepBuilder::of(builder).whole_shape();
  trim_to_shape(filter.windows, whole);

  if (common.is_extreme()) repeat_instead_of_shrinking(filter.windows);
  const std::vector<std::size_t> axes = filtered_axes(filter.windows);
  const bool has_constant = std::ranges::any_of(
      axes, [&](std::size_t axis) { return filter.windows[axis].border == Border::constant; });

  // Kernels put one value in place of everything outside, and sum several axes before they divide.
  // That is right only for a value that adds nothing; any other takes a pass for each axis.
  const bool counts = common.counts();
  const bool is_outside_neutral =
      !has_constant || (filter.cval == 0 && !counts && !common.is_extreme());

  // With many axes, the general kernel is compiled too, and for the last pass once more.
  if (axes.size() > common.window.size()) most_kernels /= 2;
  KernelChoice kernels(builder.app(), most_kernels);
  for (auto first = axes.begin(); first != axes.end();) {
    const SeparableKernel* kernel = nullptr;
    auto last = is_outside_neutral ? axes.end() : first + 1;
    while (kernel == nullptr) {
      if (const auto pass = lay_out(common, whole, whole, filter.windows, *first, *--last))
        kernel = kernels.take(*pass);
    }
    SeparablePass pass = lay_out(common, spec.shape, whole, filter.windows, *first, *last).value();
    const bool is_final = last + 1 == axes.end();
    pass.adds_count = counts && first == axes.begin();
    pass.divides_by_count = counts && is_final;
    pass.averages = needs_division(pass) && (!counts || (!is_outside_neutral && !is_final));
    const bool sees_cval = filter.windows[*first].border == Border::constant && !is_outside_neutral;
    pass.cval = sees_cval ? filter.cval : neutral_outside(pass);
    bound_whole_numbers(builder, pass);
    // What lies outside the later axes has been through this pass too.
    if (const auto& weights = filter.windows[*first].weights;
        filter.rule == WindowRule::weighted_sum)
      filter.cval *= std::accumulate(weights.begin(), weights.end(), 0.0);

    detail::StepBuilder::of(builder).add_hooked_pass(
        fmt::format("{} along {}", filter.name, fmt::join(first, last + 1, ",")),
        counts && !is_final ? counted_spec(spec) : spec,
        [pass, kernel](const CLapp& app, const detail::Hooks& hooks) {
          return kernel->make(app, pass, hooks);
        });
    first = last + 1;
  }
  add_single_weights(builder, filter);
}

}  // namespace

void add_separable(PlanBuilder& builder, Separable filter) {
  add_separable(builder, std::move(filter), most_window_kernels);
}

void add_separable(PlanBuilder& builder, Separable filter, std::size_t most_kernels) {
  prepare(builder, filter);
  detail::StepBuilder& step = detail::StepBuilder::of(builder);
  auto& by_result = step.planner().notes<std::map<fusion::TermId, AddedFilter>>();
  const auto earlier = by_result.find(step.value().term);
  if (earlier != by_result.end() && !step.planner().is_shared(step.value()) &&
      earlier->second.input.spec == builder.spec()) {
    if (std::optional<Separable> both = merged(earlier->second.filter, filter)) {
      filter = std::move(*both);
      step.go_on_from(earlier->second.input);
    }
  }
  const fusion::Value input = step.value();
  add_passes(builder, filter, most_kernels);
  if (step.value().term != input.term)
    by_result.insert({step.value().term, {std::move(filter), input}});
}

}  // namespace ndcl
