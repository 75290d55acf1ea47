#pragma once

#include <vector>

#include "sandbox/binding/inputs.hpp"
#include "sandbox/messages.hpp"

namespace ndcl::detail {

/// In a worker's process: times one of ndcl's pipelines with other tuning values, in turns with the
/// shipped ones, and compares their results.
class PlanTrials {
 public:
  PlanTrials(CLapp app, Announce announce) : app_(std::move(app)), announce_(std::move(announce)) {}

  PlanReport run(const PlanTrialRequest& request);

 private:
  CLapp app_;
  Announce announce_;
  Inputs inputs_;
};

}  // namespace ndcl::detail
