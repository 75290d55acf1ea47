#pragma once

#include <span>
#include <vector>

#include "io/tiff/libtiff.hpp"

namespace ndcl {

/// Decodes the strips or tiles of the current page. Those with a checksum it unpacks itself, since
/// libtiff accepts a stream that is longer than its piece, as damage often makes it, unverified.
class PieceDecoder {
 public:
  explicit PieceDecoder(const TiffFile& tiff) : tiff_(tiff) {}

  /// Puts `rows` rows, of pixels with that many samples, at the start of `into`, which it may
  /// enlarge. Says whether it could.
  bool decode(std::uint32_t index, std::size_t rows, std::size_t row_bytes, std::size_t samples,
              std::vector<std::byte>& into);

 private:
  bool undo_predictor(std::span<std::byte> bytes, std::size_t row_bytes, std::size_t samples);

  const TiffFile& tiff_;
  std::vector<std::byte> scratch_;
};

}  // namespace ndcl
