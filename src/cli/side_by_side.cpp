#include "side_by_side.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <memory>
#include <vector>

#include "ndcl/core/error.hpp"
#include "progress.hpp"

namespace ndcl::cli {
namespace {

/// In memory that all the processes share.
struct Board {
  std::atomic<std::size_t> next = 0;
  std::atomic<std::size_t> sum = 0;
  std::atomic<bool> has_failed = false;
  bool is_usage = false;
  std::array<char, 4096> failure{};

  void fail(std::string_view message, bool by_usage) {
    if (has_failed.exchange(true)) return;
    message.copy(failure.data(), failure.size() - 1);
    is_usage = by_usage;
  }
};

std::shared_ptr<Board> shared_board() {
  void* const memory =
      mmap(nullptr, sizeof(Board), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  return {new (memory) Board, [](Board* board) { munmap(board, sizeof(Board)); }};
}

[[noreturn]] void take_jobs(Board& board, pid_t parent, std::size_t jobs,
                            const std::function<std::size_t(std::size_t)>& job) {
  // The thread that waits for signals has not been copied.
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
  try {
    for (std::size_t number = board.next++; number < jobs; number = board.next++) {
      if (board.has_failed || getppid() != parent) break;
      ProgressLine::show(fmt::format("{} of {}", number + 1, jobs));
      board.sum += job(number);
    }
  } catch (const std::exception& error) {
    board.fail(error.what(), dynamic_cast<const UsageError*>(&error) != nullptr);
  }
  _exit(0);
}

}  // namespace

std::size_t side_by_side(std::size_t jobs, std::size_t processes,
                         const std::function<std::size_t(std::size_t)>& job) {
  const std::shared_ptr<Board> board = shared_board();
  const ProgressLine line;
  const pid_t parent = getpid();
  std::vector<pid_t> children;
  while (children.size() < std::min(processes, jobs)) {
    const pid_t child = fork();
    if (child == 0) take_jobs(*board, parent, jobs, job);
    if (child < 0 && children.empty()) throw Error("cannot start a process");
    if (child < 0) break;
    children.push_back(child);
  }
  for (const pid_t child : children) {
    int status = 0;
    if (waitpid(child, &status, 0) == child && status != 0)
      board->fail("a process has ended before its work", false);
  }
  if (!board->has_failed) return board->sum;
  if (board->is_usage) throw UsageError(board->failure.data());
  throw Error(board->failure.data());
}

}  // namespace ndcl::cli
