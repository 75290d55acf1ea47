#include "ops/fourier/drift.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "ndcl/core/error.hpp"

namespace ndcl::detail {
namespace {

/// In elements. Two measurements that differ by less have found the same peak.
constexpr double same_peak = 1;
/// Of the median peak between neighbours.
constexpr double least_peak = 0.3;

}  // namespace

bool has_drifted(const std::vector<double>& shifts, const Shape& frame) {
  for (std::size_t i = 0; i < shifts.size(); ++i) {
    if (4 * std::abs(shifts[i]) > static_cast<double>(frame[i % frame.rank()])) return true;
  }
  return false;
}

std::vector<double> follow_drift(const MeasuredShifts& direct, const MeasuredShifts& steps,
                                 const Shape& frame) {
  const std::size_t rank = frame.rank();
  std::vector<double> sorted(steps.peaks.begin() + 1, steps.peaks.end());
  std::ranges::sort(sorted);
  const double weak = least_peak * sorted[sorted.size() / 2];
  std::vector<double> shifts = direct.shifts;
  const auto go = [&](std::size_t from, std::size_t to) {
    const std::size_t later = std::max(from, to);
    std::vector<double> known(rank);
    std::vector<double> expected(rank);
    std::vector<double> unwrapped(rank);
    bool agrees = true;
    for (std::size_t axis = 0; axis < rank; ++axis) {
      known[axis] = shifts[from * rank + axis];
      expected[axis] = known[axis] + (to > from ? 1 : -1) * steps.shifts[later * rank + axis];
      const double miss = std::remainder(direct.shifts[to * rank + axis] - expected[axis],
                                         static_cast<double>(frame[axis]));
      unwrapped[axis] = expected[axis] + miss;
      agrees = agrees && std::abs(miss) < same_peak;
    }
    const bool is_seen = direct.peaks[to] > weak;
    if (!(steps.peaks[later] > weak)) {
      if (is_seen || !has_drifted(known, frame)) return;
      throw SolverError(fmt::format(
          "align: the frames have drifted far, and frame {} resembles neither the reference nor "
          "frame {}; leave it out",
          to, from));
    }
    // A series that only jitters has the nearest shift, however far its last frame was.
    const bool has_jumped =
        has_drifted({&steps.shifts[later * rank], &steps.shifts[later * rank] + rank}, frame);
    if (!has_drifted(expected, frame) || (is_seen && (has_jumped || !agrees))) return;
    std::ranges::copy(is_seen ? unwrapped : expected, &shifts[to * rank]);
  };
  const auto nearest =
      static_cast<std::size_t>(std::ranges::max_element(direct.peaks) - direct.peaks.begin());
  for (std::size_t to = nearest + 1; to < direct.peaks.size(); ++to) go(to - 1, to);
  for (std::size_t from = nearest; from > 0; --from) go(from, from - 1);
  return shifts;
}

}  // namespace ndcl::detail
