#pragma once

#include <bit>
#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "system/files.hpp"

namespace ndcl {

/// zlib packs at most this many bytes into one.
constexpr std::size_t best_deflation = 1032;

/// An open file, which threads may read at once. Whatever fails throws FileError.
class InputFile {
 public:
  explicit InputFile(std::filesystem::path path);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::size_t size() const { return size_; }

  void read(std::size_t offset, std::span<std::byte> into) const;

  /// For headers. These two read zeros past the end.
  [[nodiscard]] std::string text(std::size_t offset, std::size_t count) const;
  [[nodiscard]] std::size_t number(std::size_t offset, std::size_t count, std::endian order) const;

  /// Refuses a file that ends before `count` bytes from `offset` do.
  void require(std::size_t offset, std::size_t count) const;
  [[noreturn]] void refuse(std::string_view cause) const;

 private:
  void read_piece(std::size_t offset, std::span<std::byte> into) const;

  std::filesystem::path path_;
  system::File file_;
  std::size_t size_;
};

}  // namespace ndcl
