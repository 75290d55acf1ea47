#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ndcl/sandbox/kernel_call.hpp"
#include "ndcl/sandbox/kernel_profile.hpp"

namespace ndcl::detail {
class Worker;
}  // namespace ndcl::detail

#pragma GCC visibility push(default)
namespace ndcl {

struct SandboxOptions {
  /// As `select_device` takes it.
  std::string device{};
  /// What outputs should hold, by name; "" is the last kernel's first. Each is an array,
  /// PATH[:NAME], or steps to apply to the first input, which may read the others as @NAME.
  std::map<std::string, KernelValue> expect{};
  /// As a share of each element of the reference. By default 1e-5 in single precision, 1e-12 in
  /// double, 2e-3 in half, and 0 for integers.
  std::optional<double> tolerance{};
  /// The longest that one build or one launch may take. Oclgrind gets ten times as long.
  double timeout_seconds = 30;
  /// A difference that any element may have. By default it follows the reference's small values.
  std::optional<double> absolute_tolerance{};
  /// Is asked ten times a second. Once it says yes, tuning returns what it has, and all else
  /// throws.
  std::function<bool()> is_interrupted{};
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

/// Whether the two medians are further apart than their spreads together, and than 2%.
bool differ(const KernelTiming& a, const KernelTiming& b);

/// One kernel of a sequence.
struct KernelLaunch {
  std::string signature;
  /// In its first pass.
  Shape global;
  std::optional<Shape> local;
  std::size_t passes = 1;
  /// The median for all passes together.
  double seconds = 0;
  /// From `Sandbox::profile`, for the pass in the middle.
  std::optional<KernelProfile> profile{};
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
  /// The worst difference, in the tolerance's unit.
  double error = 0;
  /// The same in words, with its position and both values.
  std::string description;
};

/// What came of `Sandbox::run`, `check` or `profile`.
struct KernelReport {
  std::string device;
  /// In their order.
  std::vector<KernelLaunch> launches;
  /// The compiler's.
  std::string warnings;
  double build_seconds = 0;
  /// What ndcl did on its own, such as converting an input.
  std::vector<std::string> notes;
  /// From `printf` in the first launch, up to 1 MiB.
  std::string printed;
  /// A crash, a hang, a write outside an array, or output that is unwritten, undefined or all NaN.
  /// If there is one, all that follows is empty.
  std::vector<std::string> faults;
  std::vector<KernelComparison> comparisons;
  std::vector<KernelOutput> outputs;
  std::optional<KernelTiming> timing;

  /// No fault, and every comparison matches.
  [[nodiscard]] bool passed() const;
};

/// As `ndcl kernel` prints it, without and with --json.
std::string to_string(const KernelReport& report);
std::string to_json(const KernelReport& report);

/// A picture in SVG of a report's profiles below the device's limits. Throws UsageError without
/// any.
std::string roofline_svg(const KernelReport& report);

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

  /// Runs it under Oclgrind, whose faults are accesses out of bounds, races, barrier divergence and
  /// the use of unset memory, with their source lines. Without any, it goes on as `run`, and says
  /// where the simulator and the device disagree. Throws DeviceError if Oclgrind is not installed.
  [[nodiscard]] KernelReport check(const KernelCall& call) const;

  /// Runs it, and then some of its work groups under Oclgrind to tell why it takes that long. With
  /// a `target`, the registers are those of `compile_offline`. Throws as `check` does.
  KernelReport profile(const KernelCall& call, const std::string& target = {});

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

  /// The call with its sources as they were then, whatever becomes of the files.
  [[nodiscard]] KernelCall snapshot() const;

 private:
  KernelCall call_;
  /// For each kernel of the sequence.
  std::vector<std::string> seen_;
};

}  // namespace ndcl
#pragma GCC visibility pop
