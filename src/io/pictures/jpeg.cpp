// JPEG, which is only read.

#include <fmt/format.h>
#include <jpeglib.h>

#include <array>
#include <csetjmp>
#include <memory>

#include "io/input_file.hpp"
#include "io/pictures/interleaved.hpp"

namespace ndcl {
namespace {

/// Huffman's code spends at least a bit on each block of 8x8 pixels.
constexpr std::size_t most_pixels_in_a_byte = 512;

class JpegDecoder {
 public:
  explicit JpegDecoder(const std::filesystem::path& path)
      : file_(path), bytes_(file_.text(0, file_.size())) {
    info.err = jpeg_std_error(&errors_);
    info.client_data = this;
    errors_.error_exit = leave;
    // libjpeg only warns of data that are damaged or cut short, and makes up the pixels.
    errors_.emit_message = [](j_common_ptr common, int level) {
      if (level < 0) leave(common);
    };
  }
  JpegDecoder(const JpegDecoder&) = delete;
  JpegDecoder& operator=(const JpegDecoder&) = delete;
  ~JpegDecoder() { jpeg_destroy_decompress(&info); }

  void read_header() {
    attempt([&] {
      jpeg_create_decompress(&info);
      jpeg_mem_src(&info, reinterpret_cast<const unsigned char*>(bytes_.data()),
                   static_cast<unsigned long>(bytes_.size()));
      jpeg_read_header(&info, TRUE);
    });
    if (info.num_components != 1 && info.num_components != 3)
      file_.refuse("it is neither grey nor RGB; convert it to one of those");
    if (std::size_t{info.image_width} * info.image_height / most_pixels_in_a_byte > bytes_.size())
      file_.refuse("it is damaged: it is too small for its pixels");
  }

  void decode(std::span<std::byte> pixels) {
    const std::size_t pitch = std::size_t{info.image_width} * info.num_components;
    attempt([&] {
      jpeg_start_decompress(&info);
      while (info.output_scanline < info.output_height) {
        auto* row = reinterpret_cast<JSAMPROW>(&pixels[info.output_scanline * pitch]);
        jpeg_read_scanlines(&info, &row, 1);
      }
      jpeg_finish_decompress(&info);
    });
  }

  jpeg_decompress_struct info{};

 private:
  /// libjpeg leaves `calls` by longjmp, so they must make nothing that has a destructor.
  void attempt(const auto& calls) {
    if (setjmp(exit_) != 0)
      file_.refuse(fmt::format("it is no whole JPEG of 8 bits ({}); copy or save it again",
                               message_.data()));
    calls();
  }

  [[noreturn]] static void leave(j_common_ptr common) {
    auto* const decoder = static_cast<JpegDecoder*>(common->client_data);
    common->err->format_message(common, decoder->message_.data());
    std::longjmp(decoder->exit_, 1);
  }

  InputFile file_;
  std::string bytes_;
  jpeg_error_mgr errors_{};
  std::jmp_buf exit_{};
  std::array<char, JMSG_LENGTH_MAX> message_{};
};

}  // namespace

StoredArray open_jpeg(const std::filesystem::path& path) {
  const auto decoder = std::make_shared<JpegDecoder>(path);
  decoder->read_header();
  const jpeg_decompress_struct& info = decoder->info;
  return interleaved_picture("JPEG", info.image_height, info.image_width, info.num_components,
                             std::bind_front(&JpegDecoder::decode, decoder));
}

}  // namespace ndcl
