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
  KernelCall call;
  std::map<std::string, KernelValue> expect{};
  std::optional<double> tolerance{};
  /// One launch without guard zones, for a simulator that watches it.
  bool is_simulated = false;
  bool wants_outputs = true;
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

/// What the process does from now on. The timeout holds for a launch and a build.
enum class Stage { preparing, building, running };
using Announce = std::function<void(Stage)>;

/// An exception.
struct Failure {
  enum class Kind { usage, file, build, device, memory, other };
  Kind kind = Kind::other;
  std::string message;
  /// The OpenCL error code, or the bytes needed.
  long long number = 0;
};

using Request = std::variant<KernelRequest, PlanTrialRequest>;
using Reply = std::variant<Stage, Failure, KernelReport, PlanReport>;

}  // namespace ndcl::detail
