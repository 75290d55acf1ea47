#pragma once

#include "mri/samples.hpp"
#include "ndcl/mri/coils.hpp"

namespace ndcl::detail {

struct EspiritMaps {
  /// On the axes of an Encoding.
  NDArray maps;
  /// The largest share of any slice's object that lies folded over another part of it.
  double folded_share = 0;
};

EspiritMaps espirit_maps(const CLapp& app, const KData& kspace, const Samples& samples,
                         const MapOptions& options);

}  // namespace ndcl::detail
