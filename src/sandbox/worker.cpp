#include "sandbox/worker.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>

namespace ndcl::detail {
namespace {

constexpr std::size_t max_text_bytes = std::size_t{1} << 20;

[[noreturn]] void refuse_start(std::string_view what, int error) {
  throw DeviceError(
      fmt::format("cannot start {}: {}", what, std::generic_category().message(error)));
}

std::FILE* new_capture() {
  std::FILE* const file = std::tmpfile();
  if (file == nullptr) refuse_start("a sandbox without a temporary file", errno);
  // The process then writes at the start again once the file is emptied.
  fcntl(fileno(file), F_SETFL, O_APPEND);
  fcntl(fileno(file), F_SETFD, FD_CLOEXEC);
  return file;
}

std::string contents_of(std::FILE* capture) {
  std::string text(max_text_bytes, '\0');
  text.resize(std::max<ssize_t>(0, pread(fileno(capture), text.data(), text.size(), 0)));
  return text;
}

std::filesystem::path library_path() {
  Dl_info found{};
  dladdr(reinterpret_cast<void*>(&ndcl_serve_sandbox), &found);
  return std::filesystem::canonical(found.dli_fname);
}

/// `files` become its descriptors 1, 2 and 3. Returns 0, or what errno would be.
int spawn(pid_t& process, std::vector<std::string> words, const std::array<int, 3>& files) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int target = 1; target <= worker_socket; ++target)
    posix_spawn_file_actions_adddup2(&actions, files.at(target - 1), target);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  // In a group of its own it does not hear Ctrl-C, which is for the caller to answer.
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);

  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  const int error =
      posix_spawnp(&process, pointers[0], &actions, &attributes, pointers.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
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
      printed_(new_capture(), std::fclose),
      log_(new_capture(), std::fclose) {
  if (!(timeout_seconds > 0)) throw UsageError("the timeout must be more than 0 seconds");
}

KernelReport Worker::run(const KernelRequest& request) {
  KernelReport report;
  try {
    report = std::get<KernelReport>(ask(request));
  } catch (const WorkerLost& lost) {
    report.faults = {lost.what()};
  }
  report.printed = contents_of(printed_.get());
  // A kernel that went astray may have damaged anything in the process.
  if (!report.faults.empty()) stop();
  return report;
}

PlanReport Worker::run(const PlanTrialRequest& request) {
  return std::get<PlanReport>(ask(request));
}

std::string Worker::log() const {
  return contents_of(log_.get());
}

Reply Worker::ask(const Request& request) {
  for (const File* file : {&printed_, &log_}) {
    if (ftruncate(fileno(file->get()), 0) != 0) refuse_start("the sandbox", errno);
  }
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
  const std::filesystem::path library = library_path();
  std::vector<std::string> words = wrapper_;
  words.insert(words.end(), {library.parent_path() / "ndcl" / "worker", library, device_});

  std::array<int, 2> sockets{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) != 0)
    refuse_start("the sandbox", errno);
  channel_.emplace(sockets[0]);
  const int error =
      spawn(process_, words, {fileno(printed_.get()), fileno(log_.get()), sockets[1]});
  close(sockets[1]);
  if (error == 0) return;
  channel_.reset();
  refuse_start(words.front() + (error == ENOENT ? ", which must be installed" : ""), error);
}

int Worker::stop() {
  int status = 0;
  if (!channel_) return status;
  kill(process_, SIGKILL);
  while (waitpid(process_, &status, 0) < 0 && errno == EINTR) {
  }
  channel_.reset();
  return status;
}

void Worker::report_loss(Stage stage, bool is_timeout) {
  const int status = stop();
  const char* const culprit = stage == Stage::building  ? "the compiler"
                              : stage == Stage::running ? "the kernel"
                                                        : "the sandbox";
  if (is_timeout) {
    throw WorkerLost(
        fmt::format("{} was stopped at the timeout of {} s; it hangs, or needs a longer timeout or "
                    "less data",
                    culprit, timeout_seconds_));
  }
  if (WIFSIGNALED(status))
    throw WorkerLost(fmt::format("{} crashed: {}", culprit, strsignal(WTERMSIG(status))));
  throw WorkerLost(
      fmt::format("{} ended with the status {}: {:.500}", culprit, WEXITSTATUS(status), log()));
}

}  // namespace ndcl::detail
