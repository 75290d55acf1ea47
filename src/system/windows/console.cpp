#include "system/console.hpp"

#include "system/windows/win32.hpp"

#include <fcntl.h>
#include <io.h>

#include <cstdlib>

namespace ndcl::system {
namespace {

constexpr int standard_output = 1;

HANDLE handle_of(std::FILE* stream) {
  return reinterpret_cast<HANDLE>(_get_osfhandle(_fileno(stream)));
}

}  // namespace

void prepare_program() {
  // The C library would hold back messages to a pipe.
  std::setvbuf(stderr, nullptr, _IONBF, 0);
  // The console outlives this program.
  static const UINT code_page = GetConsoleOutputCP();
  SetConsoleOutputCP(CP_UTF8);
  std::atexit([] { SetConsoleOutputCP(code_page); });
  if (DWORD mode = 0; GetConsoleMode(handle_of(stderr), &mode) != 0)
    SetConsoleMode(handle_of(stderr), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

void call_before_ending(void (*function)()) {
  static void (*const chosen)() = function;
  const PHANDLER_ROUTINE end = [](DWORD /*event*/) -> BOOL {
    chosen();
    // ExitProcess would run the libraries' clean-up while their threads are at work.
    return TerminateProcess(GetCurrentProcess(), STATUS_CONTROL_C_EXIT);
  };
  SetConsoleCtrlHandler(end, TRUE);
}

// `ndcl_start` has put it in a job that ends with its parent.
void confine(std::size_t /*file_bytes*/) {
  std::setvbuf(stderr, nullptr, _IONBF, 0);
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
  SetUnhandledExceptionFilter([](EXCEPTION_POINTERS* crash) -> LONG {
    return TerminateProcess(GetCurrentProcess(), crash->ExceptionRecord->ExceptionCode);
  });
}

// _isatty holds for NUL too.
bool is_terminal(std::FILE* stream) {
  DWORD mode = 0;
  return GetConsoleMode(handle_of(stream), &mode) != 0;
}

bool is_in_foreground() {
  return true;
}

bool is_socket(int /*descriptor*/) {
  return false;
}

Silence::Silence() : kept_(_dup(standard_output)) {
  std::fflush(stdout);
  const int nowhere = _open("NUL", _O_WRONLY);
  _dup2(nowhere, standard_output);
  _close(nowhere);
}

Silence::~Silence() {
  std::fflush(stdout);
  _dup2(kept_, standard_output);
  _close(kept_);
}

}  // namespace ndcl::system
