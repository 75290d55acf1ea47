#include "io/input_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/parallel.hpp"
#include "io/elements.hpp"
#include "io/location.hpp"

namespace ndcl {

namespace {

system::File open_to_read(const std::filesystem::path& path) try {
  return {path, system::File::Use::read};
} catch (const std::system_error& error) {
  refuse_read(path, error.code().message());
}

}  // namespace

InputFile::InputFile(std::filesystem::path path)
    : path_(std::move(path)), file_(open_to_read(path_)), size_(file_.size()) {}

void InputFile::read_piece(std::size_t offset, std::span<std::byte> into) const try {
  if (file_.read_at(offset, into) < into.size())
    refuse("it became shorter while it was being read");
} catch (const std::system_error& error) {
  refuse(error.code().message());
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
