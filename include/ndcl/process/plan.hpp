#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "ndcl/data/ndarray.hpp"
#include "ndcl/runtime/clapp.hpp"

namespace ndcl {

namespace detail {

class Planner;

using PassFunction = std::function<void(const Stream&, const NDArray& input, NDArray& output)>;

/// A std::function must be copyable, and a Kernel is not.
template <class Run>
PassFunction share(Run run) {
  return [owned = std::make_shared<Run>(std::move(run))](const Stream& stream, const NDArray& input,
                                                         NDArray& output) {
    (*owned)(stream, input, output);
  };
}

}  // namespace detail

/// A Process made ready for one device, shape and type. It owns its kernels and scratch arrays,
/// belongs to one thread, and runs again and again without compiling or allocating.
class Plan {
 public:
  /// One trip through memory.
  struct Pass {
    /// The steps that it does, those folded into it too.
    std::string description;
    ArraySpec input;
    ArraySpec output;
    /// The OpenCL C that ndcl generated for it, if any.
    std::string source{};
  };

  /// Something that a step finds out besides its result, such as the shifts of `align`.
  struct Report {
    std::string name;
    /// From the latest run.
    std::shared_ptr<const NDArray> values;
  };

  Plan(Plan&&) noexcept = default;
  Plan& operator=(Plan&&) noexcept = default;

  [[nodiscard]] const ArraySpec& input() const { return passes_.front().input; }
  [[nodiscard]] const ArraySpec& output() const { return passes_.back().output; }
  [[nodiscard]] const std::vector<Pass>& passes() const { return passes_; }
  [[nodiscard]] const std::vector<Report>& reports() const { return reports_; }

  /// The device memory that it holds, besides its input and output.
  [[nodiscard]] std::size_t scratch_bytes() const { return scratch_bytes_; }

  /// Issues the work without waiting for it. Throws UsageError unless the arrays are as planned and
  /// do not overlap.
  void run(const Stream& stream, const NDArray& input, NDArray& output);
  void run(const Stream& stream, const NDArray& input, NDArray&& frame) {
    run(stream, input, frame);
  }

 private:
  friend class detail::Planner;
  Plan() = default;

  /// Gives each function, whose output is as listed, an array to write.
  void assign_targets(const CLapp& app, const std::vector<ArraySpec>& outputs);

  std::vector<Pass> passes_;
  std::vector<Report> reports_;
  std::vector<detail::PassFunction> functions_;
  std::vector<NDArray> scratch_;
  std::size_t scratch_bytes_ = 0;
  /// Where each function writes: a scratch array, or the output if null.
  std::vector<NDArray*> targets_;
};

}  // namespace ndcl
