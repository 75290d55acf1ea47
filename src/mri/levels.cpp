#include "mri/levels.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "data/part.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/data/statistics.hpp"
#include "ndcl/mri/model.hpp"
#include "ndcl/ops/measure/reduce.hpp"
#include "ndcl/ops/pointwise/elementary.hpp"

namespace ndcl::detail {
namespace {

constexpr std::size_t noise_probes = 50'000;
/// The outermost share of the acquired samples, in which noise outweighs the signal.
constexpr double edge_share = 0.15;

template <class Real>
double root_mean_square(const HostView<const Real>& norms) {
  double sum = 0;
  for (const double norm : norms) sum += norm * norm;
  return std::sqrt(sum / static_cast<double>(norms.size()));
}

template <class Real>
double edge_level(const HostView<const Real>& norms) {
  const Shape& shape = norms.shape();
  return level_at_edge(norms.size(), [&](std::size_t index) {
    double radius = 0;
    for (std::size_t axis = 0, rest = index; axis < Encoding::coil_axis; rest /= shape[axis++]) {
      const auto offset = static_cast<std::ptrdiff_t>(rest % shape[axis] - shape[axis] / 2);
      radius += std::pow(static_cast<double>(offset) / static_cast<double>(shape[axis]), 2);
    }
    return Probe{radius, norms[index]};
  });
}

}  // namespace

double level_at_edge(std::size_t samples, const std::function<Probe(std::size_t)>& probe) {
  std::vector<Probe> probes;
  // The golden ratio's steps fall on no pattern of sampling.
  const std::size_t count = std::min(noise_probes, samples);
  for (std::size_t i = 0; i < count; ++i) {
    const double share = std::fmod(static_cast<double>(i) * std::numbers::phi, 1);
    const Probe one = probe(
        count == samples ? i : static_cast<std::size_t>(share * static_cast<double>(samples)));
    if (one.norm != 0) probes.push_back(one);
  }
  if (probes.empty()) return 0;
  const auto end = probes.begin() + static_cast<std::ptrdiff_t>(
                                        std::ceil(edge_share * static_cast<double>(probes.size())));
  std::ranges::nth_element(probes, end - 1, {},
                           [](const Probe& one) { return std::pair(-one.radius, one.norm); });
  const auto middle = probes.begin() + (end - probes.begin()) / 2;
  std::ranges::nth_element(probes.begin(), middle, end, {}, &Probe::norm);
  return middle->norm;
}

double noise_of(double edge, std::size_t coils) {
  // The median of a sum of n squared complex normal values is about n - 1/3.
  return edge / std::sqrt(static_cast<double>(coils) - 1.0 / 3);
}

NDArray norms_over_coils(const CLapp& app, const KData& kspace, const NDArray& array) {
  if (kspace.length(Axis::coil) == 1) return Abs().run(app, array);
  const auto coil = static_cast<int>(find_axis(kspace.axes(), Axis::coil).value());
  return Reduce({Reduction::rss, {coil}}).run(app, array);
}

std::vector<KData::Levels> slice_levels(const NDArray& norms, std::size_t coils) {
  constexpr std::size_t slice_axis = SenseModel::slice_axis;
  std::vector<KData::Levels> levels;
  for (Part part{norms.shape().with(slice_axis, 1)}; levels.size() < norms.shape()[slice_axis];
       ++part.start[slice_axis]) {
    with_values(read_part(reading_from(norms), part, norms.dtype()), [&](const auto& values) {
      levels.push_back({noise_of(edge_level(values), coils), root_mean_square(values)});
    });
  }
  return levels;
}

double gain_of_maps(const CLapp& app, const KData& kspace) {
  const auto& maps = kspace.maps();
  if (!maps) return 1;
  const Statistics norms(norms_over_coils(app, kspace, *maps));
  if (norms.nan_count + norms.inf_count > 0)
    throw UsageError("the coil maps hold NaN or Inf; make them 0 outside the object");
  return norms.max;
}

KData::Levels overall_levels(std::vector<KData::Levels> slices, const KData& kspace) {
  KData::Levels all{0, 0, 0};
  std::ranges::sort(slices, {}, &KData::Levels::signal);
  for (const KData::Levels& slice : slices) {
    all.signal += slice.signal * slice.signal / static_cast<double>(slices.size());
    all.gain = std::max(all.gain, slice.gain);
  }
  all.signal = std::sqrt(all.signal);
  if (all.signal == 0)
    throw UsageError(kspace.mask() ? "the k-space is zero wherever the mask is true"
                                   : "the k-space is all zeros");
  if (!(all.gain > 0)) throw UsageError("the coil maps are all zeros");

  std::erase_if(slices, [](const KData::Levels& slice) { return slice.signal == 0; });
  std::ranges::sort(slices, {}, &KData::Levels::noise);
  all.noise = std::max(slices[slices.size() / 2].noise, 1e-6 * all.signal);
  return all;
}

}  // namespace ndcl::detail
