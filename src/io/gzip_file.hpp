#pragma once

#include <isa-l/igzip_lib.h>

#include <memory>
#include <mutex>
#include <vector>

#include "io/input_file.hpp"

namespace ndcl {

/// A file's bytes, unpacked if they are gzipped. Threads may read any of them, and going back costs
/// little, since it keeps the unpacker's state at intervals. Whatever fails throws FileError.
class GzipFile {
 public:
  explicit GzipFile(const std::filesystem::path& path);

  /// Fewer bytes where the file ends.
  std::string text(std::size_t offset, std::size_t count);

  /// Refuses a file that ends before `end`. Reading up to there will verify the checksum.
  void require(std::size_t end);
  void read(std::size_t offset, std::span<std::byte> into);

 private:
  struct Place {
    /// Of the next byte, in the file and once unpacked.
    std::size_t packed = 0;
    std::size_t unpacked = 0;
    inflate_state state{};
  };

  /// Says how many bytes there were.
  std::size_t unpack(std::span<std::byte> into);
  /// Says whether the file is that long.
  bool go_to(std::size_t offset);
  void fetch();
  bool start_member();
  [[noreturn]] void refuse_damaged() const;

  InputFile file_;
  bool is_gzipped_;
  std::mutex mutex_;
  std::unique_ptr<Place> place_ = std::make_unique<Place>();
  std::vector<std::unique_ptr<Place>> bookmarks_;
  std::vector<std::uint8_t> input_;
  std::size_t end_ = 0;
};

}  // namespace ndcl
