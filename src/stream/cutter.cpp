#include "stream/cutter.hpp"

#include <array>
#include <cmath>

#include "io/ranges.hpp"
#include "ndcl/core/error.hpp"

namespace ndcl::detail {
namespace {

/// The launches and waits of one slab take as long as moving this many bytes.
constexpr double slab_overhead = 1 << 20;
/// How much faster one, two and three lanes are, as reading, computing and writing overlap.
constexpr std::array<double, 3> overlap{1, 1.7, 2};

/// The next smaller window, by about a tenth, in pieces that are as equal as can be.
std::optional<AxisCut> narrower(AxisCut axis) {
  // A sum of single elements would be no shorter than its input.
  const std::size_t least = axis.halo() + (axis.is_summed ? 2 : 1);
  if (axis.reach.whole || axis.window() <= least) return std::nullopt;
  const std::size_t window = std::max(least, axis.window() * 9 / 10);
  axis.core = even_piece(axis.length, window - axis.halo());
  return axis;
}

double count_of(const Shape& shape) {
  return static_cast<double>(shape.count());
}

}  // namespace

Cutter::Cutter(const Task& task, const Allowance& allowance) : task_(task), allowance_(allowance) {
  const Shape& shape = task.input.shape;
  const double count = std::max(1.0, count_of(shape));
  Cut whole{{}, task.input};
  widest_ = static_cast<double>(size_of(task.input.dtype));
  for (std::size_t step = 0; step < task.steps.size(); ++step) {
    whole.whole_output = task.steps[step].output(whole.whole_output);
    widest_ = std::max(widest_, static_cast<double>(whole.whole_output.bytes()) / count);
  }
  for (std::size_t axis = 0; axis < shape.rank(); ++axis) {
    const Pipeline steps = task.is_summed(axis) ? task.head() : task.steps;
    whole.axes.push_back({shape[axis], steps.reach(task.input, axis), task.is_summed(axis)});
  }
  path_.push_back(whole);
  while (const auto next = shape.count() > 0 ? narrowed(path_.back()) : std::nullopt)
    path_.push_back(*next);
}

/// A parameter may state a length, as in `crop shape=...`, and then holds only for that length.
bool Cutter::suits_steps(const Cut& cut) const {
  try {
    const ArraySpec window{cut.window(), task_.input.dtype};
    const Shape before_sum = task_.head().output(window).shape;
    return Pipeline(task_.steps).output(window).shape == cut.window_output() &&
           std::ranges::all_of(task_.summed, [&](std::size_t axis) {
             return !cut.axes.at(axis).is_cut() || before_sum[axis] == window.shape[axis];
           });
  } catch (const UsageError&) {
    return false;
  }
}

/// Narrows the axis on which that costs least for the memory that it saves.
std::optional<Cut> Cutter::narrowed(const Cut& cut) const {
  std::optional<Cut> best;
  double least = INFINITY;
  for (std::size_t axis = cut.axes.size(); axis-- > 0;) {
    const std::optional<AxisCut> own = narrower(cut.axes[axis]);
    if (!own) continue;
    Cut next = cut;
    next.axes[axis] = *own;
    const double loss = std::log(total_price(next) / total_price(cut)) /
                        std::log(count_of(cut.window()) / count_of(next.window()));
    if (loss >= least || !suits_steps(next)) continue;
    least = loss;
    best = std::move(next);
  }
  return best;
}

double Cutter::slab_price(const Cut& cut) const {
  const auto ranges = [](const Pattern& pattern, const Shape& array, const Shape& box) {
    return static_cast<double>(count_ranges(array, pattern.order, box)) *
           static_cast<double>(pattern.range_price);
  };
  return static_cast<double>(lane_bytes(cut)) + slab_overhead +
         ranges(task_.from, task_.input.shape, cut.window()) +
         ranges(task_.to, cut.output().shape, cut.core_output());
}

double Cutter::total_price(const Cut& cut) const {
  return slab_price(cut) * count_of(cut.grid());
}

std::size_t Cutter::lane_bytes(const Cut& cut) const {
  return cut.window().count() * size_of(task_.input.dtype) +
         cut.window_output().count() * size_of(cut.whole_output.dtype);
}

std::size_t Cutter::largest_array(const Cut& cut) const {
  return static_cast<std::size_t>(std::llround(widest_ * count_of(cut.window())));
}

std::optional<Cut> Cutter::best(const Pressure& pressure) const {
  std::optional<Cut> best;
  for (Cut cut : path_) {
    if (largest_array(cut) > allowance_.array_bytes ||
        cut.window().count() > pressure.most_elements)
      continue;
    const auto scratch =
        static_cast<std::size_t>(std::llround(pressure.scratch_bytes * count_of(cut.window())));
    const std::size_t rounds = divide_up(cut.grid().count(), allowance_.workers);
    for (cut.lanes = 1; cut.lanes <= std::min(overlap.size(), rounds); ++cut.lanes) {
      if (cut.lanes * lane_bytes(cut) + scratch > allowance_.bytes) break;
      cut.price =
          slab_price(cut) * static_cast<double>(rounds + cut.lanes - 1) / overlap.at(cut.lanes - 1);
      if (!best || cut.price < best->price) best = cut;
    }
  }
  return best;
}

}  // namespace ndcl::detail
