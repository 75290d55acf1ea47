#include <cstdlib>

#include "sandbox/running/kernel_trial.hpp"
#include "sandbox/running/plan_trial.hpp"
#include "sandbox/worker.hpp"
#include "system/console.hpp"

namespace ndcl::detail {
namespace {

/// Bounds what a kernel that prints in an endless loop can write.
constexpr std::size_t max_printed_bytes = std::size_t{256} << 20;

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
  Reply operator()(Proceed /*unasked*/) { return Stage::preparing; }

  KernelTrials kernels;
  PlanTrials plans;
};

[[noreturn]] void serve(system::Link parent, const std::string& device) {
  system::confine(max_printed_bytes);
  Channel channel(parent);
  std::optional<Trials> trials;
  try {
    while (true) {
      const Request request = channel.receive_request();
      Reply reply;
      try {
        if (!trials) {
          trials.emplace(CLapp(select_device(device), {.profile = true}), [&](Stage stage) {
            channel.send(Reply(stage));
            if (needs_leave(stage)) channel.receive_request();
          });
        }
        reply = std::visit(*trials, request);
      } catch (const std::exception&) {
        reply = current_failure();
      }
      channel.send(reply);
    }
  } catch (const ChannelLost&) {
    std::_Exit(0);
  }
}

}  // namespace
}  // namespace ndcl::detail

void ndcl_serve_sandbox(std::intptr_t link, const char* device) {
  ndcl::detail::serve({link}, device);
}
