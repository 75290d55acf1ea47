#define _GNU_SOURCE 1  // NOLINT(bugprone-reserved-identifier)

#include "../process.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifdef __APPLE__
extern char** environ;

static int make_link(int ends[2]) {
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0) return -1;
  return fcntl(ends[0], F_SETFD, FD_CLOEXEC) | fcntl(ends[1], F_SETFD, FD_CLOEXEC);
}
#else
static int make_link(int ends[2]) {
  return socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends);
}
#endif

int ndcl_start(struct NdclChild* child, const char* const words[], const intptr_t captures[2]) {
  int ends[2];
  if (make_link(ends) != 0) return errno;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  for (int i = 0; captures != NULL && i < 2; ++i)
    posix_spawn_file_actions_adddup2(&actions, (int)captures[i], STDOUT_FILENO + i);

  // The caller's thread may block signals, as MATLAB's do, and a process inherits that.
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, captures != NULL
                                            ? POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP
                                            : POSIX_SPAWN_SETSIGMASK);

  pid_t process = 0;
  const int error =
      posix_spawnp(&process, words[0], &actions, &attributes, (char* const*)words, environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (error == 0) {
    *child = (struct NdclChild){.process = process, .link = ends[0]};
  } else {
    close(ends[0]);
  }
  return error;
}

void ndcl_kill(const struct NdclChild* child) {
  kill((pid_t)child->process, SIGKILL);
}

struct NdclEnding ndcl_finish(struct NdclChild* child) {
  // A forked copy of this process may have the socket too, so closing it would not do.
  shutdown((int)child->link, SHUT_RDWR);
  close((int)child->link);
  int status = 0;
  while (waitpid((pid_t)child->process, &status, 0) < 0 && errno == EINTR) {
  }
  child->process = 0;
  return WIFSIGNALED(status) ? (struct NdclEnding){.crash = strsignal(WTERMSIG(status))}
                             : (struct NdclEnding){.status = WEXITSTATUS(status)};
}

intptr_t ndcl_link_to_parent(void) {
  DIR* const list = opendir("/dev/fd");
  if (list == NULL) return STDIN_FILENO;
  for (const struct dirent* entry = readdir(list); entry != NULL; entry = readdir(list)) {
    const int descriptor = (int)strtol(entry->d_name, NULL, 10);
    // What closes with the next program was opened by this one.
    if (descriptor > STDERR_FILENO && (fcntl(descriptor, F_GETFD) & FD_CLOEXEC) == 0)
      close(descriptor);
  }
  closedir(list);
  return STDIN_FILENO;
}

bool ndcl_send(intptr_t link, const void* data, size_t bytes) {
  for (size_t done = 0; done < bytes;) {
    const ssize_t sent = send((int)link, (const char*)data + done, bytes - done, MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return false;
    if (sent > 0) done += sent;
  }
  return true;
}

size_t ndcl_receive(intptr_t link, void* data, size_t most) {
  for (;;) {
    const ssize_t received = recv((int)link, data, most, 0);
    if (received >= 0) return received;
    if (errno != EINTR) return 0;
  }
}

bool ndcl_is_readable(intptr_t link, int milliseconds) {
  for (;;) {
    const int ready = poll(&(struct pollfd){.fd = (int)link, .events = POLLIN}, 1, milliseconds);
    if (ready >= 0 || errno != EINTR) return ready != 0;
  }
}

void ndcl_yield(void) {
  sched_yield();
}

double ndcl_seconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

void (*ndcl_load_function(const char* library, const char* name))(void) {
  void (*function)(void) = NULL;
  void* const loaded = dlopen(library, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  if (loaded != NULL) *(void**)&function = dlsym(loaded, name);
  return function;
}

void ndcl_current_folder(char* name, size_t room) {
  if (getcwd(name, room) == NULL) name[0] = '\0';
}
