#include "signals.hpp"
#include "ndcl/io/files.hpp"

#include <pthread.h>

#include <csignal>
#include <thread>

namespace ndcl::cli {

void handle_signals() {
  // A write past the limit on file size should fail like any other, and not end the process.
  std::signal(SIGXFSZ, SIG_IGN);

  // A thread waits for them, since a driver's compiler would replace a handler by its own.
  sigset_t endings;
  sigemptyset(&endings);
  for (const int ending : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction inherited {};
    sigaction(ending, nullptr, &inherited);
    if (inherited.sa_handler != SIG_IGN) sigaddset(&endings, ending);
  }
  pthread_sigmask(SIG_BLOCK, &endings, nullptr);
  std::thread([endings] {
    int ending = 0;
    if (sigwait(&endings, &ending) != 0) return;
    abandon_unfinished_files();
    std::signal(ending, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &endings, nullptr);
    std::raise(ending);
  }).detach();
}

}  // namespace ndcl::cli
