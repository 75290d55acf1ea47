#pragma once

#include "mri/samples.hpp"
#include "ndcl/mri/model.hpp"

namespace ndcl::detail {

/// What the methods know of a model beyond its public members.
struct ModelParts {
  static const Samples& samples(const SenseModel& model) { return *model.samples_; }
  /// See `EspiritMaps`.
  static double folded_share(const SenseModel& model) { return model.folded_share_; }
};

}  // namespace ndcl::detail
