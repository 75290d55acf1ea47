// BMP, which is only read.

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_ONLY_BMP
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
#include <fmt/format.h>
#include <stb/stb_image.h>

#include <climits>
#include <cstdlib>
#include <memory>

#include "io/input_file.hpp"
#include "io/pictures/interleaved.hpp"

namespace ndcl {
namespace {

/// The file's header, and the first version of the picture's, whose fields are shorter.
constexpr std::size_t bmp_file_header = 14;
constexpr std::size_t bmp_core_header = 12;

}  // namespace

StoredArray open_bmp(const std::filesystem::path& path) {
  const auto file = std::make_shared<InputFile>(path);
  const auto number = [&](std::size_t offset, std::size_t count) {
    return file->number(offset, count, std::endian::little);
  };
  const auto bytes =
      std::make_shared<std::string>(file->text(0, std::min<std::size_t>(file->size(), INT_MAX)));
  const auto* const start = reinterpret_cast<const stbi_uc*>(bytes->data());
  int width = 0;
  int height = 0;
  int channels = 0;
  if (stbi_info_from_memory(start, static_cast<int>(bytes->size()), &width, &height, &channels) ==
          0 ||
      width <= 0 || height == 0)
    file->refuse("it is no uncompressed BMP; save it as PNG");
  const auto rows = static_cast<std::size_t>(std::abs(long{height}));
  const auto columns = static_cast<std::size_t>(width);

  // stb reads zeros past the end, and gives a grey palette three channels.
  const std::size_t header = number(bmp_file_header, 4);
  const std::size_t bits = number(header == bmp_core_header ? 24 : 28, 2);
  const std::size_t pixels_start = number(10, 4);
  file->require(pixels_start,
                (columns * bits + 31) / 32 * 4 * (rows - 1) + (columns * bits + 7) / 8);
  bool is_grey = bits <= 8;
  for (std::size_t at = bmp_file_header + header; is_grey && at + 3 <= pixels_start;
       at += header == bmp_core_header ? 3 : 4)
    is_grey = (*bytes)[at] == (*bytes)[at + 1] && (*bytes)[at] == (*bytes)[at + 2];
  const int wanted = is_grey ? 1 : channels;

  return interleaved_picture("BMP", rows, columns, wanted, [=] {
    int unused = 0;
    const std::unique_ptr<stbi_uc, void (*)(void*)> pixels(
        stbi_load_from_memory(start, static_cast<int>(bytes->size()), &unused, &unused, &unused,
                              wanted),
        stbi_image_free);
    if (!pixels)
      file->refuse(fmt::format("it is damaged ({}); copy or save it again", stbi_failure_reason()));
    const auto* const first = reinterpret_cast<const std::byte*>(pixels.get());
    return std::vector<std::byte>(first, first + rows * columns * wanted);
  });
}

}  // namespace ndcl
