#include "launcher.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "ndcl/core/path.hpp"
#include "system/console.hpp"
#include "system/machine.hpp"

namespace ndcl::cli {
namespace {

std::size_t number_from(const char* variable) {
  return std::strtoul(system::environment(variable).c_str(), nullptr, 10);
}

/// Open MPI and `srun --mpi=pmix` have a server, whose folder goes when it does.
bool has_pmix_server() {
  const std::string folder = system::environment("PMIX_SERVER_TMPDIR");
  std::error_code absent;
  return !system::environment("PMIX_NAMESPACE").empty() &&
         std::filesystem::is_directory(path_of(folder), absent);
}

/// MPICH and `srun --mpi=pmi2` hand down an open socket, or name a port.
bool has_pmi_channel() {
  if (system::environment("PMI_FD").empty()) return !system::environment("PMI_PORT").empty();
  return system::is_socket(static_cast<int>(number_from("PMI_FD")));
}

/// A shell between the launcher and us passes the rank on. A program that uses MPI has taken it.
bool is_rank_taken(const char* variable) {
  return system::is_inherited_from_user_of(variable, "/libmpi");
}

}  // namespace

std::size_t launched_ranks() {
  // A launcher gives its ranks a pipe. A terminal is that of a shell in a job, as of `srun --pty`.
  if (system::is_terminal(stdin)) return 0;
  if (has_pmix_server()) {
    return is_rank_taken("PMIX_NAMESPACE")
               ? 0
               : std::max({number_from("OMPI_COMM_WORLD_SIZE"), number_from("PMI_SIZE"),
                           number_from("SLURM_STEP_NUM_TASKS")});
  }
  return has_pmi_channel() && !is_rank_taken("PMI_SIZE") ? number_from("PMI_SIZE") : 0;
}

}  // namespace ndcl::cli
