// GRAPPA: Griswold et al., Magnetic Resonance in Medicine 47 (2002), 1202. Any sampling will do in
// which the missing samples have few patterns of acquired neighbours.

#include "mri/grappa.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "data/host_cast.hpp"
#include "mri/calibration.hpp"
#include "mri/calibration_scan.hpp"
#include "mri/mask.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/mri/model.hpp"
#include "process/machine.hpp"

namespace ndcl::detail {
namespace {

constexpr std::size_t most_patterns = 1000;
constexpr std::size_t most_unknowns = 4096;
constexpr std::size_t longest_region = 48;

/// For each line along an axis, how many samples are missing after each acquired one but the last.
std::set<std::vector<std::size_t>> gaps_along(const HostView<const bool>& mask, std::size_t axis) {
  const std::size_t stride = mask.shape().stride(axis);
  const std::size_t length = mask.shape()[axis];
  std::set<std::vector<std::size_t>> lines;
  for (std::size_t line = 0; line < mask.size() / length; ++line) {
    const bool* const first = &mask[line % stride + line / stride * stride * length];
    std::vector<std::size_t> gaps;
    for (std::size_t i = 0, last = SIZE_MAX; i < length; ++i) {
      if (!first[i * stride]) continue;
      if (last != SIZE_MAX) gaps.push_back(i - last - 1);
      last = i;
    }
    lines.insert(std::move(gaps));
  }
  return lines;
}

/// Regular sampling has gaps of one width, or of two at a rate that is no whole number or that
/// changes. A narrower one may lie on each side of the calibration region.
void check_regular(std::vector<std::size_t> gaps) {
  constexpr std::size_t least_run = 5;
  const auto run = std::search_n(gaps.begin(), gaps.end(), least_run, 0U);
  const auto after = std::find_if(run, gaps.end(), [](std::size_t gap) { return gap > 0; });
  std::vector<std::size_t> beside;
  if (run != gaps.begin() && run != gaps.end()) beside.push_back(std::exchange(run[-1], 0));
  if (after != gaps.end()) beside.push_back(std::exchange(*after, 0));
  std::set<std::size_t> widths(gaps.begin(), gaps.end());
  widths.erase(0);
  for (const std::size_t gap : beside) {
    if (widths.empty() || gap > *widths.rbegin()) widths.insert(gap);
  }
  if (widths.size() <= 2) return;
  throw UsageError(
      fmt::format("grappa needs regular sampling, and this has gaps of {} samples; use sense or cs",
                  fmt::join(widths, ", ")));
}

/// Throws UsageError unless the gaps are regular.
std::size_t widest_gap(const HostView<const bool>& mask, std::size_t axis) {
  std::size_t widest = 0;
  for (const std::vector<std::size_t>& gaps : gaps_along(mask, axis)) {
    check_regular(gaps);
    for (const std::size_t gap : gaps) widest = std::max(widest, gap);
  }
  return widest;
}

/// It reaches two acquired samples on either side, as far as the region has room for that.
Shape window_for(const HostView<const bool>& mask, const Shape& region, std::size_t coils) {
  for (std::size_t spare = 3; spare-- > 0;) {
    Shape window{1, 1, 1};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const std::size_t gap = widest_gap(mask, axis);
      const std::size_t radius = std::max((gap + 1) / 2, std::min(gap + spare, region[axis] / 4));
      window = window.with(axis, 2 * radius + 1);
      if (window[axis] <= region[axis]) continue;
      throw UsageError(fmt::format(
          "grappa: gaps of {} samples are too wide for a calibration region of {}; use sense or cs",
          gap, to_string(region)));
    }
    if (window.count() * coils <= most_unknowns) return window;
  }
  throw UsageError("grappa: there are too many coils for these gaps; compress the coils");
}

/// The patterns of a mask, as kernels/mri/grappa.cl takes them.
class Patterns {
 public:
  Patterns(const HostView<const bool>& mask, const Shape& window) : window_(window) {
    const Shape& shape = mask.shape();
    for (std::size_t index = 0; index < mask.size(); ++index) {
      const auto [start, end] =
          mask[index] ? std::pair(-1, -1) : range_of(mask, shape.position_of(index));
      ranges.insert(ranges.end(), {start, end});
    }
  }

