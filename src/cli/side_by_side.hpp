#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace ndcl::cli {

/// Calls `job` with each number below `jobs` in other processes, since a driver's compiler takes
/// one thread at a time. They run this program with `words`, which must bring them to this same
/// call. Gives the sum of what `job` returns, or throws what the first one that fails says.
std::size_t side_by_side(std::size_t jobs, std::size_t processes, std::vector<std::string> words,
                         const std::function<std::size_t(std::size_t)>& job);

}  // namespace ndcl::cli
