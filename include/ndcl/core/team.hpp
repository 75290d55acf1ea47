#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#pragma GCC visibility push(default)
namespace ndcl {

/// Processes that share a job, each making the same calls. By default it is this one alone, and
/// `mpi_team` gives the ranks of MPI. If a call throws on one of them, the others wait for ever, so
/// end them all.
struct Team {
  std::size_t rank = 0;
  std::size_t size = 1;
  /// This process's place among those on its machine, which share that machine's memory.
  std::size_t local_rank = 0;
  std::size_t local_size = 1;

  /// Waits for all, and gives each the bytes of all, by rank.
  std::function<std::vector<std::string>(const std::string&)> exchange =
      [](const std::string& own) { return std::vector{own}; };
};

}  // namespace ndcl
#pragma GCC visibility pop
