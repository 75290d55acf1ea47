#include "system/machine.hpp"

#include "system/windows/win32.hpp"

#include <malloc.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "ndcl/core/path.hpp"

namespace ndcl::system {
namespace {

class ErrorCategory : public std::error_category {
 public:
  [[nodiscard]] const char* name() const noexcept override { return "Windows"; }

  [[nodiscard]] std::string message(int code) const override {
    std::wstring text(1024, L'\0');
    text.resize(FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, nullptr,
                               code, 0, text.data(), static_cast<DWORD>(text.size()), nullptr));
    text.erase(text.find_last_not_of(L". \r\n") + 1);
    return text.empty() ? "error " + std::to_string(code) : text_of(text);
  }

  [[nodiscard]] std::error_condition default_error_condition(int code) const noexcept override {
    return std::system_category().default_error_condition(code);
  }
};

std::filesystem::path path_of_module(HMODULE module) {
  return text_from(
      [&](wchar_t* text, DWORD room) { return GetModuleFileNameW(module, text, room); });
}

}  // namespace

std::error_code last_error() {
  const auto code = static_cast<int>(GetLastError());
  static const ErrorCategory category;
  return {code, category};
}

// GetVersionEx gives the version that a program's manifest knows of, and this the true one.
std::string description() {
  OSVERSIONINFOW version{};
  version.dwOSVersionInfoSize = sizeof(version);
  const FARPROC ask = GetProcAddress(GetModuleHandleW(L"ntdll.dll"), "RtlGetVersion");
  reinterpret_cast<LONG(WINAPI*)(OSVERSIONINFOW*)>(reinterpret_cast<void*>(ask))(&version);
  return "Windows " + std::to_string(version.dwMajorVersion) + '.' +
         std::to_string(version.dwMinorVersion) + '.' + std::to_string(version.dwBuildNumber) +
         ' ' + environment("PROCESSOR_ARCHITECTURE");
}

// Each C runtime in the process has its own copy, but all of them write to the system's.
std::string environment(const char* name) {
  return text_of(text_from([&](wchar_t* text, DWORD room) {
    return GetEnvironmentVariableW(path_of(name).c_str(), text, room);
  }));
}

void set_environment(const char* name, const std::string& value) {
  _wputenv_s(path_of(name).c_str(), path_of(value).c_str());
}

std::size_t available_memory() {
  MEMORYSTATUSEX memory{};
  memory.dwLength = sizeof(memory);
  if (GlobalMemoryStatusEx(&memory) == 0) return SIZE_MAX;
  // The second heeds the limit of a job.
  return std::min(memory.ullAvailPhys, memory.ullAvailPageFile);
}

void* allocate_aligned(std::size_t bytes, std::size_t alignment) {
  // Huge pages need a privilege.
  constexpr std::size_t page_bytes = 4096;
  return _aligned_malloc(bytes, std::min(alignment, page_bytes));
}

void free_aligned(void* memory) {
  _aligned_free(memory);
}

void trim_heap() {
  _heapmin();
}

bool may_use_every_core() {
  return false;
}

std::size_t file_size_limit() {
  return SIZE_MAX;
}

std::filesystem::path program_path() {
  return path_of_module(nullptr);
}

std::filesystem::path library_of(void (*function)()) {
  HMODULE module = nullptr;
  GetModuleHandleExW(
      GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
      reinterpret_cast<LPCWSTR>(function), &module);
  return path_of_module(module);
}

void call_after_fork(void (* /*function*/)()) {}

bool is_inherited_from_user_of(const char* /*variable*/, std::string_view /*library*/) {
  return false;
}

}  // namespace ndcl::system
