#pragma once

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <string>

#include "ndcl/runtime/sharing.hpp"

namespace ndcl::cli {

/// A line on stderr that is written over and in the end removed. Only a terminal gets it.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { show(""); }

  void show(const std::string& text) const {
    if (is_terminal_) std::fputs(fmt::format("\r\x1b[K{:.78}", text).c_str(), stderr);
  }

  /// With the rate and the time left, since `restart`.
  void show(const Progress& progress) const {
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
    const auto done = static_cast<double>(progress.done);
    const auto total = static_cast<double>(progress.total);
    const auto left = static_cast<long>(elapsed.count() * (total - done) / std::max(done, 1.0));
    show(fmt::format("{:.0f}% at {:.0f} MB/s, {}:{:02} left", 100 * done / std::max(total, 1.0),
                     done / elapsed.count() / 1e6, left / 60, left % 60));
  }
  void restart() { start_ = std::chrono::steady_clock::now(); }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  bool is_terminal_ = isatty(STDERR_FILENO) != 0;
};

}  // namespace ndcl::cli
