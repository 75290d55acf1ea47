#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <thread>

namespace ndcl {

/// As a `thread_local T`. MinGW frees a thread's variables before it destroys them, so here the
/// value lies elsewhere, and what destroys it reads nothing of its own.
template <class T>
T& per_thread() {
  struct All {
    std::mutex mutex;
    std::map<std::thread::id, std::unique_ptr<T>> values;
  };
  // Threads may outlive static objects.
  static All& all = *new All;
  struct Ending {
    ~Ending() {
      std::unique_lock lock(all.mutex);
      const auto value = all.values.extract(std::this_thread::get_id());
      lock.unlock();
    }
  };
  thread_local T* own = nullptr;
  if (own != nullptr) return *own;
  thread_local const Ending ending;
  const std::scoped_lock lock(all.mutex);
  own = (all.values[std::this_thread::get_id()] = std::make_unique<T>()).get();
  return *own;
}

}  // namespace ndcl
