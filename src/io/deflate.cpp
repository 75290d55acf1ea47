#include "io/deflate.hpp"

#include <libdeflate.h>

#include <memory>

#include "core/parallel.hpp"

namespace ndcl {

std::vector<std::vector<std::byte>> deflated_pieces(std::span<const std::byte> bytes,
                                                    std::size_t piece_bytes) {
  std::vector<std::vector<std::byte>> pieces(bytes.size() / piece_bytes);
  const std::size_t threads = std::clamp<std::size_t>(pieces.size(), 1, copying_threads());
  in_parallel(threads, [&](std::size_t thread) {
    const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> state(
        libdeflate_alloc_compressor(deflate_level), libdeflate_free_compressor);
    if (!state) throw std::bad_alloc();
    for (std::size_t i = thread; i < pieces.size(); i += threads) {
      pieces[i].resize(most_deflated(piece_bytes));
      pieces[i].resize(libdeflate_zlib_compress(state.get(), &bytes[i * piece_bytes], piece_bytes,
                                                pieces[i].data(), pieces[i].size()));
    }
  });
  return pieces;
}

std::size_t most_deflated(std::size_t piece_bytes) {
  return libdeflate_zlib_compress_bound(nullptr, piece_bytes);
}

}  // namespace ndcl
