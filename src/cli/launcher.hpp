#pragma once

#include <cstddef>

namespace ndcl::cli {

/// How many ranks mpirun or srun started along with this process. It is 0 if their variables are
/// only inherited: from a job that has ended, a job's terminal, or a program that is itself a rank.
std::size_t launched_ranks();

}  // namespace ndcl::cli
