#include <poll.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "sandbox/kernel_trial.hpp"
#include "sandbox/plan_trial.hpp"
#include "sandbox/worker.hpp"

namespace ndcl::detail {
namespace {

/// Bounds what a kernel that prints in an endless loop can write.
constexpr rlim_t max_file_bytes = rlim_t{256} << 20;

void confine() {
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  const rlimit files{max_file_bytes, max_file_bytes};
  setrlimit(RLIMIT_FSIZE, &files);
  std::signal(SIGXFSZ, SIG_IGN);

  // A kernel that hangs must not outlive a caller that was killed.
  std::thread([] {
    pollfd hang_up{.fd = worker_socket, .events = 0, .revents = 0};
    while (poll(&hang_up, 1, -1) <= 0) {
    }
    _exit(0);
  }).detach();
}

Failure current_failure() {
  using Kind = Failure::Kind;
  try {
    throw;
  } catch (const UsageError& error) {
    return {Kind::usage, error.what()};
  } catch (const FileError& error) {
    return {Kind::file, error.what()};
  } catch (const BuildError& error) {
    return {Kind::build, error.what(), error.code()};
  } catch (const DeviceError& error) {
    return {Kind::device, error.what(), error.code()};
  } catch (const MemoryError& error) {
    return {Kind::memory, error.what(), static_cast<long long>(error.bytes_needed())};
  } catch (const std::bad_alloc&) {
    return {Kind::memory, "out of host memory"};
  } catch (const std::exception& error) {
    return {Kind::other, error.what()};
  }
}

struct Trials {
  Trials(const CLapp& app, const Announce& announce)
      : kernels(app, announce), plans(app, announce) {}

  Reply operator()(const KernelRequest& request) { return kernels.run(request); }
  Reply operator()(const PlanTrialRequest& request) { return plans.run(request); }

  KernelTrials kernels;
  PlanTrials plans;
};

[[noreturn]] void serve(const std::string& device) {
  confine();
  Channel channel(worker_socket);
  std::optional<Trials> trials;
  try {
    while (true) {
      const Request request = channel.receive_request();
      Reply reply;
      try {
        if (!trials) {
          trials.emplace(CLapp(select_device(device), {.profile = true}),
                         [&](Stage stage) { channel.send(Reply(stage)); });
        }
        reply = std::visit(*trials, request);
      } catch (const std::exception&) {
        reply = current_failure();
      }
      channel.send(reply);
    }
  } catch (const ChannelLost&) {
    _exit(0);
  }
}

}  // namespace
}  // namespace ndcl::detail

void ndcl_serve_sandbox(const char* device) {
  ndcl::detail::serve(device);
}
