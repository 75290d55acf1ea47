#include "../process.h"

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { longest_line = 32768, pipe_bytes = 1 << 20 };

/// The caller frees it.
static wchar_t* widened(const char* text) {
  const int length = MultiByteToWideChar(CP_UTF8, 0, text, -1, NULL, 0);
  wchar_t* const wide = calloc(length + 1, sizeof(wchar_t));
  if (wide != NULL) MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, length);
  return wide;
}

/// As the C runtime splits it again: only the backslashes before a quote are doubled.
static wchar_t* command_line(const char* const words[]) {
  size_t room = 1;
  for (const char* const* word = words; *word != NULL; ++word) room += 2 * strlen(*word) + 3;
  char* const line = calloc(room, 1);
  if (line == NULL) return NULL;
  char* end = line;
  for (const char* const* word = words; *word != NULL; ++word) {
    *end++ = '"';
    size_t backslashes = 0;
    for (const char* letter = *word;; ++letter) {
      const size_t added = *letter == '"' ? backslashes + 1 : *letter == '\0' ? backslashes : 0;
      end = (char*)memset(end, '\\', added) + added;
      if (*letter == '\0') break;
      backslashes = *letter == '\\' ? backslashes + 1 : 0;
      *end++ = *letter;
    }
    *end++ = '"';
    *end++ = ' ';
  }
  wchar_t* const wide = widened(line);
  free(line);
  return wide;
}

/// Only a named pipe goes both ways and can be waited for. The second end is for the child.
static bool make_link(HANDLE ends[2]) {
  static LONG count = 0;
  char name[80];
  snprintf(name, sizeof name, "\\\\.\\pipe\\ndcl-%lu-%p-%ld", GetCurrentProcessId(), (void*)&count,
           InterlockedIncrement(&count));
  ends[0] = CreateNamedPipeA(
      name, PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE,
      PIPE_REJECT_REMOTE_CLIENTS, 1, pipe_bytes, pipe_bytes, 0, NULL);
  if (ends[0] == INVALID_HANDLE_VALUE) return false;
  SECURITY_ATTRIBUTES inherited = {.nLength = sizeof inherited, .bInheritHandle = TRUE};
  ends[1] = CreateFileA(name, GENERIC_READ | GENERIC_WRITE, 0, &inherited, OPEN_EXISTING,
                        FILE_FLAG_OVERLAPPED, NULL);
  if (ends[1] == INVALID_HANDLE_VALUE) CloseHandle(ends[0]);
  return ends[1] != INVALID_HANDLE_VALUE;
}

/// A handle for the child, which can only append if it is to a capture. Null if there is none.
static HANDLE output_for(const intptr_t captures[2], int which) {
  HANDLE const own = captures != NULL ? (HANDLE)captures[which]
                                      : GetStdHandle(which ? STD_ERROR_HANDLE : STD_OUTPUT_HANDLE);
  HANDLE copy = NULL;
  if (own != INVALID_HANDLE_VALUE) {
    DuplicateHandle(GetCurrentProcess(), own, GetCurrentProcess(), &copy,
                    FILE_APPEND_DATA | FILE_READ_ATTRIBUTES | SYNCHRONIZE, TRUE,
                    captures != NULL ? 0 : DUPLICATE_SAME_ACCESS);
  }
  return copy;
}

/// Its processes end when its handle is closed, even by the parent's being killed.
static HANDLE new_job(void) {
  HANDLE const job = CreateJobObjectW(NULL, NULL);
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                     JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE};
  SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
  return job;
}

/// It inherits the three handles, and no other.
static DWORD create_process(wchar_t* line, const HANDLE streams[3], DWORD flags,
                            PROCESS_INFORMATION* process) {
  HANDLE inherited[3];
  size_t count = 0;
  for (int i = 0; i < 3; ++i) {
    if (streams[i] != NULL) inherited[count++] = streams[i];
  }
  SIZE_T room = 0;
  InitializeProcThreadAttributeList(NULL, 1, 0, &room);
  STARTUPINFOEXW start = {.StartupInfo = {.cb = sizeof start,
                                          .dwFlags = STARTF_USESTDHANDLES,
                                          .hStdInput = streams[0],
                                          .hStdOutput = streams[1],
                                          .hStdError = streams[2]},
                          .lpAttributeList = malloc(room)};
  DWORD error = ERROR_NOT_ENOUGH_MEMORY;
  if (line != NULL && start.lpAttributeList != NULL) {
    InitializeProcThreadAttributeList(start.lpAttributeList, 1, 0, &room);
    UpdateProcThreadAttribute(start.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                              inherited, count * sizeof(HANDLE), NULL, NULL);
    error = CreateProcessW(NULL, line, NULL, NULL, TRUE, flags | EXTENDED_STARTUPINFO_PRESENT, NULL,
                           NULL, &start.StartupInfo, process)
                ? ERROR_SUCCESS
                : GetLastError();
    DeleteProcThreadAttributeList(start.lpAttributeList);
  }
  free(start.lpAttributeList);
  return error;
}

