#include "io/deflate.hpp"

#include <isa-l/igzip_lib.h>
#include <libdeflate.h>

#include <memory>

#include "core/parallel.hpp"
#include "ndcl/core/error.hpp"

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

void deflate_stream(Wrapper wrapper, const std::function<void(const Sink&)>& produce,
                    const Sink& take) {
  const auto stream = std::make_unique<isal_zstream>();
  std::vector<std::uint8_t> work(ISAL_DEF_LVL2_DEFAULT);
  isal_deflate_init(stream.get());
  stream->level = 2;
  stream->level_buf = work.data();
  stream->level_buf_size = ISAL_DEF_LVL2_DEFAULT;
  stream->gzip_flag = wrapper == Wrapper::gzip ? IGZIP_GZIP : IGZIP_ZLIB;

  std::vector<std::byte> packed(std::size_t{1} << 20);
  const auto pump = [&](std::span<const std::byte> piece) {
    stream->next_in = reinterpret_cast<std::uint8_t*>(const_cast<std::byte*>(piece.data()));
    stream->avail_in = static_cast<std::uint32_t>(piece.size());
    do {
      stream->next_out = reinterpret_cast<std::uint8_t*>(packed.data());
      stream->avail_out = static_cast<std::uint32_t>(packed.size());
      if (isal_deflate(stream.get()) != COMP_OK)
        throw FileError("the values could not be compressed");
      if (stream->avail_out < packed.size())
        take(std::span(packed).first(packed.size() - stream->avail_out));
    } while (stream->avail_out == 0);
  };
  produce([&](std::span<const std::byte> bytes) {
    for (std::size_t at = 0; at < bytes.size(); at += packed.size())
      pump(bytes.subspan(at, std::min(packed.size(), bytes.size() - at)));
  });
  stream->end_of_stream = 1;
  while (stream->internal_state.state != ZSTATE_END) pump(std::span(packed).first(0));
}

std::size_t most_deflated(std::size_t piece_bytes) {
  return libdeflate_zlib_compress_bound(nullptr, piece_bytes);
}

}  // namespace ndcl
