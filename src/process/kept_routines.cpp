#include "process/kept_routines.hpp"

#include <algorithm>

#include "runtime/runtime.hpp"
#include "runtime/shelf.hpp"

namespace ndcl::detail {
namespace {

constexpr std::size_t most_routines = 128;

/// Of the tables and buffers that their passes own, which no other array can have meanwhile.
std::size_t most_kept_bytes(const Device& device) {
  return std::max<std::size_t>(64 << 20, device.memory_bytes / 32);
}

}  // namespace

KeptRoutine::KeptRoutine(const Stream& stream, std::string key)
    : stream_(stream),
      shelf_(key.empty() ? nullptr : Shelf::of(stream)),
      entry_(std::make_shared<Entry>(Entry{std::move(key)})) {
  if (!shelf_) return;
  Shelf& shelf = *shelf_;
  const std::scoped_lock lock(shelf.mutex);
  const auto found = std::ranges::find_if(
      shelf.items, [&](const auto& item) { return entry_in(item).key == entry_->key; });
  if (found == shelf.items.end()) return;
  entry_ = std::static_pointer_cast<Entry>(*found);
  shelf.items.erase(found);
}

KeptRoutine::~KeptRoutine() {
  const std::size_t most_bytes = most_kept_bytes(Runtime::of(stream_)->device);
  if (routine() == nullptr || !shelf_ || routine()->work().own_bytes > most_bytes) return;
  routine()->progress = nullptr;
  routine()->give_back_scratch();
  Shelf& shelf = *shelf_;
  const std::scoped_lock lock(shelf.mutex);
  shelf.items.push_front(std::move(entry_));
  std::size_t count = 0;
  std::size_t bytes = 0;
  shelf.items.remove_if([&](const auto& item) {
    bytes += entry_in(item).routine->work().own_bytes;
    return ++count > most_routines || bytes > most_bytes;
  });
}

}  // namespace ndcl::detail
