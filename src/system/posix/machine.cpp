#include "system/machine.hpp"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/utsname.h>

#include <cstdint>
#include <cstdlib>

#include "system/posix/variants.hpp"

namespace ndcl::system {

std::string description() {
  utsname names{};
  uname(&names);
  return std::string(names.sysname) + ' ' + names.release + ' ' + names.machine;
}

std::string environment(const char* name) {
  const char* const value = std::getenv(name);
  return value == nullptr ? "" : value;
}

void set_environment(const char* name, const std::string& value) {
  value.empty() ? unsetenv(name) : setenv(name, value.c_str(), 1);
}

void* allocate_aligned(std::size_t bytes, std::size_t alignment) {
  void* const memory = std::aligned_alloc(alignment, bytes);
  if (memory != nullptr && alignment == huge_page_bytes) prefer_huge_pages(memory, bytes);
  return memory;
}

void free_aligned(void* memory) {
  std::free(memory);
}

std::size_t file_size_limit() {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 ? limit.rlim_cur : SIZE_MAX;
}

void call_after_fork(void (*function)()) {
  pthread_atfork(nullptr, nullptr, function);
}

std::filesystem::path library_of(void (*function)()) {
  Dl_info found{};
  dladdr(reinterpret_cast<void*>(function), &found);
  return std::filesystem::canonical(found.dli_fname);
}

}  // namespace ndcl::system
