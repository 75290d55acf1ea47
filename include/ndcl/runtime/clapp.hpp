#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ndcl/core/progress.hpp"
#include "ndcl/runtime/device.hpp"
#include "ndcl/runtime/profile.hpp"
#include "ndcl/runtime/program.hpp"
#include "ndcl/runtime/stream.hpp"

namespace ndcl::detail {
struct Shelf;
}  // namespace ndcl::detail

#pragma GCC visibility push(default)
namespace ndcl {

class CLapp;

struct AppOptions {
  /// Time every kernel and transfer, for `CLapp::take_profile`.
  bool profile = false;

  /// Where compiled programs are kept; an empty path keeps none. By default NDCL_CACHE_DIR, or else
  /// the folder ndcl in XDG_CACHE_HOME or ~/.cache.
  std::optional<std::filesystem::path> cache_folder{};

  /// The table from `tune_device` that plans consult; an empty path leaves the shipped defaults. By
  /// default NDCL_TUNING_FILE, or else ndcl/tuning.json in XDG_CONFIG_HOME or ~/.config.
  std::optional<std::filesystem::path> tuning_file{};

  /// Called with true before a kernel is compiled from source, which can take seconds, and with
  /// false after. Several threads may call it at once. It must not throw.
  std::function<void(bool)> on_compile{};

  /// The most bytes that one evaluation or run may hold on the device; a larger one goes in slabs.
  /// By default NDCL_MEMORY, such as 512M, or else what the device has.
  std::size_t memory = 0;

  /// Is called while an Array is computed, on the thread that needs it: between passes and slabs,
  /// and between the rounds of those that iterate. It may throw to stop, and nothing is lost.
  std::function<void(const Progress&)> progress{};

  /// Gives the CLapp that computes an Array which needs double precision, if this one's device has
  /// none. Without it, that throws PrecisionError.
  std::function<CLapp()> for_doubles{};
};

/// Macros for a kernel's source, by name. The values are code.
using Defines = std::map<std::string, std::string>;

/// A shared handle to one device, its context, streams, memory pool and program cache. Several
/// threads may use it at once. Wherever a Stream is expected, a CLapp stands for its own.
class CLapp {
 public:
  /// Opens the device that NDCL_DEVICE names, or else the best one. Throws DeviceError. It
  /// stays on that device: see `with_needed_precision` for work that may need doubles.
  CLapp();
  explicit CLapp(const AppOptions& options);
  explicit CLapp(const Device& device, const AppOptions& options = {});

  /// Adopts a caller's in-order queue, and its context and device.
  explicit CLapp(const cl::CommandQueue& queue, const AppOptions& options = {});

  [[nodiscard]] const Device& device() const&;
  [[nodiscard]] Device device() const&& { return device(); }
  [[nodiscard]] const cl::Context& context() const&;
  [[nodiscard]] cl::Context context() const&& { return context(); }

  /// What went wrong in opening it without stopping the work, such as a damaged tuning table.
  [[nodiscard]] const std::vector<std::string>& warnings() const&;
  [[nodiscard]] std::vector<std::string> warnings() const&& { return warnings(); }

  [[nodiscard]] const Stream& stream() const& { return stream_; }
  [[nodiscard]] Stream stream() const&& { return stream_; }
  operator const Stream&() const { return stream_; }

  /// Another queue, whose work may overlap that of the others.
  [[nodiscard]] Stream new_stream() const;

  /// Blocks until all streams are idle.
  void finish() const;

  /// Builds a .cl file, or all those in a folder as one program. An #include is looked for beside
  /// the file that has it, and then among ndcl's own, as in <ndcl/core/shape.cl>. `options` go to
  /// the compiler, as in "-cl-std=CL2.0 -cl-mad-enable"; the language is otherwise OpenCL C 1.2.
  [[nodiscard]] Program load(const std::filesystem::path& path, const Defines& defines = {},
                             const std::string& options = {}) const;

  /// The same for OpenCL C source. Both throw BuildError with the compiler's log.
  [[nodiscard]] Program compile(std::string_view source, const Defines& defines = {},
                                const std::string& options = {}) const;

  [[nodiscard]] Counters counters() const;

  /// Waits for and returns the kernels and transfers since the last call, in order of their start.
  /// Empty without `AppOptions::profile`.
  [[nodiscard]] std::vector<ProfileEntry> take_profile() const;

  /// Drops the plans that `Process::run` keeps, and gives the pool's idle memory back to the
  /// driver.
  void trim_pool() const;

 private:
  friend class Stream;
  explicit CLapp(Stream stream) : stream_(std::move(stream)) {}

  Stream stream_;
  std::shared_ptr<detail::Shelf> shelf_;
};

}  // namespace ndcl
#pragma GCC visibility pop
