#pragma once

#include <cstddef>
#include <cstdio>

// For ndcl's own programs, which may change what a library must leave alone.

namespace ndcl::system {

/// Has the terminal take UTF-8 and escape sequences, and makes a write past the limit on a file's
/// size fail like any other.
void prepare_program();

/// Calls it in a thread of its own before Ctrl-C, a hang-up or a plain kill ends the process. It
/// must be set before any other thread starts.
void call_before_ending(void (*function)());

/// For a process that may crash or hang: it leaves no dump, opens no dialogue, ends with the one
/// that started it, and where the system has such a limit writes no larger file than that.
void confine(std::size_t file_bytes);

bool is_terminal(std::FILE* stream);
/// A job in the background would be stopped for reading from its terminal.
bool is_in_foreground();
bool is_socket(int descriptor);

/// While it lives, what is written to standard output is dropped.
class Silence {
 public:
  Silence();
  Silence(const Silence&) = delete;
  Silence& operator=(const Silence&) = delete;
  ~Silence();

 private:
  int kept_;
};

}  // namespace ndcl::system
