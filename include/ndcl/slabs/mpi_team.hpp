#pragma once

#include <mpi.h>

#include <climits>

#include "ndcl/core/error.hpp"
#include "ndcl/core/team.hpp"

// The one header that needs MPI. The library does not link it, so a program may use any
// implementation. <ndcl/ndcl.hpp> leaves it out.

#pragma GCC visibility push(default)
namespace ndcl {

/// The ranks of a communicator, all of which must call this. ndcl calls MPI only on the thread that
/// calls ndcl, so MPI_THREAD_FUNNELED is enough.
inline Team mpi_team(MPI_Comm communicator = MPI_COMM_WORLD) {
  const auto ask = [](auto function, MPI_Comm about) {
    int answer = 0;
    function(about, &answer);
    return static_cast<std::size_t>(answer);
  };
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(communicator, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  Team team{ask(MPI_Comm_rank, communicator), ask(MPI_Comm_size, communicator),
            ask(MPI_Comm_rank, node), ask(MPI_Comm_size, node)};
  MPI_Comm_free(&node);

  team.exchange = [communicator, size = team.size](const std::string& own) {
    std::vector<unsigned long long> lengths(size);
    const unsigned long long length = own.size();
    MPI_Allgather(&length, 1, MPI_UNSIGNED_LONG_LONG, lengths.data(), 1, MPI_UNSIGNED_LONG_LONG,
                  communicator);
    std::vector<int> counts;
    std::vector<int> starts;
    std::size_t total = 0;
    for (const unsigned long long count : lengths) {
      counts.push_back(static_cast<int>(count));
      starts.push_back(static_cast<int>(total));
      total += count;
    }
    if (total > INT_MAX) throw UsageError("the ranks can exchange at most 2 GiB at a time");
    std::string all(total, '\0');
    MPI_Allgatherv(own.data(), static_cast<int>(length), MPI_BYTE, all.data(), counts.data(),
                   starts.data(), MPI_BYTE, communicator);
    std::vector<std::string> messages;
    messages.reserve(size);
    for (std::size_t rank = 0; rank < size; ++rank)
      messages.push_back(all.substr(static_cast<std::size_t>(starts[rank]), lengths[rank]));
    return messages;
  };
  return team;
}

}  // namespace ndcl
#pragma GCC visibility pop
