#include "mpi.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "launcher.hpp"

#if NDCL_HAS_MPI
#include "ndcl/slabs/mpi_team.hpp"
#endif

namespace ndcl::cli {
namespace {

#if NDCL_HAS_MPI

constexpr std::string_view why_alone = "it was built for another MPI than the launcher's";

bool is_started() {
  int flag = 0;
  MPI_Initialized(&flag);
  return flag != 0;
}

Team start() {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  return mpi_team();
}

void end(int failure) {
  if (is_started()) failure != 0 ? MPI_Abort(MPI_COMM_WORLD, failure) : MPI_Finalize();
}

#else

constexpr std::string_view why_alone = "it was built without MPI";

Team start() {
  return {};
}

void end(int /*failure*/) {}

#endif

}  // namespace

Team join_team(const Arguments& arguments) {
  // Starting MPI takes longer than many whole jobs.
  const std::size_t ranks = launched_ranks();
  if (ranks < 2 || arguments.has("--alone")) return {};
  Team team = start();
  if (team.size < 2)
    throw Error(fmt::format("ndcl cannot reach the other {} ranks: {}; --alone works without them",
                            ranks - 1, why_alone));

  Arguments job = arguments;
  job["--device"] = job["--memory"] = {};
  const std::vector<std::string> jobs = team.exchange(job.all_words());
  if (std::ranges::count(jobs, jobs.front()) != std::ssize(jobs))
    throw UsageError("the ranks have different commands; add --alone to let each do its own");
  return team;
}

void leave_team() {
  end(0);
}

void abandon_team(int status) {
  end(status);
}

}  // namespace ndcl::cli
