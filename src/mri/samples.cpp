#include "mri/samples.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "data/axes.hpp"
#include "mri/mask.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/mri/encoding.hpp"
#include "ndcl/ops/arithmetic.hpp"
#include "ndcl/ops/elementary.hpp"
#include "ndcl/ops/reduce.hpp"
#include "ndcl/process/pipeline.hpp"

namespace ndcl::detail {
namespace {

constexpr std::size_t noise_probes = 50'000;
/// The outermost share of the acquired samples, in which noise outweighs the signal.
constexpr double edge_share = 0.15;

NDArray norms_over_coils(const CLapp& app, const KData& kspace) {
  if (kspace.length(Axis::coil) == 1) return Abs().run(app, kspace.array());
  const auto coil = static_cast<int>(find_axis(kspace.axes(), Axis::coil).value());
  return Reduce({Reduction::rss, {coil}}).run(app, kspace.array());
}

template <class Real>
NDArray nonzero(const HostView<const Real>& norms) {
  const auto* const bad =
      std::ranges::find_if_not(norms, [](Real norm) { return std::isfinite(norm); });
  if (bad != norms.end()) {
    throw UsageError(fmt::format(
        "the k-space holds NaN, Inf or a value too large to square, in some coil at ({}); samples "
        "that were not acquired must be 0",
        fmt::join(norms.shape().position_of(static_cast<std::size_t>(bad - norms.begin())), ",")));
  }
  NDArray mask(norms.shape(), DType::boolean);
  std::ranges::transform(norms, mask.overwrite<bool>().begin(),
                         [](Real norm) { return norm != 0; });
  return mask;
}

template <class Real>
double root_mean_square(const HostView<const Real>& norms) {
  double sum = 0;
  for (const double norm : norms) sum += norm * norm;
  return std::sqrt(sum / static_cast<double>(norms.size()));
}

template <class Real>
double edge_level(const HostView<const Real>& norms) {
  const Shape& shape = norms.shape();
  std::vector<std::pair<double, double>> probes;
  // The golden ratio's steps fall on no pattern of sampling.
  const std::size_t count = std::min(noise_probes, norms.size());
  for (std::size_t i = 0; i < count; ++i) {
    const double share = std::fmod(static_cast<double>(i) * std::numbers::phi, 1);
    const std::size_t index =
        count == norms.size() ? i
                              : static_cast<std::size_t>(share * static_cast<double>(norms.size()));
    if (norms[index] == 0) continue;
    double radius = 0;
    for (std::size_t axis = 0, rest = index; axis < Encoding::coil_axis; rest /= shape[axis++]) {
      const auto offset = static_cast<std::ptrdiff_t>(rest % shape[axis] - shape[axis] / 2);
      radius += std::pow(static_cast<double>(offset) / static_cast<double>(shape[axis]), 2);
    }
    probes.emplace_back(-radius, norms[index]);
  }
  if (probes.empty()) return 0;
  const auto end = probes.begin() + static_cast<std::ptrdiff_t>(
                                        std::ceil(edge_share * static_cast<double>(probes.size())));
  std::nth_element(probes.begin(), end - 1, probes.end());
  const auto middle = probes.begin() + (end - probes.begin()) / 2;
  std::ranges::nth_element(probes.begin(), middle, end, {}, &std::pair<double, double>::second);
  return middle->second;
}

template <class Function>
auto with_values(const NDArray& reals, Function function) {
  return reals.dtype() == DType::float32 ? function(reals.read<float>())
                                         : function(reals.read<double>());
}

}  // namespace

void check_reconstructable(const KData& kspace) {
  if (kspace.trajectory())
    throw UsageError(
        "the k-space has a trajectory, and ndcl reconstructs only Cartesian data so far");
  if (kspace.array().count() == 0) throw UsageError("the k-space is empty");
  if (std::ranges::none_of(kspace.axes(), is_spatial))
    throw UsageError("the k-space has no axis that is named x, y or z");
  if (kspace.length(Axis::map) > 1)
    throw UsageError("k-space cannot have an axis of map sets; name that axis time, slice or echo");
}

Samples Samples::of(const CLapp& app, const KData& kspace, bool centered) {
  check_reconstructable(kspace);
  NDArray norms = norms_over_coils(app, kspace);
  const NDArray inferred = with_values(norms, [](const auto& values) { return nonzero(values); });
  const NDArray mask = compact_mask(kspace.mask() ? *kspace.mask() : inferred);
  if (kspace.mask()) norms = Multiply({mask.clone()}).run(app, norms);

  const double signal =
      with_values(norms, [](const auto& values) { return root_mean_square(values); });
  if (signal == 0)
    throw UsageError(kspace.mask() ? "the k-space is zero wherever the mask is true"
                                   : "the k-space is all zeros");
  const Layout layout(app, kspace, mask.shape(), centered);
  const double edge =
      with_values(layout.inward(norms), [](const auto& values) { return edge_level(values); });
  // The median of a sum of n squared complex normal values is about n - 1/3.
  const double noise = edge / std::sqrt(static_cast<double>(kspace.length(Axis::coil)) - 1.0 / 3);
  return {layout, layout.inward(kspace.array()), layout.inward(mask),
          std::max(noise, 1e-6 * signal), signal};
}

}  // namespace ndcl::detail
