#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "core/atomic_file.hpp"
#include "io/deflate.hpp"

namespace ndcl {

class InputFile;

inline std::span<const std::byte> bytes_of(std::string_view text) {
  return std::as_bytes(std::span(text));
}

/// A file that replaces its destination on `commit`. Whatever fails throws FileError.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& destination);
  /// Joins the one that another process made, and will commit.
  OutputFile(const std::filesystem::path& destination, const std::filesystem::path& temporary);

  [[nodiscard]] const std::filesystem::path& destination() const { return destination_; }

  /// For a library that writes the file itself.
  [[nodiscard]] const AtomicFile& temporary() const { return file_; }

  /// See AtomicFile.
  void begin_update() { file_.begin_update(); }

  /// Bytes appended so far.
  [[nodiscard]] std::size_t size() const { return size_; }

  /// Takes the room for bytes that will be appended, which makes that faster or fails it early.
  void reserve(std::size_t bytes) const { reserve_at(size_, bytes); }
  void reserve_at(std::size_t offset, std::size_t bytes) const;
  void append(std::span<const std::byte> bytes);
  void append(const InputFile& from, std::size_t offset, std::size_t count);
  /// Appends bytes that `write_at` will give their values, and returns their offset.
  std::size_t leave_room(std::size_t bytes);
  /// Threads may call it at once.
  void write_at(std::size_t offset, std::span<const std::byte> bytes) const;

  /// Appends, deflated, all that `produce` gives to the sink.
  void append_deflated(Wrapper wrapper, const std::function<void(const Sink&)>& produce);

  /// Some file systems report a full disk only on closing, which `commit` does if need be.
  void close();
  void commit();
  void commit_with_header(OutputFile& header);

  [[noreturn]] void refuse_incomplete(std::string_view cause) const;

 private:
  std::filesystem::path destination_;
  AtomicFile file_;
  system::File open_;
  std::size_t size_ = 0;
};

}  // namespace ndcl
