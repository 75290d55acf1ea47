#include "runtime/pocl_settings.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

namespace ndcl::detail::pocl {
namespace {

constexpr auto affinity_setting = "POCL_AFFINITY";

/// PoCL puts its nth thread on core n, whatever the process may use.
bool has_whole_machine() {
  constexpr std::array limits{affinity_setting, "POCL_MAX_PTHREAD_COUNT", "POCL_CPU_MAX_CU_COUNT",
                              "POCL_MAX_COMPUTE_UNITS"};
  cpu_set_t cores;
  return std::ranges::none_of(limits,
                              [](const char* name) { return std::getenv(name) != nullptr; }) &&
         sched_getaffinity(0, sizeof(cores), &cores) == 0 &&
         CPU_COUNT(&cores) == sysconf(_SC_NPROCESSORS_CONF);
}

}  // namespace

// PoCL may read it at any launch, so it stays set.
void compile_kernels_once() {
  setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 0);
}

Pinning::Pinning() : is_on_(has_whole_machine()) {
  if (is_on_) setenv(affinity_setting, "1", 0);
}

// A program that this one starts may have fewer cores.
Pinning::~Pinning() {
  if (is_on_) unsetenv(affinity_setting);
}

}  // namespace ndcl::detail::pocl
