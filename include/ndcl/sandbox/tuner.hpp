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
};

/// "ROWS=4 local=32x4".
std::string to_string(const Variant& variant);

/// Hears of each variant once it is tried. The progress counts variants.
using TuneProgress = std::function<void(const Progress&, const Variant&)>;

struct KernelTuneOptions {
  /// The values to try, by name: "local", "global", one of the call's arguments,
  /// or else a macro. There may be 100000 combinations.
  std::map<std::string, std::vector<std::string>> choices{};
  /// Expressions that must hold for a combination to be tried.
  std::vector<std::string> constraints{};
  /// No variant but the first starts after this.
  double budget_seconds = std::numeric_limits<double>::infinity();
  TuneProgress progress{};
};

struct KernelTuning {
  /// The fastest first, and the rejected last.
  std::vector<Variant> variants;
  /// Those that the budget had no time for.
  std::size_t untried = 0;
  /// The call with the fastest variant's values; unset if all are rejected.
  std::optional<KernelCall> best{};
};

/// Tries each combination in a sandbox: that of the first values, and then the others in a seeded
/// random order. An output for which nothing is expected must equal the first sound variant's.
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
