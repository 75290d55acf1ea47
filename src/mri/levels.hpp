#pragma once

#include <functional>
#include <vector>

#include "ndcl/data/kdata.hpp"
#include "ndcl/runtime/clapp.hpp"

namespace ndcl::detail {

/// A sample's squared distance from the centre, and its norm over the coils.
struct Probe {
  double radius;
  double norm;
};

/// The median norm of the outermost samples that are not zero, and the noise that it shows.
double level_at_edge(std::size_t samples, const std::function<Probe(std::size_t)>& probe);
double noise_of(double edge, std::size_t coils);

/// The noise and the signal of each slice. `norms` are those over the coils, on the axes of an
/// Encoding.
std::vector<KData::Levels> slice_levels(const NDArray& norms, std::size_t coils);

/// The largest norm over the coils; 1 without maps. Throws UsageError for NaN or Inf.
double gain_of_maps(const CLapp& app, const KData& kspace);

/// Those of all slices, in whichever order. Throws UsageError if the samples or the maps are zero.
KData::Levels overall_levels(std::vector<KData::Levels> slices, const KData& kspace);

/// The root sum of squares over the coils, of the samples or of an array on their axes.
NDArray norms_over_coils(const CLapp& app, const KData& kspace, const NDArray& array);

template <class Function>
auto with_values(const NDArray& reals, Function function) {
  return reals.dtype() == DType::float32 ? function(reals.read<float>())
                                         : function(reals.read<double>());
}

}  // namespace ndcl::detail
