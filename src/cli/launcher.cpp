#include "launcher.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace ndcl::cli {
namespace {

std::string environment(const char* variable) {
  const char* const value = std::getenv(variable);
  return value != nullptr ? value : "";
}

std::size_t number_from(const char* variable) {
  return std::strtoul(environment(variable).c_str(), nullptr, 10);
}

/// Open MPI and `srun --mpi=pmix` have a server, whose folder goes when it does.
bool has_pmix_server() {
  const std::string folder = environment("PMIX_SERVER_TMPDIR");
  std::error_code absent;
  return !environment("PMIX_NAMESPACE").empty() && std::filesystem::is_directory(folder, absent);
}

/// MPICH and `srun --mpi=pmi2` hand down an open socket, or name a port.
bool has_pmi_channel() {
  struct stat channel {};
  if (environment("PMI_FD").empty()) return !environment("PMI_PORT").empty();
  return fstat(static_cast<int>(number_from("PMI_FD")), &channel) == 0 && S_ISSOCK(channel.st_mode);
}

/// The first of the records in a process's file that holds `text`; empty if none does.
std::string record_with(long process, const char* file, char separator, std::string_view text) {
  std::ifstream records(fmt::format("/proc/{}/{}", process, file));
  for (std::string record; std::getline(records, record, separator);) {
    if (record.find(text) != std::string::npos) return record;
  }
  return "";
}

/// A shell between the launcher and us passes the rank on. A program that uses MPI has taken it.
bool is_rank_taken(const char* variable) {
  constexpr std::string_view parent_key = "PPid:";
  const std::string setting = fmt::format("{}={}", variable, environment(variable));
  for (long process = getppid(); record_with(process, "environ", '\0', setting) == setting;) {
    if (!record_with(process, "maps", '\n', "/libmpi").empty()) return true;
    const std::string parent = record_with(process, "status", '\n', parent_key);
    process = parent.empty() ? 0 : std::strtol(&parent[parent_key.size()], nullptr, 10);
  }
  return false;
}

}  // namespace

std::size_t launched_ranks() {
  // A launcher gives its ranks a pipe. A terminal is that of a shell in a job, as of `srun --pty`.
  if (isatty(STDIN_FILENO) != 0) return 0;
  if (has_pmix_server()) {
    return is_rank_taken("PMIX_NAMESPACE")
               ? 0
               : std::max({number_from("OMPI_COMM_WORLD_SIZE"), number_from("PMI_SIZE"),
                           number_from("SLURM_STEP_NUM_TASKS")});
  }
  return has_pmi_channel() && !is_rank_taken("PMI_SIZE") ? number_from("PMI_SIZE") : 0;
}

}  // namespace ndcl::cli
