#pragma once

#include "slabs/files/output_files.hpp"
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
  /// It takes the values as they lie in their files, and tells how those of the outputs then lie.
  [[nodiscard]] Graph graph_of(const FileJob& job, MemoryOrders& outputs) const;

  Pipeline steps_;
  Workers workers_;
};

}  // namespace ndcl::detail
