#pragma once

#include <algorithm>
#include <cstddef>
#include <future>
#include <thread>
#include <vector>

namespace ndcl {

/// More threads than this gain nothing where they only move bytes.
inline std::size_t copying_threads() {
  return std::clamp<std::size_t>(std::thread::hardware_concurrency(), 2, 8);
}

inline std::size_t threads_to_copy(std::size_t bytes) {
  return bytes >= (std::size_t{16} << 20) ? copying_threads() : 1;
}

/// Calls `work(0)` to `work(threads - 1)` side by side, and passes on an exception.
template <class Work>
void in_parallel(std::size_t threads, const Work& work) {
  std::vector<std::future<void>> others;
  for (std::size_t thread = 1; thread < threads; ++thread)
    others.push_back(std::async(std::launch::async, work, thread));
  work(0);
  for (auto& other : others) other.get();
}

}  // namespace ndcl
