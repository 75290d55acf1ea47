#include "io/output_file.hpp"
#include "io/input_file.hpp"

#include <system_error>
#include <utility>
#include <vector>

namespace ndcl {

namespace {

system::File open_to_write(const AtomicFile& file, const std::filesystem::path& destination,
                           const std::string& advice = "") try {
  return {file.path(), system::File::Use::write};
} catch (const std::system_error& error) {
  refuse_write(destination, error.code().message() + advice);
}

}  // namespace

OutputFile::OutputFile(const std::filesystem::path& destination)
    : destination_(destination), file_(destination), open_(open_to_write(file_, destination)) {}

OutputFile::OutputFile(const std::filesystem::path& destination,
                       const std::filesystem::path& temporary)
    : destination_(destination),
      file_(destination, temporary),
      open_(open_to_write(file_, destination,
                          "; every rank must see the output's folder under that name")) {}

void OutputFile::reserve_at(std::size_t offset, std::size_t bytes) const try {
  // A reservation that fails has filled the disk for everyone by then.
  file_.check_space(bytes);
  open_.reserve(offset, bytes);
} catch (const std::system_error& error) {
  refuse_incomplete(error.code().message());
}

void OutputFile::append(std::span<const std::byte> bytes) {
  write_at(size_, bytes);
  size_ += bytes.size();
}

void OutputFile::append(const InputFile& from, std::size_t offset, std::size_t count) {
  file_.check_space(count);
  std::vector<std::byte> chunk(std::min(count, std::size_t{1} << 20));
  for (std::size_t done = 0; done < count; done += chunk.size()) {
    const auto piece = std::span(chunk).first(std::min(chunk.size(), count - done));
    from.read(offset + done, piece);
    append(piece);
  }
}

std::size_t OutputFile::leave_room(std::size_t bytes) {
  reserve(bytes);
  return std::exchange(size_, size_ + bytes);
}

void OutputFile::write_at(std::size_t offset, std::span<const std::byte> bytes) const try {
  open_.write_at(offset, bytes);
} catch (const std::system_error& error) {
  refuse_incomplete(error.code().message());
}

void OutputFile::append_deflated(Wrapper wrapper, const std::function<void(const Sink&)>& produce) {
  deflate_stream(wrapper, produce, [&](std::span<const std::byte> bytes) { append(bytes); });
}

void OutputFile::close() try { open_.close(); } catch (const std::system_error& error) {
  refuse_incomplete(error.code().message());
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
