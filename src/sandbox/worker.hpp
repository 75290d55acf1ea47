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

/// The caller has had enough.
struct Interrupted : Error {
  Interrupted() : Error("interrupted") {}
};

/// One of the files that the sandbox has beside the library.
std::filesystem::path sandbox_file(const char* name);

/// A process that does what might crash or hang. It starts when it is needed.
class Worker {
 public:
  /// `wrapper` is a command, such as oclgrind, to start it through.
  explicit Worker(const SandboxOptions& options, std::vector<std::string> wrapper = {});

  /// Hears of each stage as it begins. It may hold up those that need leave.
  Announce on_stage;

  /// Passes on the process's exceptions, and turns its loss into a fault.
  KernelReport run(const KernelRequest& request);

  /// Passes on the process's exceptions, and throws WorkerLost.
  PlanReport run(const PlanTrialRequest& request);

  /// What the process has written to stderr since the last request began, up to 1 MiB.
  [[nodiscard]] std::string log() const;

 private:
  Reply ask(const Request& request);
  Reply await_reply(Stage stage);
  void start();
  void stop();
  [[noreturn]] void report_loss(Stage stage, bool is_timeout);

  std::string device_;
  double timeout_seconds_;
  std::function<bool()> is_interrupted_;
  std::vector<std::string> wrapper_;
  system::File printed_;
  system::File log_;
  std::optional<system::Child> process_;
  std::optional<Channel> channel_;
};

}  // namespace ndcl::detail
