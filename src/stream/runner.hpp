#pragma once

#include "io/location.hpp"
#include "stream/schedule.hpp"

namespace ndcl::detail {

/// Where a result goes.
struct Destination {
  Location location;
  SaveOptions options;
  /// For a result that is whole in memory.
  std::function<void(const XData&)> save;
};

/// A SlabRunner, with what the command needs besides.
class Runner {
 public:
  Runner(std::vector<CLapp> apps, Pipeline steps, Sharing sharing)
      : steps_(std::move(steps)), crew_(std::move(apps), std::move(sharing)) {}

  SlabSummary run(const NDArray& input, NDArray& output);
  SlabSummary run(const StoredArray& input, const Destination& destination);

  /// Shows each plan that `run` would use. The cut is null for the whole array.
  void explain(const StoredArray& input, const std::function<void(const Cut*, const Plan&)>& show);

 private:
  SlabSummary run_whole(Plan& plan, const NDArray& input, NDArray& output) const;

  Pipeline steps_;
  Crew crew_;
};

}  // namespace ndcl::detail
