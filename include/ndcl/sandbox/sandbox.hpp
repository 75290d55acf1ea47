#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ndcl/sandbox/kernel_call.hpp"

namespace ndcl::detail {
class Worker;
}  // namespace ndcl::detail

#pragma GCC visibility push(default)
namespace ndcl {

struct SandboxOptions {
  /// As `select_device` takes it.
  std::string device{};
  /// What outputs should hold, by name; "" is the first. Each is an array, PATH[:NAME], or steps to
  /// apply to the first input.
  std::map<std::string, KernelValue> expect{};
  /// As a share of the reference's largest magnitude. By default 1e-5 in single precision, 1e-12 in
  /// double, and 0 for integers.
  std::optional<double> tolerance{};
  /// The longest that one build or one launch may take. Oclgrind gets ten times as long.
  double timeout_seconds = 30;
};

/// From the device's events, after a warm-up.
struct KernelTiming {
  /// The median.
  double seconds = 0;
  /// The distance between the quartiles.
  double spread_seconds = 0;
  std::size_t runs = 0;
  /// Counts each array once, and twice if it is changed in place.
  double bytes_per_second = 0;
  /// The same for the device's fastest copy of as many bytes.
  double copy_bytes_per_second = 0;
};

/// An array that the kernel wrote.
struct KernelOutput {
  std::string parameter;
  /// Where the call wants it saved; empty if nowhere.
  std::string location;
  XData data;
};

/// An output beside what was expected of it.
struct KernelComparison {
  std::string parameter;
  bool matches = false;
  /// The largest difference, in the tolerance's unit.
  double error = 0;
  /// The same in words, with its position and both values.
  std::string description;
};

/// What came of `Sandbox::run` or `check`.
struct KernelReport {
  std::string device;
  std::string signature;
  Shape global;
  std::optional<Shape> local;
  /// What ndcl did on its own, such as converting an input.
  std::vector<std::string> notes;
  /// From `printf` in the first launch, up to 1 MiB.
  std::string printed;
  /// A crash, a hang, a write outside an array, or output that is unwritten or undefined. If there
  /// is one, all that follows is empty.
  std::vector<std::string> faults;
  std::vector<KernelComparison> comparisons;
  std::vector<KernelOutput> outputs;
  std::optional<KernelTiming> timing;

  /// No fault, and every comparison matches.
  [[nodiscard]] bool passed() const;
};

/// Runs kernels in a process of its own, so that none can take the caller down. It keeps the device
/// open and the inputs loaded from one call to the next, and belongs to one thread.
class Sandbox {
 public:
  explicit Sandbox(SandboxOptions options = {});
  Sandbox(Sandbox&&) noexcept;
  Sandbox& operator=(Sandbox&&) noexcept;
  ~Sandbox();

  /// Runs a kernel between guard zones, compares its outputs and times it. It saves nothing.
  /// Throws BuildError, FileError, or UsageError for an unfit argument.
  KernelReport run(const KernelCall& call);

  /// Runs it under Oclgrind, whose faults are accesses out of bounds, races and barrier divergence,
  /// with their source lines. Throws as `run` does, and DeviceError if Oclgrind is not installed.
  [[nodiscard]] KernelReport check(const KernelCall& call) const;

 private:
  SandboxOptions options_;
  std::unique_ptr<detail::Worker> worker_;
};

/// Notices when a kernel's file, or one that it includes, is saved with other contents.
class SourceWatcher {
 public:
  explicit SourceWatcher(KernelCall call);

  /// Blocks until the source is not what it was at construction, or at the last return.
  void wait();

 private:
  KernelCall call_;
  std::string seen_;
};

}  // namespace ndcl
#pragma GCC visibility pop
