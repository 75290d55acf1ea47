#include "io/output_file.hpp"

#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <memory>
#include <new>
#include <system_error>
#include <utility>
#include <vector>

namespace ndcl {

OutputFile::OutputFile(const std::filesystem::path& destination)
    : destination_(destination),
      file_(destination),
      descriptor_(open(file_.path().c_str(), O_WRONLY | O_CLOEXEC)) {
  if (descriptor_ < 0) refuse_write(destination, std::generic_category().message(errno));
}

OutputFile::OutputFile(const std::filesystem::path& destination,
                       const std::filesystem::path& temporary)
    : destination_(destination),
      file_(destination, temporary),
      descriptor_(open(temporary.c_str(), O_WRONLY | O_CLOEXEC)) {
  if (descriptor_ >= 0) return;
  refuse_write(destination, std::generic_category().message(errno) +
                                "; every rank must see the output's folder under that name");
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

void OutputFile::reserve(std::size_t bytes) {
  // posix_fallocate would write to every block where the file system cannot reserve them.
  if (fallocate(descriptor_, 0, static_cast<off_t>(size_), static_cast<off_t>(bytes)) == 0) return;
  if (errno == ENOSPC || errno == EFBIG || errno == EDQUOT)
    refuse_incomplete(std::generic_category().message(errno));
}

void OutputFile::append(std::span<const std::byte> bytes) {
  write_at(size_, bytes);
  size_ += bytes.size();
}

std::size_t OutputFile::leave_room(std::size_t bytes) {
  reserve(bytes);
  return std::exchange(size_, size_ + bytes);
}

void OutputFile::write_at(std::size_t offset, std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count =
        pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) refuse_incomplete(std::generic_category().message(errno));
    offset += count;
    bytes = bytes.subspan(count);
  }
}

void OutputFile::append_deflated(Wrapper wrapper, const std::function<void(const Sink&)>& produce) {
  z_stream stream{};
  const int window_bits = MAX_WBITS + (wrapper == Wrapper::gzip ? 16 : 0);
  if (deflateInit2(&stream, deflate_level, Z_DEFLATED, window_bits, 8, Z_DEFAULT_STRATEGY) != Z_OK)
    throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&deflateEnd)> ending(&stream, deflateEnd);

  std::vector<std::byte> packed(std::size_t{1} << 20);
  const auto pump = [&](std::span<const std::byte> piece, int flush) {
    stream.next_in = reinterpret_cast<Bytef*>(const_cast<std::byte*>(piece.data()));
    stream.avail_in = static_cast<uInt>(piece.size());
    do {
      stream.next_out = reinterpret_cast<Bytef*>(packed.data());
      stream.avail_out = static_cast<uInt>(packed.size());
      deflate(&stream, flush);
      append(std::span(packed).first(packed.size() - stream.avail_out));
    } while (stream.avail_out == 0);
  };
  produce([&](std::span<const std::byte> bytes) {
    for (std::size_t at = 0; at < bytes.size(); at += packed.size())
      pump(bytes.subspan(at, std::min(packed.size(), bytes.size() - at)), Z_NO_FLUSH);
  });
  pump({}, Z_FINISH);
}

void OutputFile::close() {
  if (descriptor_ >= 0 && ::close(std::exchange(descriptor_, -1)) != 0)
    refuse_incomplete(std::generic_category().message(errno));
}

void OutputFile::commit() {
  close();
  file_.commit();
}

void OutputFile::commit_with_header(OutputFile& header) {
  close();
  header.close();
  file_.commit_with_header(header.file_);
}

void OutputFile::refuse_incomplete(std::string_view cause) const {
  ndcl::refuse_incomplete(destination_, cause);
}

}  // namespace ndcl
