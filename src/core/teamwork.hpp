#pragma once

#include <algorithm>
#include <cstring>

#include "ndcl/core/team.hpp"

namespace ndcl {

inline void wait_for_all(const Team& team) {
  team.exchange("");
}

/// The values of all ranks, one after another.
template <class T>
requires std::is_trivially_copyable_v<T> std::vector<T> gather(const Team& team,
                                                               const std::vector<T>& own) {
  std::string bytes;
  for (const std::string& message :
       team.exchange({reinterpret_cast<const char*>(own.data()), own.size() * sizeof(T)}))
    bytes += message;
  std::vector<T> all(bytes.size() / sizeof(T));
  std::ranges::copy(bytes, reinterpret_cast<char*>(all.data()));
  return all;
}

inline std::size_t least_of(const Team& team, std::size_t own) {
  return std::ranges::min(gather(team, std::vector{own}));
}

inline std::size_t most_of(const Team& team, std::size_t own) {
  return std::ranges::max(gather(team, std::vector{own}));
}

}  // namespace ndcl
