#pragma once

#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "ndcl/sandbox/sandbox.hpp"
#include "runtime/tuning.hpp"

// What a Worker and its process say to each other. A request is answered by any number of Stages,
// and then by one other reply.

namespace ndcl::detail {

struct KernelRequest {
  enum class Task {
    /// Between guard zones: examines, compares and times.
    run,
    /// As that, for a variant whose references would show what else is wrong.
    try_variant,
    /// As `run`, and for each kernel a profile that has what only the device can tell.
    profile,
    /// Gives all arrays that kernels write, as they are stored before the launch `launch`.
    stop_early,
    /// Once, for a simulator that watches it.
    simulate,
    /// Some groups of that launch, on the arrays of `stop_early`.
    trace
  };

  KernelCall call;
  Task task = Task::run;
  std::map<std::string, KernelValue> expect{};
  std::optional<double> tolerance{};
  std::optional<double> absolute_tolerance{};
  /// What `simulate` or `stop_early` gave.
  std::vector<KernelValue> arrays{};
  std::size_t launch = 0;
  /// See `BindingOptions`.
  bool prefers_pairs = false;
  /// A time beyond this needs no precision.
  double hopeless_seconds = std::numeric_limits<double>::infinity();
};

/// One of ndcl's own pipelines, with other values than the shipped ones.
struct PlanTrialRequest {
  std::string pipeline;
  std::vector<ArraySpec> inputs;
  TuningValues values;
};

struct PlanReport {
  /// For all inputs together. The two take turns.
  double seconds = 0;
  double default_seconds = 0;
  /// What the planner asked for, and the answers it got.
  TuningValues consulted;
  /// Empty if the result is that of the shipped values.
  std::string mismatch;
};

/// What the process does from now on. The timeout holds for a launch and a build. The process
/// begins `examining` and `timing` only once it is told to `Proceed`, so that several can take
/// turns.
enum class Stage { preparing, building, examining, timing, running };
using Announce = std::function<void(Stage)>;
struct Proceed {};

inline bool needs_leave(Stage stage) {
  return stage == Stage::examining || stage == Stage::timing;
}

/// An exception.
struct Failure {
  enum class Kind { usage, file, build, device, memory, other };
  Kind kind = Kind::other;
  std::string message;
  /// The OpenCL error code, or the bytes needed.
  long long number = 0;
};

using Request = std::variant<KernelRequest, PlanTrialRequest, Proceed>;
using Reply = std::variant<Stage, Failure, KernelReport, PlanReport>;

}  // namespace ndcl::detail
