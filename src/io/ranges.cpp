#include "io/ranges.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "core/parallel.hpp"
#include "data/axes.hpp"
#include "data/strided_copy.hpp"
#include "io/elements.hpp"

namespace ndcl {
namespace {

/// The axes longer than 1, in the file's order.
AxisOrder long_axes_in(const Shape& shape, AxisOrder order) {
  if (order.empty()) return long_axes(shape);
  std::erase_if(order, [&](std::size_t axis) { return shape[axis] == 1; });
  return order;
}

/// A box that fits the cache, and has long runs both in the file and in memory.
Shape tile_of(const Shape& box, const AxisOrder& order, std::size_t element_bytes) {
  constexpr std::size_t run_bytes = 256;
  constexpr std::size_t tile_bytes = std::size_t{1} << 20;
  Shape tile;
  for (std::size_t axis = 0; axis < box.rank(); ++axis)
    tile = tile.with(axis, std::min(box[axis], divide_up(run_bytes, tile.count() * element_bytes)));
  for (const std::size_t axis : order) {
    const std::size_t room = tile_bytes / element_bytes / tile.count();
    tile = tile.with(axis, std::min(box[axis], tile[axis] * room));
    if (tile[axis] < box[axis]) break;
  }
  return tile;
}

/// One tile on its way through a buffer, in which it has the file's order.
class Tile {
 public:
  Tile(const ArraySpec& spec, const AxisOrder& order, const Part& part, std::byte* slab,
       std::vector<std::byte>& buffer)
      : file_(reordered(spec.shape, order)),
        in_file_{reordered(part.shape, order)},
        element_(size_of(spec.dtype)),
        slab_(slab + part.offset * element_),
        buffer_(buffer) {
    const std::size_t run = run_length(file_, in_file_);
    // Runs at a distance of a power of two would share a few sets of the cache.
    pitch_ = run * element_ + 64;
    buffer.resize(std::max(buffer.size(), part.shape.count() / run * pitch_));
    for (std::size_t slot = 0; slot < order.size(); ++slot) {
      in_file_.start[slot] = part.start[order[slot]];
      const std::size_t stride = in_file_.shape.stride(slot);
      axes_.push_back({in_file_.shape[slot],
                       stride < run ? stride * element_ : stride / run * pitch_,
                       part.slab.stride(order[slot]) * element_});
    }
  }

  void move(const RangeReader& read) {
    for_each_range(read);
    copy_strided(buffer_.data(), slab_, axes_, element_);
  }

  void move(const RangeWriter& write) {
    for (CopyAxis& axis : axes_) std::swap(axis.from, axis.to);
    copy_strided(slab_, buffer_.data(), axes_, element_);
    for_each_range(write);
  }

 private:
  void for_each_range(const RangeReader& visit) {
    for_each_run(file_, in_file_, [&](Run run) {
      visit(run.in_array, {&buffer_[run.in_slab / run.length * pitch_], run.length * element_});
    });
  }

