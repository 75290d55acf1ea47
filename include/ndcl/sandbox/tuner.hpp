#pragma once

#include <filesystem>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ndcl/core/progress.hpp"
#include "ndcl/sandbox/sandbox.hpp"

#pragma GCC visibility push(default)
namespace ndcl {

/// One setting that the tuner has tried.
struct Variant {
  std::map<std::string, std::string> values;
  /// Unset if it is rejected.
  std::optional<KernelTiming> timing{};
  /// Why, if it is.
  std::string rejection{};
  /// From 1, and 0 if it is rejected. Those that do not `differ` from the fastest of a rank share
  /// it.
  std::size_t rank = 0;
};

/// "ROWS=4 local=32x4".
std::string to_string(const Variant& variant);

/// Hears of each variant once it is tried. The progress counts variants.
using TuneProgress = std::function<void(const Progress&, const Variant&)>;

struct KernelTuneOptions {
  /// The values to try, by name: "local", "global", one of the call's arguments, or else a macro.
  /// "2.local" is the second kernel's. A value may be a range: 1..8, 16..64+16 or 32..1024x2. There
  /// may be 2 million combinations.
  std::map<std::string, std::vector<std::string>> choices{};
  /// Expressions that must hold for a combination to be tried.
  std::vector<std::string> constraints{};
  /// No variant but the first starts after this.
  double budget_seconds = std::numeric_limits<double>::infinity();
  TuneProgress progress{};
  /// The most variants to try, those of the log included.
  std::size_t trials = std::numeric_limits<std::size_t>::max();
  /// A file that gets each variant once it is tried. Those that it has of the same source,
  /// arguments and device are not tried again.
  std::string log{};
  /// How many variants are built at once; by default one for each core, up to 12.
  std::size_t jobs = 0;
  std::uint32_t seed = 0;
};

struct KernelTuning {
  /// The fastest first, and the rejected last.
  std::vector<Variant> variants;
  /// Those that the budget, the limit on trials or an interruption left.
  std::size_t untried = 0;
  /// The call with the fastest variant's values; unset if all are rejected.
  std::optional<KernelCall> best{};
};

/// As `ndcl kernel --tune` prints it, without and with --json, and as its --csv.
std::string to_string(const KernelTuning& tuning);
std::string to_json(const KernelTuning& tuning);
std::string to_csv(const KernelTuning& tuning);

/// Tries the combinations in sandboxes: that of the first values, and then those that a model of
/// the times so far finds most promising. An output for which nothing is expected must equal the
/// first sound variant's.
KernelTuning tune_kernel(const KernelCall& call, const KernelTuneOptions& tuning,
                         const SandboxOptions& options = {});

struct DeviceTuneOptions {
  /// As `select_device` takes it.
  std::string device{};
  /// Pipelines as text; by default the common filters.
  std::vector<std::string> pipelines{};
  /// By default two large 4-D shapes, one with odd lengths.
  std::vector<Shape> shapes{};
  DType dtype = DType::float32;
  double budget_seconds = std::numeric_limits<double>::infinity();
  /// See `AppOptions::tuning_file`.
  std::optional<std::filesystem::path> tuning_file{};
  TuneProgress progress{};
};

/// What `tune_device` found, and the file that it is stored in.
struct DeviceTuning {
  struct Result {
    std::string pipeline;
    /// Those that beat the shipped defaults.
    std::map<std::string, std::size_t> values{};
    /// For all shapes together.
    double default_seconds = 0;
    double seconds = 0;
  };

  std::string device;
  std::filesystem::path file;
  std::vector<Result> results{};
  /// Such as that the old table was damaged.
  std::vector<std::string> warnings{};
};

/// Tunes ndcl's own kernels for a device, and stores the winners after each pipeline. Plans of a
/// CLapp that is opened later use them.
DeviceTuning tune_device(const DeviceTuneOptions& options = {});

}  // namespace ndcl
#pragma GCC visibility pop
