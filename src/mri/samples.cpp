#include "mri/samples.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "data/axes.hpp"
#include "mri/delays.hpp"
#include "mri/levels.hpp"
#include "mri/mask.hpp"
#include "mri/origins.hpp"
#include "mri/remade.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/ops/pointwise/arithmetic.hpp"

namespace ndcl::detail {
namespace {

template <class Real>
NDArray nonzero(const HostView<const Real>& norms) {
  const auto bad = std::ranges::find_if_not(norms, [](Real norm) { return std::isfinite(norm); });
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

/// The sampling of some k-space, and what is measured where it was sampled.
struct Survey {
  Survey(const CLapp& app, const KData& kspace, bool centered)
      : norms(norms_over_coils(app, kspace, kspace.array())),
        mask(mask_for(norms, kspace.mask())),
        layout(app, kspace, mask.shape()) {
    if (kspace.mask()) norms = Multiply({mask.clone()}).run(app, norms);
    layout.set_origins(origins_of(app, kspace, layout, norms, centered));
    if (!kspace.trajectory()) return;
    KData corrected = view_of(kspace);
    note = correct_delays(corrected);
    scatter = Scatter::of(app, corrected, layout.inner_axes(), layout.inward(mask));
  }

  static NDArray mask_for(const NDArray& norms, const std::optional<NDArray>& given) {
    const NDArray inferred = with_values(norms, [](const auto& values) { return nonzero(values); });
    return compact_mask(given ? *given : inferred);
  }

  [[nodiscard]] std::vector<KData::Levels> levels(const CLapp& app, const KData& kspace) const {
    const NDArray arranged = layout.inward(norms);
    std::vector<KData::Levels> slices =
        scatter ? scatter_levels(*scatter, arranged, kspace.length(Axis::coil))
                : slice_levels(arranged, kspace.length(Axis::coil));
    const double gain = gain_of_maps(app, kspace);
    for (KData::Levels& slice : slices) slice.gain = gain;
    return slices;
  }

  NDArray norms;
  NDArray mask;
  Layout layout;
  std::optional<Scatter> scatter;
  std::string note;
};

}  // namespace

void check_reconstructable(const KData& kspace) {
  if (kspace.array().count() == 0) throw UsageError("the k-space is empty");
  if (std::ranges::none_of(kspace.axes(), is_spatial))
    throw UsageError("the k-space has no axis that is named x, y or z");
  if (kspace.length(Axis::map) > 1)
    throw UsageError("k-space cannot have an axis of map sets; name that axis time, slice or echo");
}

Samples Samples::of(const CLapp& app, const KData& kspace, bool centered) {
  check_reconstructable(kspace);
  Survey survey(app, kspace, centered);
  const auto& given = kspace.levels();
  return {survey.layout,
          survey.layout.samples_inward(kspace.array()),
          survey.layout.inward(survey.mask),
          given ? *given : overall_levels(survey.levels(app, kspace), kspace),
          std::move(survey.scatter),
          std::move(survey.note)};
}

Shape Samples::coil_images() const {
  Shape shape = values.shape();
  for (std::size_t axis = 0; scatter && axis < 3; ++axis)
    shape = shape.with(axis, scatter->image[axis]);
  return shape;
}

std::vector<KData::Levels> Samples::measure(const CLapp& app, const KData& kspace, bool centered) {
  check_reconstructable(kspace);
  return Survey(app, kspace, centered).levels(app, kspace);
}

}  // namespace ndcl::detail
