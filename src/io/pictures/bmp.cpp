// BMP, which is only read.

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_ONLY_BMP
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
#include <fmt/format.h>
#include <stb_image.h>

#include <climits>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <utility>

#include "core/arithmetic.hpp"
#include "io/input_file.hpp"
#include "io/pictures/interleaved.hpp"

namespace ndcl {
namespace {

/// The file's header, and the first version of the picture's, whose fields are shorter.
constexpr std::size_t bmp_file_header = 14;
constexpr std::size_t bmp_core_header = 12;

/// Whether a grey palette gives each byte its own value.
bool is_identity(std::string_view head, std::size_t palette) {
  for (std::size_t i = 0; i < 256; ++i) {
    if (palette + 4 * i >= head.size() || static_cast<std::uint8_t>(head[palette + 4 * i]) != i)
      return false;
  }
  return true;
}

/// Rows of whole bytes, each padded to a multiple of four.
struct RowsOnFile {
  std::size_t offset;
  std::size_t count;
  std::size_t bytes;
  bool start_at_bottom;

  void read(const InputFile& file, std::span<std::byte> pixels, bool is_bgr) const {
    const std::size_t pitch = round_up(bytes, 4);
    const std::size_t at_once = divide_up(std::size_t{128} << 10, pitch);
    std::vector<std::byte> some(at_once * pitch);
    for (std::size_t row = 0; row < count; ++row) {
      if (row % at_once == 0)
        file.read(offset + row * pitch,
                  std::span(some).first((std::min(at_once, count - row) - 1) * pitch + bytes));
      const std::byte* const from = &some[row % at_once * pitch];
      std::byte* const to = &pixels[(start_at_bottom ? count - 1 - row : row) * bytes];
      std::memcpy(to, from, bytes);
      for (std::size_t i = 0, end = is_bgr ? bytes : 0; i < end; i += 3) {
        to[i] = from[i + 2];
        to[i + 2] = from[i];
      }
    }
  }
};

}  // namespace

StoredArray open_bmp(const std::filesystem::path& path) {
  const auto file = std::make_shared<InputFile>(path);
  const auto number = [&](std::size_t offset, std::size_t count) {
    return file->number(offset, count, std::endian::little);
  };
  const std::size_t pixels_start = number(10, 4);
  const std::string head =
      file->text(0, std::min({pixels_start, file->size(), std::size_t{INT_MAX}}));
  int width = 0;
  int height = 0;
  int channels = 0;
  if (stbi_info_from_memory(reinterpret_cast<const stbi_uc*>(head.data()),
                            static_cast<int>(head.size()), &width, &height, &channels) == 0 ||
      width <= 0 || height == 0)
    file->refuse("it is no uncompressed BMP; save it as PNG");
  const auto rows = static_cast<std::size_t>(std::abs(long{height}));
  const auto columns = static_cast<std::size_t>(width);

  // stb reads zeros past the end, and gives a grey palette three channels.
  const std::size_t header = number(bmp_file_header, 4);
  const std::size_t bits = number(header == bmp_core_header ? 24 : 28, 2);
  file->require(pixels_start,
                (columns * bits + 31) / 32 * 4 * (rows - 1) + (columns * bits + 7) / 8);
  bool is_grey = bits <= 8;
  for (std::size_t at = bmp_file_header + header; is_grey && at + 3 <= head.size();
       at += header == bmp_core_header ? 3 : 4)
    is_grey = head[at] == head[at + 1] && head[at] == head[at + 2];
  const int wanted = is_grey ? 1 : channels;

  // stb would take these byte by byte.
  if (header != bmp_core_header && number(30, 4) == 0 &&
      (bits == 24 || (bits == 8 && is_grey && is_identity(head, bmp_file_header + header)))) {
    const RowsOnFile stored{pixels_start, rows, columns * bits / 8, number(22, 4) <= INT32_MAX};
    return interleaved_picture("BMP", rows, columns, wanted, [=](std::span<std::byte> pixels) {
      stored.read(*file, pixels, bits == 24);
    });
  }
  return interleaved_picture("BMP", rows, columns, wanted, [=](std::span<std::byte> pixels) {
    const std::string bytes = file->text(0, std::min<std::size_t>(file->size(), INT_MAX));
    int found_width = 0;
    int found_height = 0;
    int unused = 0;
    const std::unique_ptr<stbi_uc, void (*)(void*)> decoded(
        stbi_load_from_memory(reinterpret_cast<const stbi_uc*>(bytes.data()),
                              static_cast<int>(bytes.size()), &found_width, &found_height, &unused,
                              wanted),
        stbi_image_free);
    if (!decoded)
      file->refuse(fmt::format("it is damaged ({}); copy or save it again", stbi_failure_reason()));
    if (found_width != width || std::cmp_not_equal(found_height, rows))
      file->refuse("it has changed since it was opened");
    std::memcpy(pixels.data(), decoded.get(), pixels.size());
  });
}

}  // namespace ndcl
