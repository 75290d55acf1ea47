// Starts a program and talks to it. It is C, since the MEX file has it too. All text is UTF-8.

#ifndef NDCL_PROCESS_H
#define NDCL_PROCESS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/// For a function that `ndcl_load_function` is to find.
#ifdef _WIN32
#define NDCL_LOADABLE __declspec(dllexport)
#else
#define NDCL_LOADABLE __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
extern "C" {
#endif

/// A program that runs. Its standard input is the other end of `link`, which goes both ways.
struct NdclChild {
  intptr_t process;
  intptr_t link;
  /// Only Windows needs it.
  intptr_t job;
};

struct NdclEnding {
  /// Null unless it crashed or was killed.
  const char* crash;
  int status;
};

/// Takes a command's words, which end with null, and gives 0 or what errno would be. With two files
/// for what it writes to standard output and error, it does not hear Ctrl-C either.
int ndcl_start(struct NdclChild* child, const char* const words[], const intptr_t captures[2]);
void ndcl_kill(const struct NdclChild* child);
/// Closes the link, and waits for the end.
struct NdclEnding ndcl_finish(struct NdclChild* child);

/// In the child. It also closes what that has inherited by accident, so it must come early.
intptr_t ndcl_link_to_parent(void);

/// False if the other end is gone.
bool ndcl_send(intptr_t link, const void* data, size_t bytes);
/// At least one byte, or none if the other end is gone.
size_t ndcl_receive(intptr_t link, void* data, size_t most);
/// Whether `ndcl_receive` has something to tell within that time, which is endless if negative.
bool ndcl_is_readable(intptr_t link, int milliseconds);
/// Lets another thread have this core.
void ndcl_yield(void);
/// Since some moment, by a clock that is never set.
double ndcl_seconds(void);

/// Null if there is none. The library stays loaded, since drivers have threads of their own.
void (*ndcl_load_function(const char* library, const char* name))(void);

/// It is empty if the folder is gone, or its name too long.
void ndcl_current_folder(char* name, size_t room);

#ifdef __cplusplus
}
#endif

#endif