int ndcl_start(struct NdclChild* child, const char* const words[], const intptr_t captures[2]) {
  HANDLE ends[2];
  if (!make_link(ends)) return EPIPE;
  const HANDLE streams[] = {ends[1], output_for(captures, 0), output_for(captures, 1)};
  // In a console of its own it hears no Ctrl-C, and one that has no window opens none.
  const bool is_apart = captures != NULL || GetConsoleCP() == 0;
  wchar_t* const line = command_line(words);
  PROCESS_INFORMATION process = {0};
  const DWORD error =
      create_process(line, streams, CREATE_SUSPENDED | (is_apart ? CREATE_NO_WINDOW : 0), &process);
  free(line);
  for (int i = 0; i < 3; ++i) {
    if (streams[i] != NULL) CloseHandle(streams[i]);
  }
  if (error != ERROR_SUCCESS) {
    CloseHandle(ends[0]);
    return error == ERROR_FILE_NOT_FOUND || error == ERROR_PATH_NOT_FOUND ? ENOENT
           : error == ERROR_ACCESS_DENIED                                 ? EACCES
                                                                          : ENOEXEC;
  }
  *child = (struct NdclChild){
      .process = (intptr_t)process.hProcess, .link = (intptr_t)ends[0], .job = (intptr_t)new_job()};
  AssignProcessToJobObject((HANDLE)child->job, process.hProcess);
  ResumeThread(process.hThread);
  CloseHandle(process.hThread);
  return 0;
}

void ndcl_kill(const struct NdclChild* child) {
  TerminateProcess((HANDLE)child->process, STATUS_CONTROL_C_EXIT);
}

static const char* crash_of(DWORD status) {
  switch (status) {
    case STATUS_ACCESS_VIOLATION:
      return "Access violation";
    case STATUS_STACK_OVERFLOW:
      return "Stack overflow";
    case STATUS_ILLEGAL_INSTRUCTION:
      return "Illegal instruction";
    case STATUS_INTEGER_DIVIDE_BY_ZERO:
      return "Integer division by zero";
    case STATUS_CONTROL_C_EXIT:
      return "Killed";
    // The two highest bits mark an error of the system's.
    default:
      return status >> 30 == 3 ? "Unhandled exception" : NULL;
  }
}

struct NdclEnding ndcl_finish(struct NdclChild* child) {
  CloseHandle((HANDLE)child->link);
  WaitForSingleObject((HANDLE)child->process, INFINITE);
  DWORD status = 0;
  GetExitCodeProcess((HANDLE)child->process, &status);
  CloseHandle((HANDLE)child->process);
  CloseHandle((HANDLE)child->job);
  child->process = 0;
  return (struct NdclEnding){.crash = crash_of(status), .status = (int)status};
}

intptr_t ndcl_link_to_parent(void) {
  return (intptr_t)GetStdHandle(STD_INPUT_HANDLE);
}

/// Waits for what has been started, and gives false if that failed or was given up.
static bool has_ended(intptr_t link, BOOL was_at_once, OVERLAPPED* call, DWORD* count) {
  return (was_at_once || GetLastError() == ERROR_IO_PENDING) &&
         GetOverlappedResult((HANDLE)link, call, count, TRUE);
}

static DWORD part_of(size_t bytes) {
  return bytes < pipe_bytes ? (DWORD)bytes : pipe_bytes;
}

// One thread at a time uses a link, so the pipe itself can tell that a call has ended.
bool ndcl_send(intptr_t link, const void* data, size_t bytes) {
  DWORD count = 0;
  for (size_t done = 0; done < bytes; done += count) {
    OVERLAPPED call = {0};
    const char* const rest = (const char*)data + done;
    if (!has_ended(link, WriteFile((HANDLE)link, rest, part_of(bytes - done), NULL, &call), &call,
                   &count))
      return false;
  }
  return true;
}

size_t ndcl_receive(intptr_t link, void* data, size_t most) {
  OVERLAPPED call = {0};
  DWORD count = 0;
  const BOOL was_at_once = ReadFile((HANDLE)link, data, part_of(most), NULL, &call);
  return has_ended(link, was_at_once, &call, &count) ? count : 0;
}

bool ndcl_is_readable(intptr_t link, int milliseconds) {
  DWORD count = 0;
  if (!PeekNamedPipe((HANDLE)link, NULL, 0, NULL, &count, NULL) || count > 0) return true;
  if (milliseconds == 0) return false;
  // A read of no bytes ends when there are some.
  OVERLAPPED call = {0};
  if (ReadFile((HANDLE)link, &count, 0, NULL, &call) || GetLastError() != ERROR_IO_PENDING)
    return true;
  const DWORD wait = milliseconds < 0 ? INFINITE : (DWORD)milliseconds;
  const bool is_ready = WaitForSingleObject((HANDLE)link, wait) == WAIT_OBJECT_0;
  if (!is_ready) CancelIoEx((HANDLE)link, &call);
  GetOverlappedResult((HANDLE)link, &call, &count, TRUE);
  return is_ready;
}

void ndcl_yield(void) {
  SwitchToThread();
}

double ndcl_seconds(void) {
  LARGE_INTEGER ticks;
  LARGE_INTEGER rate;
  QueryPerformanceCounter(&ticks);
  QueryPerformanceFrequency(&rate);
  return (double)ticks.QuadPart / (double)rate.QuadPart;
}

void (*ndcl_load_function(const char* library, const char* name))(void) {
  wchar_t* const path = widened(library);
  if (path == NULL) return NULL;
  for (wchar_t* slash = path; (slash = wcschr(slash, L'/')) != NULL;) *slash = L'\\';
  // What the library needs is looked for beside it first.
  HMODULE const loaded = LoadLibraryExW(path, NULL, LOAD_WITH_ALTERED_SEARCH_PATH);
  free(path);
  return loaded != NULL ? (void (*)(void))GetProcAddress(loaded, name) : NULL;
}

void ndcl_current_folder(char* name, size_t room) {
  static wchar_t folder[longest_line];
  if (GetCurrentDirectoryW(longest_line, folder) == 0 ||
      WideCharToMultiByte(CP_UTF8, 0, folder, -1, name, (int)room, NULL, NULL) == 0)
    name[0] = '\0';
}
