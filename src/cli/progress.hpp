#pragma once

#include <fmt/format.h>

#include <atomic>
#include <chrono>
#include <string>

#include "ndcl/runtime/sharing.hpp"
#include "ndcl/sandbox/tuner.hpp"
#include "system/console.hpp"

namespace ndcl::cli {

/// A line on stderr that is written over and in the end removed. Only a terminal gets it.
class ProgressLine {
 public:
  ProgressLine() { ++lines_; }
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() {
    --lines_;
    show("");
  }

  static void show(const std::string& text) {
    if (system::is_terminal(stderr))
      std::fputs(fmt::format("\r\x1b[K{:.78}", text).c_str(), stderr);
  }

  /// For `AppOptions::on_compile`. A driver may go on compiling at the first launch, so where a
  /// command has a line, the note stays until that shows something else.
  static void note_compiling(bool has_begun) {
    if (has_begun || lines_ == 0)
      show(has_begun ? "compiling kernels; this is needed only once" : "");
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
  static inline std::atomic<int> lines_ = 0;
};

/// Shows each variant on a line of its own making.
inline TuneProgress tuning_progress() {
  return
      [line = std::make_shared<ProgressLine>()](const Progress& progress, const Variant& variant) {
        line->show(fmt::format(
            "{}/{} {}: {}", progress.done, progress.total, to_string(variant),
            variant.timing ? fmt::format("{:.4g} ms", variant.timing->seconds * 1e3) : "rejected"));
      };
}

}  // namespace ndcl::cli
