#include "system/console.hpp"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <thread>

namespace ndcl::system {

void prepare_program() {
  std::signal(SIGXFSZ, SIG_IGN);
}

// A thread waits for the signals, since a driver's compiler would replace a handler by its own.
void call_before_ending(void (*function)()) {
  sigset_t endings;
  sigemptyset(&endings);
  for (const int ending : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction inherited {};
    sigaction(ending, nullptr, &inherited);
    if (inherited.sa_handler != SIG_IGN) sigaddset(&endings, ending);
  }
  pthread_sigmask(SIG_BLOCK, &endings, nullptr);
  std::thread([endings, function] {
    int ending = 0;
    if (sigwait(&endings, &ending) != 0) return;
    function();
    std::signal(ending, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &endings, nullptr);
    std::raise(ending);
  }).detach();
}

void confine(std::size_t file_bytes) {
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  const rlimit files{file_bytes, file_bytes};
  setrlimit(RLIMIT_FSIZE, &files);
  prepare_program();

  std::thread([] {
    pollfd hang_up{.fd = STDIN_FILENO, .events = POLLHUP, .revents = 0};
    while (poll(&hang_up, 1, -1) <= 0) {
    }
    _exit(0);
  }).detach();
}

bool is_terminal(std::FILE* stream) {
  return isatty(fileno(stream)) != 0;
}

bool is_in_foreground() {
  const pid_t foreground = tcgetpgrp(STDIN_FILENO);
  return foreground < 0 || foreground == getpgrp();
}

bool is_socket(int descriptor) {
  struct stat status {};
  return fstat(descriptor, &status) == 0 && S_ISSOCK(status.st_mode);
}

Silence::Silence() : kept_(dup(STDOUT_FILENO)) {
  std::fflush(stdout);
  const int nowhere = open("/dev/null", O_WRONLY);
  dup2(nowhere, STDOUT_FILENO);
  close(nowhere);
}

Silence::~Silence() {
  std::fflush(stdout);
  dup2(kept_, STDOUT_FILENO);
  close(kept_);
}

}  // namespace ndcl::system
