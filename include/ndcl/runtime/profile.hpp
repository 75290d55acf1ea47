#pragma once

#include <cstddef>
#include <iosfwd>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#pragma GCC visibility push(default)
namespace ndcl {

/// What a CLapp has done since it was made.
struct Counters {
  /// Copies from host to device and back. Memory that both share is never counted.
  std::size_t uploads = 0;
  std::size_t uploaded_bytes = 0;
  std::size_t downloads = 0;
  std::size_t downloaded_bytes = 0;
  std::size_t launches = 0;
  /// Device memory taken from the driver rather than from the pool.
  std::size_t allocations = 0;
  /// Programs compiled from source rather than found in a cache.
  std::size_t compilations = 0;
  /// Buffer memory held now, the pool's included.
  std::size_t held_bytes = 0;
};

/// `copy` and `fill` stay on the device.
enum class Activity { kernel, upload, download, copy, fill };
std::span<const std::string_view> names_of(Activity);

/// One kernel or transfer, timed by the device.
struct ProfileEntry {
  Activity activity = Activity::kernel;
  std::string name;
  /// 0 for the CLapp's own stream. A new stream gets the lowest number that is free.
  std::size_t stream = 0;
  /// Bytes moved; 0 for a kernel.
  std::size_t bytes = 0;
  /// Seconds since the first entry began.
  double start = 0;
  double seconds = 0;
};

/// Writes a profile as JSON for chrome://tracing and Perfetto, with a track for each stream.
void write_chrome_trace(std::ostream& out, const std::vector<ProfileEntry>& profile);

/// The same into a file, which is replaced whole or not at all. Throws FileError.
void save_chrome_trace(const std::string& path, const std::vector<ProfileEntry>& profile);

}  // namespace ndcl
#pragma GCC visibility pop
