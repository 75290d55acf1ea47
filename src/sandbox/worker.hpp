#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sandbox/channel.hpp"
#include "system/files.hpp"

/// The worker's side. It answers on the link until that closes, and never returns.
extern "C" NDCL_LOADABLE void ndcl_serve_sandbox(std::intptr_t link, const char* device);

namespace ndcl::detail {

/// The process crashed, or was stopped for taking too long.
struct WorkerLost : Error {
  using Error::Error;
};

/// A process that does what might crash or hang. It starts when it is needed.
class Worker {
 public:
  /// `wrapper` is a command, such as oclgrind, to start it through.
  Worker(std::string device, double timeout_seconds, std::vector<std::string> wrapper = {});

  /// Passes on the process's exceptions, and turns its loss into a fault.
  KernelReport run(const KernelRequest& request);

  /// Passes on the process's exceptions, and throws WorkerLost.
  PlanReport run(const PlanTrialRequest& request);

  /// What the process has written to stderr since the last request began, up to 1 MiB.
  [[nodiscard]] std::string log() const;

 private:
  Reply ask(const Request& request);
  void start();
  void stop();
  [[noreturn]] void report_loss(Stage stage, bool is_timeout);

  std::string device_;
  double timeout_seconds_;
  std::vector<std::string> wrapper_;
  system::File printed_;
  system::File log_;
  std::optional<system::Child> process_;
  std::optional<Channel> channel_;
};

}  // namespace ndcl::detail
