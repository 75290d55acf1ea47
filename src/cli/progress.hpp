#pragma once

#include <fmt/core.h>
#include <unistd.h>

#include <string>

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

 private:
  bool is_terminal_ = isatty(STDERR_FILENO) != 0;
};

}  // namespace ndcl::cli
