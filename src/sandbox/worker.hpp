#pragma once

#include <sys/types.h>

#include <cstdio>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sandbox/channel.hpp"

/// The worker's side. It answers on `worker_socket` until that closes, and never returns.
extern "C" [[gnu::visibility("default")]] void ndcl_serve_sandbox(const char* device);

namespace ndcl::detail {

constexpr int worker_socket = 3;

/// The process crashed, or was stopped for taking too long.
struct WorkerLost : Error {
  using Error::Error;
};

/// A process that does what might crash or hang. It starts when it is needed.
class Worker {
 public:
  /// `wrapper` is a command, such as oclgrind, to start it through.
  Worker(std::string device, double timeout_seconds, std::vector<std::string> wrapper = {});
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() { stop(); }

  /// Passes on the process's exceptions, and turns its loss into a fault.
  KernelReport run(const KernelRequest& request);

  /// Passes on the process's exceptions, and throws WorkerLost.
  PlanReport run(const PlanTrialRequest& request);

  /// What the process has written to stderr since the last request began, up to 1 MiB.
  [[nodiscard]] std::string log() const;

 private:
  using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

  Reply ask(const Request& request);
  void start();
  /// Returns the status as `waitpid` gives it.
  int stop();
  [[noreturn]] void report_loss(Stage stage, bool is_timeout);

  std::string device_;
  double timeout_seconds_;
  std::vector<std::string> wrapper_;
  File printed_;
  File log_;
  pid_t process_ = 0;
  std::optional<Channel> channel_;
};

}  // namespace ndcl::detail
