#pragma once

#include <cstddef>

#include "ndcl/data/kdata.hpp"
#include "ndcl/data/xdata.hpp"
#include "ndcl/runtime/clapp.hpp"

#pragma GCC visibility push(default)
namespace ndcl {

struct MapOptions {
  /// 1, or 2 where the object is larger than the field of view.
  std::size_t sets = 1;
  /// The most samples along an axis to take from the fully sampled centre.
  std::size_t calibration = 24;
  /// A map is 0 where its eigenvalue, which is 1 inside the object, is below this.
  double crop = 0.8;
  /// False if the origins of k-space and of the image are at 0, and not at n/2.
  bool centered = true;
};

/// Coil maps by ESPIRiT, for `kspace.set_maps(std::move(maps.array()))`: for each slice, from the
/// mean over time of the first echo. Throws UsageError if the data have no calibration region.
XData estimate_maps(const CLapp& app, const KData& kspace, const MapOptions& options = {});

/// Replaces the coils by that many of their principal components, in the maps too. The same
/// samples always give the same components. Throws UsageError unless there are that many coils.
KData compress_coils(const CLapp& app, const KData& kspace, std::size_t coils);

/// Mixes the coils, in the maps too, so that their noise is independent and equally strong, with
/// the mean power that it had. `noise` holds samples without signal, and has one axis of coils.
/// Throws UsageError if it does not fit, or has too few samples.
KData whiten_coils(const CLapp& app, const KData& kspace, const XData& noise);

}  // namespace ndcl
#pragma GCC visibility pop
