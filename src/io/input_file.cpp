#include "io/input_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "core/parallel.hpp"
#include "io/elements.hpp"
#include "io/location.hpp"

namespace ndcl {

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
  const std::size_t threads = threads_to_copy(into.size());
  in_parallel(threads, [&](std::size_t thread) {
    const std::size_t first = into.size() * thread / threads;
    read_piece(offset + first, into.first(into.size() * (thread + 1) / threads).subspan(first));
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
