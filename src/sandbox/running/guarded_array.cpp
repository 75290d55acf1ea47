#include "sandbox/running/guarded_array.hpp"

#include <fmt/format.h>

#include <algorithm>
#include "data/views.hpp"
#include "sandbox/binding/launcher.hpp"

namespace ndcl::detail {
namespace {

void copy_bytes(const NDArray& from, NDArray&& to) {
  std::ranges::copy(from.read<std::byte>(), to.overwrite<std::byte>().begin());
}

void fill_bytes(NDArray&& array, std::byte value) {
  std::ranges::fill(array.overwrite<std::byte>(), value);
}

}  // namespace

GuardedArray::GuardedArray(const BoundArray& bound, std::size_t guard_bytes, const NDArray* stored)
    : bound_(bound),
      guard_bytes_(bound.image ? 0 : guard_bytes),
      memory_(bound.image ? bound.stored()
                          : ArraySpec{{bound.stored().bytes() + 2 * guard_bytes}, DType::uint8}) {
  if (bound.initial) start_ = bound.layout.encoded(bound.initial->array());
  if (stored != nullptr) start_ = Views::of(*stored);
  if (start_ && !bound.is_output) copy_bytes(*start_, body());
}

NDArray GuardedArray::body() {
  const Shape& shape = memory_.shape();
  return memory_.frames(guard_bytes_, shape[shape.rank() - 1] - 2 * guard_bytes_);
}

void GuardedArray::reset(std::byte poison) {
  poison_ = poison;
  if (guard_bytes_ > 0) {
    fill_bytes(memory_.frames(0, guard_bytes_), poison);
    fill_bytes(memory_.frames(memory_.count() - guard_bytes_, guard_bytes_), poison);
  }
  if (!start_) fill_bytes(body(), poison);
  restore();
}

void GuardedArray::restore() {
  if (bound_.is_output && start_) copy_bytes(*start_, body());
}

Argument GuardedArray::argument(const Stream& stream) {
  if (bound_.image) return argument_for(bound_, memory_);
  // The kernel may write anywhere in the whole, so the device's copy of all of it counts.
  static_cast<void>(memory_.buffer(stream, Access::update));
  buffer_ = body().buffer(stream, Access::update);
  return buffer_;
}

NDArray GuardedArray::values() const {
  NDArray values(bound_.stored());
  std::copy_n(memory_.read<std::byte>().begin() + guard_bytes_, values.bytes(),
              values.overwrite<std::byte>().begin());
  return values;
}

bool GuardedArray::is_unchanged() const {
  const auto start = start_.value().read<std::byte>();
  return std::equal(start.begin(), start.end(), memory_.read<std::byte>().begin() + guard_bytes_);
}

std::vector<std::string> GuardedArray::stray_writes() const {
  std::vector<std::string> found;
  if (guard_bytes_ == 0) return found;
  const auto index_of = [&](std::size_t byte) {
    const auto unit = static_cast<std::ptrdiff_t>(bound_.unit_bytes);
    const auto offset = static_cast<std::ptrdiff_t>(byte - guard_bytes_);
    return (offset < 0 ? offset - unit + 1 : offset) / unit;
  };
  const auto is_changed = [&](std::byte byte) { return byte != poison_; };
  for (const std::size_t start : {std::size_t{0}, memory_.count() - guard_bytes_}) {
    const auto zone = memory_.frames(start, guard_bytes_).read<std::byte>();
    const auto first = std::ranges::find_if(zone, is_changed);
    if (first == zone.end()) continue;
    const auto last = std::find_if(std::reverse_iterator(zone.end()),
                                   std::reverse_iterator(zone.begin()), is_changed)
                          .base() -
                      1;
    const auto from = index_of(start + static_cast<std::size_t>(first - zone.begin()));
    const auto to = index_of(start + static_cast<std::size_t>(last - zone.begin()));
    found.push_back(fmt::format("{0} is written {1}, at {0}[{2}]{3}", bound_.name,
                                start == 0 ? "before its start" : "past its end", from,
                                from == to ? "" : fmt::format(" to {}[{}]", bound_.name, to)));
  }
  return found;
}

}  // namespace ndcl::detail
