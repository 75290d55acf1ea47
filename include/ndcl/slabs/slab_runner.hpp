#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "ndcl/core/handle.hpp"
#include "ndcl/process/pipeline.hpp"
#include "ndcl/runtime/sharing.hpp"
#include "ndcl/slabs/file_job.hpp"

namespace ndcl::detail {
class Runner;
}  // namespace ndcl::detail

#pragma GCC visibility push(default)
namespace ndcl {

struct SlabSummary {
  ArraySpec output;
  /// How many slabs each device of this process took. A whole array is one.
  std::vector<std::size_t> slabs{};
};

/// One way of some arrays through the devices.
struct SlabRound {
  const Plan& plan;
  /// How many slabs of the plan's input there are, and how many a device has at once. Both are 0
  /// for whole arrays.
  std::size_t slabs = 0;
  std::size_t lanes = 0;
};

/// Runs a pipeline on arrays of any size: whole where that fits, and else in slabs, which its
/// devices and its team share. It belongs to one thread, and keeps its plans from one array to the
/// next of that shape. docs/scaling.md has the rest.
class SlabRunner {
 public:
  /// List the best device first. Every rank of a team makes one at the same time.
  SlabRunner(std::vector<CLapp> apps, Pipeline steps, Sharing sharing = {});
  SlabRunner(SlabRunner&&) noexcept;
  SlabRunner& operator=(SlabRunner&&) noexcept;
  ~SlabRunner();

  /// From file to file, as `load` and `save` would. Throws MemoryError, before any work, if not
  /// even the smallest slab fits. On any failure the old output stays as it was.
  SlabSummary run(const std::string& input, const std::string& output,
                  const LoadOptions& load_options = {}, const SaveOptions& save_options = {});

  /// The same with named arrays. All outputs appear, or none.
  SlabSummary run(const FileJob& job);

  /// Shows each plan that `run` would use, and moves no data.
  void explain(const FileJob& job, const std::function<void(const SlabRound&)>& show);

  /// For arrays in host memory, which do not count towards `Sharing::memory`; pinned ones are the
  /// fastest. Throws UsageError in a team, and unless the outputs are as the steps give them.
  SlabSummary run(const NDArray& input, NDArray& output, const std::vector<NamedInput>& inputs = {},
                  const std::vector<NamedOutput>& outputs = {});
  SlabSummary run(const XData& input, NDArray& output, const std::vector<NamedInput>& inputs = {},
                  const std::vector<NamedOutput>& outputs = {});

 private:
  detail::Owned<detail::Runner> runner_;
};

}  // namespace ndcl
#pragma GCC visibility pop
