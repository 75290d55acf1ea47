#include "io/input_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <vector>

#include "core/arithmetic.hpp"
#include "core/parallel.hpp"
#include "io/elements.hpp"
#include "io/location.hpp"

namespace ndcl {
namespace {

std::size_t threads_for(std::size_t bytes) {
  return bytes >= (std::size_t{16} << 20) ? copying_threads() : 1;
}

/// A box that fits the cache, and has long runs both in the file and in memory.
std::vector<std::size_t> tile_of(const Shape& shape, std::size_t element_bytes) {
  constexpr std::size_t run_bytes = 256;
  constexpr std::size_t tile_bytes = std::size_t{512} << 10;
  std::vector<std::size_t> tile(shape.rank(), 1);
  std::size_t wanted = run_bytes / element_bytes;
  std::size_t room = tile_bytes / element_bytes;
  for (std::size_t axis = 0; axis < tile.size(); ++axis) {
    tile[axis] = std::min(shape[axis], wanted);
    wanted = divide_up(wanted, shape[axis]);
    room /= tile[axis];
  }
  for (std::size_t axis = tile.size(); axis-- > 0 && room > 1;) {
    const std::size_t factor = divide_up(shape[axis], tile[axis]);
    tile[axis] = std::min(shape[axis], tile[axis] * room);
    room /= factor;
  }
  return tile;
}

}  // namespace

InputFile::InputFile(std::filesystem::path path)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (descriptor_ < 0) refuse(std::generic_category().message(errno));
  size_ = std::max<off_t>(0, lseek(descriptor_, 0, SEEK_END));
}

InputFile::~InputFile() {
  close(descriptor_);
}

void InputFile::read_piece(std::size_t offset, std::span<std::byte> into) const {
  while (!into.empty()) {
    const ssize_t count = pread(descriptor_, into.data(), into.size(), static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) refuse(std::generic_category().message(errno));
    if (count == 0) refuse("it became shorter while it was being read");
    offset += count;
    into = into.subspan(count);
  }
}

void InputFile::read(std::size_t offset, std::span<std::byte> into) const {
  require(offset, into.size());
  const std::size_t threads = threads_for(into.size());
  in_parallel(threads, [&](std::size_t thread) {
    const std::size_t first = into.size() * thread / threads;
    read_piece(offset + first, into.first(into.size() * (thread + 1) / threads).subspan(first));
  });
}

void InputFile::read_row_major(std::size_t offset, const ArraySpec& spec,
                               std::span<std::byte> into) const {
  const Shape& shape = spec.shape;
  if (shape.count() == 0 || std::ranges::count(shape, shape.count()) > 0 || shape.count() == 1)
    return read(offset, into);
  require(offset, into.size());
  const std::size_t element = size_of(spec.dtype);
  const std::vector<std::size_t> tile = tile_of(shape, element);
  const auto file_stride = [&](std::size_t axis) { return spec.bytes() / shape.stride(axis + 1); };

  // A run is what one read brings: the axes from `run_axis` on.
  std::size_t run_axis = shape.rank() - 1;
  while (run_axis > 0 && tile[run_axis] == shape[run_axis]) --run_axis;
  // Runs at a distance of a power of two would share a few sets of the cache.
  const std::size_t pitch = tile[run_axis] * file_stride(run_axis) + 64;
  const auto most_runs = Shape(std::span(tile).first(run_axis));
  Shape grid;
  for (std::size_t axis = 0; axis < shape.rank(); ++axis)
    grid = grid.with(axis, divide_up(shape[axis], tile[axis]));

  const auto read_tile = [&](const Position& place, std::byte* buffer) {
    std::vector<CopyAxis> axes;
    Shape runs;
    std::size_t from = offset;
    std::byte* to = into.data();
    for (std::size_t axis = 0; axis < shape.rank(); ++axis) {
      const std::size_t start = place[axis] * tile[axis];
      const std::size_t length = std::min(tile[axis], shape[axis] - start);
      const bool is_in_run = axis >= run_axis;
      axes.push_back({length, is_in_run ? file_stride(axis) : pitch * runs.count(),
                      shape.stride(axis) * element});
      if (!is_in_run) runs = runs.with(axis, length);
      from += start * file_stride(axis);
      to += start * axes.back().to;
    }
    for (std::size_t run = 0; run < runs.count(); ++run) {
      std::size_t at = from;
      for (std::size_t axis = 0; axis < run_axis; ++axis)
        at += run / runs.stride(axis) % runs[axis] * file_stride(axis);
      read_piece(at, {buffer + run * pitch, axes[run_axis].length * file_stride(run_axis)});
    }
    copy_strided(buffer, to, axes, element);
  };
  const std::size_t threads = threads_for(into.size());
  in_parallel(threads, [&](std::size_t thread) {
    std::vector<std::byte> buffer(most_runs.count() * pitch);
    const std::size_t end = grid.count() * (thread + 1) / threads;
    for (std::size_t i = grid.count() * thread / threads; i < end; ++i)
      read_tile(grid.position_of(i), buffer.data());
  });
}

std::string InputFile::text(std::size_t offset, std::size_t count) const {
  std::string bytes(count, '\0');
  if (offset < size_)
    read_piece(offset,
               std::as_writable_bytes(std::span(bytes)).first(std::min(count, size_ - offset)));
  return bytes;
}

std::size_t InputFile::number(std::size_t offset, std::size_t count, std::endian order) const {
  return number_in(text(offset, count), order);
}

void InputFile::require(std::size_t offset, std::size_t count) const {
  if (offset <= size_ && count <= size_ - offset) return;
  refuse(fmt::format("it is truncated: it has {} bytes of at least {}; copy or save it again",
                     size_, std::max(offset, offset + count)));
}

void InputFile::refuse(std::string_view cause) const {
  refuse_read(path_, cause);
}

}  // namespace ndcl
