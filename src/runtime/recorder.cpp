#include "runtime/recorder.hpp"

#include <algorithm>
#include <limits>

namespace ndcl::detail {

void Recorder::record(const Command& command, const Queue& queue, const cl::Event& event) {
  if (command.activity == Activity::kernel) ++launches_;
  if (!profile_) return;
  const std::scoped_lock lock(mutex_);
  pending_.emplace_back(
      ProfileEntry{command.activity, std::string(command.name), queue.number, command.bytes},
      event);
}

void Recorder::count_transfer(Activity direction, std::size_t bytes) {
  const bool is_upload = direction == Activity::upload;
  ++(is_upload ? uploads_ : downloads_);
  (is_upload ? uploaded_bytes_ : downloaded_bytes_) += bytes;
}

Counters Recorder::counters() const {
  return {.uploads = uploads_,
          .uploaded_bytes = uploaded_bytes_,
          .downloads = downloads_,
          .downloaded_bytes = downloaded_bytes_,
          .launches = launches_,
          .allocations = allocations_,
          .compilations = compilations_};
}

std::vector<ProfileEntry> Recorder::take_profile() {
  decltype(pending_) timed;
  {
    const std::scoped_lock lock(mutex_);
    timed.swap(pending_);
  }
  const auto nanoseconds = [](const cl::Event& event, cl_profiling_info moment) {
    return query<cl_ulong>(clGetEventProfilingInfo, event(), moment);
  };
  auto origin = std::numeric_limits<cl_ulong>::max();
  for (const auto& [entry, event] : timed) {
    Event(event).wait();
    origin = std::min(origin, nanoseconds(event, CL_PROFILING_COMMAND_START));
  }
  std::vector<ProfileEntry> profile;
  for (auto& [entry, event] : timed) {
    const cl_ulong start = nanoseconds(event, CL_PROFILING_COMMAND_START);
    entry.start = 1e-9 * static_cast<double>(start - origin);
    entry.seconds =
        1e-9 * static_cast<double>(nanoseconds(event, CL_PROFILING_COMMAND_END) - start);
    profile.push_back(std::move(entry));
  }
  std::ranges::stable_sort(profile, {}, &ProfileEntry::start);
  return profile;
}

}  // namespace ndcl::detail
