#pragma once

#include "slabs/schedule.hpp"

namespace ndcl::detail {

/// What is behind a SlabRunner.
class Runner {
 public:
  Runner(std::vector<CLapp> apps, Pipeline steps, Sharing sharing)
      : steps_(std::move(steps)), workers_(std::move(apps), std::move(sharing)) {}

  /// The first of each has no name.
  SlabSummary run(const std::vector<NamedInput>& inputs, const std::vector<NamedOutput>& outputs);
  SlabSummary run(const FileJob& job);
  void explain(const FileJob& job, const Schedule::Observer& show);

 private:
  [[nodiscard]] Graph graph_of(const FileJob& job) const;

  /// With sources for the constants, and an output for each of these names, in their order.
  [[nodiscard]] Schedule::Job job_of(const Graph& graph, const std::vector<std::string>& outputs,
                                     const std::function<Source(const std::string&)>& open,
                                     std::vector<Target> targets) const;

  Pipeline steps_;
  Workers workers_;
};

}  // namespace ndcl::detail