  Shape file_;
  Part in_file_;
  std::size_t element_;
  std::byte* slab_;
  std::vector<std::byte>& buffer_;
  std::size_t pitch_;
  std::vector<CopyAxis> axes_;
};

template <class Move>
void move_part(const ArraySpec& spec, const AxisOrder& order, const Part& part, std::byte* slab,
               const Move& move) {
  const std::size_t element = size_of(spec.dtype);
  if (order.empty() || part.shape.count() == 0) {
    return for_each_run(spec.shape, part, [&](Run run) {
      move(run.in_array, {slab + run.in_slab * element, run.length * element});
    });
  }
  const Shape tile = tile_of(part.shape, order, element);
  Shape grid;
  for (std::size_t axis = 0; axis < tile.rank(); ++axis)
    grid = grid.with(axis, divide_up(part.shape[axis], tile[axis]));
  const std::size_t threads = threads_to_copy(part.shape.count() * element);
  in_parallel(threads, [&](std::size_t thread) {
    std::vector<std::byte> buffer;
    const std::size_t end = grid.count() * (thread + 1) / threads;
    for (std::size_t index = grid.count() * thread / threads; index < end; ++index) {
      Part piece = part;
      for (std::size_t axis = 0; axis < grid.rank(); ++axis) {
        const std::size_t skipped = index / grid.stride(axis) % grid[axis] * tile[axis];
        piece.shape = piece.shape.with(axis, std::min(tile[axis], part.shape[axis] - skipped));
        piece.start[axis] += skipped;
        piece.offset += skipped * part.slab.stride(axis);
      }
      Tile(spec, order, piece, slab, buffer).move(move);
    }
  });
}

}  // namespace

AxisOrder moved_axes(const Shape& shape, const AxisOrder& order) {
  AxisOrder axes = long_axes_in(shape, order);
  return std::ranges::is_sorted(axes) ? AxisOrder() : axes;
}

RangeReader in_threads(RangeReader read, std::size_t element_bytes) {
  return [=, read = std::move(read)](std::size_t first, std::span<std::byte> into) {
    const std::size_t count = into.size() / element_bytes;
    const std::size_t piece = (std::size_t{1} << 20) / element_bytes;
    const std::size_t threads = into.size() >= std::size_t{4} << 20 ? copying_threads() : 1;
    in_parallel(threads, [&](std::size_t thread) {
      const std::size_t end = count * (thread + 1) / threads;
      for (std::size_t at = count * thread / threads; at < end; at += piece)
        read(first + at,
             into.subspan(at * element_bytes, std::min(piece, end - at) * element_bytes));
    });
  };
}

PartReader reading_ranges(const ArraySpec& spec, const AxisOrder& order, RangeReader read) {
  return [spec, moved = moved_axes(spec.shape, order), read = std::move(read)](
             const Part& part, std::byte* slab) { move_part(spec, moved, part, slab, read); };
}

PartWriter writing_ranges(const ArraySpec& spec, const AxisOrder& order, RangeWriter write) {
  return [spec, moved = moved_axes(spec.shape, order), write = std::move(write)](
             const Part& part, const std::byte* slab) {
    move_part(spec, moved, part, const_cast<std::byte*>(slab), write);
  };
}

void for_each_box(const Shape& array, const AxisOrder& order, const Shape& box,
                  const std::function<void(const Part&)>& visit) {
  if (array.count() == 0) return;
  const AxisOrder axes = long_axes_in(array, order);
  for (Corner start{};;) {
    Shape shape = array;
    for (const std::size_t axis : axes)
      shape = shape.with(axis, std::min(box[axis], array[axis] - start[axis]));
    visit({shape, start});
    auto axis = axes.begin();
    for (; axis != axes.end() && (start[*axis] += box[*axis]) >= array[*axis]; ++axis)
      start[*axis] = 0;
    if (axis == axes.end()) return;
  }
}

void read_in_order(const ArraySpec& spec, const AxisOrder& order, const PartReader& read,
                   const PartTaker& take, WholeAxes whole) {
  const std::size_t element = size_of(spec.dtype);
  if (spec.shape.count() == 0) return;
  Shape box;
  for (std::size_t slot = 0; slot < whole.axes; ++slot) {
    if (order[slot] != no_axis) box = box.with(order[slot], spec.shape[order[slot]]);
  }
  const std::size_t most =
      std::max((std::size_t{4} << 20) / element,
               std::min(whole.times * box.count(), (std::size_t{128} << 20) / element));
  for (const std::size_t axis : long_axes_in(spec.shape, order)) {
    if (box[axis] == 1)
      box = box.with(axis, std::clamp<std::size_t>(most / box.count(), 1, spec.shape[axis]));
    if (box[axis] < spec.shape[axis]) break;
  }
  const AxisOrder moved = moved_axes(spec.shape, order);
  std::vector<std::byte> own(box.count() * element);
  std::vector<std::byte> ordered(moved.empty() ? 0 : own.size());
  for_each_box(spec.shape, order, box, [&](const Part& part) {
    read(part, own.data());
    const Shape in_file = reordered(part.shape, moved);
    std::vector<CopyAxis> axes(moved.size());
    for (std::size_t slot = 0; slot < moved.size(); ++slot)
      axes[slot] = {in_file[slot], part.shape.stride(moved[slot]) * element,
                    in_file.stride(slot) * element};
    if (!moved.empty()) copy_strided(own.data(), ordered.data(), axes, element);
    take(part, std::span(moved.empty() ? own : ordered).first(part.shape.count() * element));
  });
}

}  // namespace ndcl
