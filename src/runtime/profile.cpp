#include "ndcl/runtime/profile.hpp"

#include <array>
#include <cerrno>
#include <fstream>
#include <nlohmann/json.hpp>
#include <ostream>

#include "core/atomic_file.hpp"
#include "ndcl/core/dtype.hpp"
#include "ndcl/core/path.hpp"

namespace ndcl {

std::span<const std::string_view> names_of(Activity /*unused*/) {
  static constexpr std::array<std::string_view, 5> names{"kernel", "upload", "download", "copy",
                                                         "fill"};
  return names;
}

void write_chrome_trace(std::ostream& out, const std::vector<ProfileEntry>& profile) {
  auto events = nlohmann::json::array();
  for (const ProfileEntry& entry : profile) {
    events.push_back({{"name", entry.name},
                      {"cat", name_of(entry.activity)},
                      {"ph", "X"},
                      {"ts", entry.start * 1e6},
                      {"dur", entry.seconds * 1e6},
                      {"pid", 0},
                      {"tid", entry.stream},
                      {"args", {{"bytes", entry.bytes}}}});
  }
  out << nlohmann::json{{"traceEvents", events}} << '\n';
}

void save_chrome_trace(const std::string& path, const std::vector<ProfileEntry>& profile) {
  AtomicFile trace(path_of(path));
  std::ofstream file(trace.path());
  write_chrome_trace(file, profile);
  file.close();
  if (!file) refuse_incomplete(path_of(path), std::generic_category().message(errno));
  trace.commit();
}

}  // namespace ndcl
