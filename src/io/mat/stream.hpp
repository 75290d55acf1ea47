#pragma once

#include <zlib.h>

#include <memory>
#include <vector>

#include "io/mat/container.hpp"

namespace ndcl {

/// The bytes of one v5 variable at a time, inflated if it is compressed. Once they turn out to be
/// too few or damaged, it gives zeros and is no longer good.
class MatStream {
 public:
  explicit MatStream(std::shared_ptr<const InputFile> file);
  MatStream(const MatStream&) = delete;
  MatStream& operator=(const MatStream&) = delete;
  ~MatStream() { inflateEnd(&zlib_); }

  /// Goes on from where it is if it can, so that reading a struct's arrays in turn is one pass.
  void seek(const MatContainer::Variable& variable, std::size_t position);
  void skip_to(std::size_t position);
  void read(std::span<std::byte> into);
  /// Runs to the end of a compressed variable, where zlib compares the checksum.
  void verify();

  void fail() { is_good_ = false; }
  [[nodiscard]] bool is_good() const { return is_good_; }
  [[nodiscard]] std::size_t position() const { return position_; }
  /// Whether the variable is long enough to hold that many more bytes.
  [[nodiscard]] bool has_room(std::size_t bytes) const;

 private:
  void fill_input(std::size_t from);
  /// These give the number of bytes that there were.
  std::size_t copy_into(std::span<std::byte> into);
  std::size_t inflate_into(std::span<std::byte> into);

  std::shared_ptr<const InputFile> file_;
  MatContainer::Variable variable_;
  std::size_t position_ = 0;
  bool is_good_ = false;
  bool has_ended_ = false;
  /// The variable's stored bytes from `input_start_` on.
  std::vector<std::byte> input_;
  std::size_t input_start_ = 0;
  std::vector<std::byte> skipped_;
  z_stream zlib_{};
};

}  // namespace ndcl
