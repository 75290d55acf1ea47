#include "runtime/pocl_settings.hpp"

#include <algorithm>
#include <array>

#include "system/machine.hpp"

namespace ndcl::detail::pocl {
namespace {

constexpr auto affinity_setting = "POCL_AFFINITY";

/// PoCL puts its nth thread on core n, whatever the process may use.
bool has_whole_machine() {
  constexpr std::array limits{affinity_setting, "POCL_MAX_PTHREAD_COUNT", "POCL_CPU_MAX_CU_COUNT",
                              "POCL_MAX_COMPUTE_UNITS"};
  return std::ranges::all_of(limits,
                             [](const char* name) { return system::environment(name).empty(); }) &&
         system::may_use_every_core();
}

}  // namespace

// PoCL may read it at any launch, so it stays set.
void compile_kernels_once() {
  constexpr auto setting = "POCL_WORK_GROUP_SPECIALIZATION";
  if (system::environment(setting).empty()) system::set_environment(setting, "0");
}

Pinning::Pinning() : is_on_(has_whole_machine()) {
  if (is_on_) system::set_environment(affinity_setting, "1");
}

// A program that this one starts may have fewer cores.
Pinning::~Pinning() {
  if (is_on_) system::set_environment(affinity_setting, "");
}

}  // namespace ndcl::detail::pocl