  /// A row of weights for each neighbour and coil, in a column each.
  [[nodiscard]] Matrix weights(const Matrix& products, std::size_t coils, float ridge) const {
    Matrix all(coils, neighbours.size() / 4 * coils);
    for (const auto& [places, range] : known_) {
      const auto row_of = [&, &own = places](std::size_t i) {
        return own[i / coils] * coils + i % coils;
      };
      const std::size_t count = places.size() * coils;
      Matrix normal(count, count);
      Matrix wanted(count, coils);
      for (std::size_t i = 0; i < count; ++i) {
        for (std::size_t j = 0; j < count; ++j) normal(i, j) = products(row_of(i), row_of(j));
        for (std::size_t to = 0; to < coils; ++to)
          wanted(i, to) = products(row_of(i), window_.count() / 2 * coils + to);
        normal(i, i) += ridge;
      }
      const Matrix solution = count > 0 ? solved(normal, wanted) : wanted;
      for (std::size_t i = 0; i < solution.values.size(); ++i)
        all(i / count, range.first * coils + i % count) = std::conj(solution.values[i]);
    }
    return all;
  }

  std::vector<cl_int> ranges;
  std::vector<cl_int> neighbours;

 private:
  std::pair<cl_int, cl_int> range_of(const HostView<const bool>& mask, const Position& centre) {
    const Shape& shape = mask.shape();
    std::vector<std::size_t> places;
    for (std::size_t place = 0; place < window_.count(); ++place) {
      Position at = centre;
      for (std::size_t axis = 0; axis < 3; ++axis)
        at[axis] = (at[axis] + shape[axis] * window_[axis] + distance(place, axis)) % shape[axis];
      if (mask[shape.index_of(at)]) places.push_back(place);
    }
    if (const auto found = known_.find(places); found != known_.end()) return found->second;
    if (known_.size() == most_patterns)
      throw UsageError("grappa needs regular sampling, and this is not; use sense or cs");
    const cl_int start = as_int(neighbours.size() / 4);
    for (const std::size_t place : places)
      neighbours.insert(neighbours.end(),
                        {distance(place, 0), distance(place, 1), distance(place, 2), 0});
    return known_[places] = {start, as_int(neighbours.size() / 4)};
  }

  [[nodiscard]] cl_int distance(std::size_t place, std::size_t axis) const {
    return as_int(place / window_.stride(axis) % window_[axis]) - as_int(window_[axis] / 2);
  }

  Shape window_;
  /// By the places of the window that were acquired.
  std::map<std::vector<std::size_t>, std::pair<cl_int, cl_int>> known_;
};

cl_int4 space_of(const Shape& shape) {
  return {{as_int(shape[0]), as_int(shape[1]), as_int(shape[2]), 1}};
}

}  // namespace

NDArray grappa_filled(const CLapp& app, const KData& kspace, const Samples& samples,
                      double tikhonov) {
  if (samples.scatter) throw UsageError("grappa takes only Cartesian k-space; use sense or cs");
  const auto mask = samples.mask.read<bool>();
  if (std::ranges::count(mask, false) == 0) return samples.values.clone();
  const auto& [shape, dtype] = samples.values.spec();
  const std::size_t coils = shape[Encoding::coil_axis];
  const std::size_t frame_size = shape.stride(Encoding::first_frame_axis);
  const std::string real = opencl_type(real_of(dtype));
  Kernel kernel = app.compile("#include <ndcl/mri/grappa.cl>",
                              {{"REAL", real}, {"PART", real}, {"COILS", std::to_string(coils)}})
                      .kernel("grappa");
  const std::optional<Samples> scan = calibration_scan(app, kspace, samples);

  NDArray filled(samples.values.spec());
  for (std::size_t slice = 0; slice < shape[SenseModel::slice_axis]; ++slice) {
    const CalibrationRegion region(scan ? *scan : samples, slice, longest_region);
    const Shape window = window_for(mask, region.shape(), coils);
    const Patterns patterns(mask, window);
    const Matrix products = times_own_adjoint(patches_of(region.values(), region.shape(), window));
    float power = 0;
    for (std::size_t i = 0; i < products.rows; ++i)
      power += products(i, i).real() / static_cast<float>(products.rows);
    const float ridge =
        std::max(static_cast<float>(tikhonov) * power, std::numeric_limits<float>::min());
    const NDArray weights = patterns.weights(products, coils, ridge).as_array(dtype);
    const NDArray ranges({patterns.ranges.size()}, patterns.ranges);
    const NDArray neighbours({patterns.neighbours.size()}, patterns.neighbours);
    for (std::size_t first = 0; first < shape.count(); first += frame_size) {
      if (first / shape.stride(SenseModel::slice_axis) % shape[SenseModel::slice_axis] != slice)
        continue;
      kernel.launch(app, in_groups(frame_size / coils, 64, kernel), samples.values, filled,
                    space_of(shape), space_of(mask.shape()), first,
                    broadcast_index(mask.shape(), shape, first), ranges, neighbours, weights);
    }
  }
  return filled;
}

}  // namespace ndcl::detail
