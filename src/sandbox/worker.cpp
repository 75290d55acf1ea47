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

std::string contents_of(const system::File& capture) {
  std::string text(std::min(capture.size(), max_text_bytes), '\0');
  text.resize(capture.read_at(0, std::as_writable_bytes(std::span(text))));
  return text;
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

Worker::Worker(std::string device, double timeout_seconds, std::vector<std::string> wrapper)
    : device_(std::move(device)),
      timeout_seconds_(timeout_seconds),
      wrapper_(std::move(wrapper)),
      printed_(new_capture()),
      log_(new_capture()) {
  if (!(timeout_seconds > 0)) throw UsageError("the timeout must be more than 0 seconds");
}

KernelReport Worker::run(const KernelRequest& request) {
  KernelReport report;
  try {
    report = std::get<KernelReport>(ask(request));
  } catch (const WorkerLost& lost) {
    report.faults = {lost.what()};
  }
  report.printed = contents_of(printed_);
  // A kernel that went astray may have damaged anything in the process.
  if (!report.faults.empty()) stop();
  return report;
}

PlanReport Worker::run(const PlanTrialRequest& request) {
  return std::get<PlanReport>(ask(request));
}

std::string Worker::log() const {
  return contents_of(log_);
}

Reply Worker::ask(const Request& request) {
  printed_.clear();
  log_.clear();
  if (!channel_) start();
  Stage stage = Stage::preparing;
  try {
    channel_.value().send(request);
    while (true) {
      Reply reply = channel_.value().receive_reply(
          stage == Stage::preparing ? std::numeric_limits<double>::infinity() : timeout_seconds_);
      if (const auto* failure = std::get_if<Failure>(&reply)) {
        if (failure->kind == Failure::Kind::device) stop();
        rethrow(*failure);
      }
      if (!std::holds_alternative<Stage>(reply)) return reply;
      stage = std::get<Stage>(reply);
    }
  } catch (const ChannelLost& lost) {
    report_loss(stage, lost.is_timeout);
  }
}

void Worker::start() {
  const std::filesystem::path library =
      system::library_of(reinterpret_cast<void (*)()>(ndcl_serve_sandbox));
  std::vector<std::string> words = wrapper_;
  words.insert(words.end(), {text_of(library.parent_path() / "ndcl-sandbox" / "worker"),
                             text_of(library), device_});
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
