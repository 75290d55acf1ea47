#pragma once

#include <string>
#include <system_error>
#include <vector>

#include "system/process.h"

// process.h, for C++.

namespace ndcl::system {

/// It does not own its handle. Both calls move all bytes, or give false if the other end is gone.
struct Link {
  std::intptr_t handle;

  [[nodiscard]] bool send(const void* data, std::size_t bytes) const {
    return ndcl_send(handle, data, bytes);
  }

  [[nodiscard]] bool receive(void* data, std::size_t bytes) const {
    for (std::size_t done = 0, part = 0; done < bytes; done += part) {
      part = ndcl_receive(handle, static_cast<char*>(data) + done, bytes - done);
      if (part == 0) return false;
    }
    return true;
  }
};

/// A program that runs no longer than this lives.
class Child {
 public:
  /// As `ndcl_start`. Throws std::system_error.
  explicit Child(const std::vector<std::string>& words, const std::intptr_t* captures = nullptr) {
    std::vector<const char*> pointers(words.size() + 1);
    for (std::size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].c_str();
    if (const int error = ndcl_start(&child_, pointers.data(), captures); error != 0)
      throw std::system_error(error, std::generic_category(), "cannot start " + words.front());
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    if (child_.process != 0) stop();
  }

  [[nodiscard]] Link link() const { return {child_.link}; }

  /// Closes the link, and waits for its end.
  NdclEnding finish() { return ndcl_finish(&child_); }

  /// Tells how it ended, which may have been before.
  NdclEnding stop() {
    ndcl_kill(&child_);
    return finish();
  }

 private:
  NdclChild child_{};
};

}  // namespace ndcl::system
