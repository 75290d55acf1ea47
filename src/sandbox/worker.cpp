#include "sandbox/worker.hpp"

#include <fmt/format.h>

#include <array>
#include <filesystem>

#include "ndcl/core/path.hpp"
#include "system/machine.hpp"

namespace ndcl::detail {
namespace {

constexpr std::size_t max_text_bytes = std::size_t{1} << 20;

system::File new_capture() try { return {}; } catch (const std::system_error& error) {
  throw DeviceError("cannot start a sandbox without a temporary file: " + error.code().message());
}

std::filesystem::path own_library() {
  return system::library_of(reinterpret_cast<void (*)()>(ndcl_serve_sandbox));
}

[[noreturn]] void rethrow(const Failure& failure) {
  const auto& [kind, message, number] = failure;
  // clang-format off
  switch (kind) {
    case Failure::Kind::usage: throw UsageError(message);
    case Failure::Kind::file: throw FileError(message);
    case Failure::Kind::build: throw BuildError(message, static_cast<int>(number));
    case Failure::Kind::device: throw DeviceError(message, static_cast<int>(number));
    case Failure::Kind::memory: throw MemoryError(message, static_cast<std::size_t>(number));
    default: throw Error(message);
  }
  // clang-format on
}

}  // namespace

std::filesystem::path sandbox_file(const char* name) {
  return own_library().parent_path() / "ndcl-sandbox" / path_of(name);
}

Worker::Worker(const SandboxOptions& options, std::vector<std::string> wrapper)
    : device_(options.device),
      timeout_seconds_(options.timeout_seconds),
      is_interrupted_(options.is_interrupted),
      wrapper_(std::move(wrapper)),
      printed_(new_capture()),
      log_(new_capture()) {
  if (!(timeout_seconds_ > 0)) throw UsageError("the timeout must be more than 0 seconds");
}

KernelReport Worker::run(const KernelRequest& request) {
  KernelReport report;
  try {
    report = std::get<KernelReport>(ask(request));
  } catch (const WorkerLost& lost) {
    report.faults = {lost.what()};
  }
  report.printed = printed_.text(max_text_bytes);
  // A kernel that went astray may have damaged anything in the process.
  if (!report.faults.empty()) stop();
  return report;
}

PlanReport Worker::run(const PlanTrialRequest& request) {
  return std::get<PlanReport>(ask(request));
}

std::string Worker::log() const {
  return log_.text(max_text_bytes);
}

Reply Worker::ask(const Request& request) {
  printed_.clear();
  log_.clear();
  if (!channel_) start();
  Stage stage = Stage::preparing;
  try {
    channel_.value().send(request);
    while (true) {
      Reply reply = await_reply(stage);
      if (const auto* failure = std::get_if<Failure>(&reply)) {
        if (failure->kind == Failure::Kind::device) stop();
        rethrow(*failure);
      }
      if (!std::holds_alternative<Stage>(reply)) return reply;
      stage = std::get<Stage>(reply);
      if (on_stage) on_stage(stage);
      if (needs_leave(stage)) channel_.value().send(Request(Proceed()));
    }
  } catch (const ChannelLost&) {
    report_loss(stage, false);
  }
}

Reply Worker::await_reply(Stage stage) {
  const bool is_limited = stage == Stage::building || stage == Stage::running;
  for (const double start = ndcl_seconds();;) {
    if (std::optional<Reply> reply = channel_.value().receive_reply(100)) return std::move(*reply);
    if (is_limited && ndcl_seconds() - start > timeout_seconds_) report_loss(stage, true);
    if (is_interrupted_ && is_interrupted_()) {
      stop();
      throw Interrupted();
    }
  }
}

void Worker::start() {
  std::vector<std::string> words = wrapper_;
  words.insert(words.end(), {text_of(sandbox_file("worker")), text_of(own_library()), device_});
  try {
    const std::array captures{printed_.handle(), log_.handle()};
    channel_.emplace(process_.emplace(words, captures.data()).link());
  } catch (const std::system_error& error) {
    const bool is_absent = error.code() == std::errc::no_such_file_or_directory;
    throw DeviceError(fmt::format("cannot start {}{}: {}", words.front(),
                                  is_absent ? ", which must be installed" : "",
                                  error.code().message()));
  }
}

void Worker::stop() {
  channel_.reset();
  process_.reset();
}

void Worker::report_loss(Stage stage, bool is_timeout) {
  const NdclEnding ending = process_.value().stop();
  stop();
  const char* const culprit = stage == Stage::building  ? "the compiler"
                              : stage == Stage::running ? "the kernel"
                                                        : "the sandbox";
  if (is_timeout) {
    throw WorkerLost(
        fmt::format("{} was stopped at the timeout of {} s; it hangs, or needs a longer timeout or "
                    "less data",
                    culprit, timeout_seconds_));
  }
  if (ending.crash != nullptr)
    throw WorkerLost(fmt::format("{} crashed: {}", culprit, ending.crash));
  throw WorkerLost(
      fmt::format("{} ended with the status {}: {:.500}", culprit, ending.status, log()));
}

}  // namespace ndcl::detail
