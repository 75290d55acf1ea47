// A movie as a GIF, which is only written.

#include <gif_lib.h>

#include <algorithm>
#include <array>
#include <memory>

#include "data/axis_order.hpp"
#include "io/formats.hpp"
#include "io/output_file.hpp"

namespace ndcl {
namespace {

constexpr int centiseconds_a_frame = 10;
/// With colours, the palette is a cube of this side, and then every other grey.
constexpr int cube_side = 5;
constexpr int cube_colours = cube_side * cube_side * cube_side;

std::array<GifColorType, 256> palette_for(bool has_colours) {
  std::array<GifColorType, 256> palette{};
  const auto level = [](int step) {
    return static_cast<GifByteType>(step % cube_side * UINT8_MAX / (cube_side - 1));
  };
  for (int i = 0; GifColorType & colour : palette) {
    const auto grey =
        static_cast<GifByteType>(has_colours ? std::min(2 * (i - cube_colours), 255) : i);
    colour = has_colours && i < cube_colours
                 ? GifColorType{level(i), level(i / cube_side), level(i / cube_side / cube_side)}
                 : GifColorType{grey, grey, grey};
    ++i;
  }
  return palette;
}

GifPixelType place_in_palette(int red, int green, int blue) {
  const auto step = [](int value) { return (value * (cube_side - 1) + UINT8_MAX / 2) / UINT8_MAX; };
  return static_cast<GifPixelType>(
      red == green && red == blue ? cube_colours + (red + 1) / 2
                                  : step(red) + cube_side * (step(green) + cube_side * step(blue)));
}

int append_to_text(GifFileType* gif, const GifByteType* bytes, int count) {
  static_cast<std::string*>(gif->UserData)->append(bytes, bytes + count);
  return count;
}

/// The extension that makes viewers repeat a movie.
bool put_loop(GifFileType* gif) {
  constexpr std::array<GifByteType, 3> for_ever{1, 0, 0};
  return EGifPutExtensionLeader(gif, APPLICATION_EXT_FUNC_CODE) == GIF_OK &&
         EGifPutExtensionBlock(gif, 11, "NETSCAPE2.0") == GIF_OK &&
         EGifPutExtensionBlock(gif, for_ever.size(), for_ever.data()) == GIF_OK &&
         EGifPutExtensionTrailer(gif) == GIF_OK;
}

bool put_frame(GifFileType* gif, std::vector<GifPixelType>& pixels) {
  constexpr std::array<GifByteType, 4> timing{0, centiseconds_a_frame, 0, 0};
  bool is_written =
      EGifPutExtension(gif, GRAPHICS_EXT_FUNC_CODE, timing.size(), timing.data()) == GIF_OK &&
      EGifPutImageDesc(gif, 0, 0, gif->SWidth, gif->SHeight, false, nullptr) == GIF_OK;
  for (std::size_t first = 0; is_written && first < pixels.size(); first += gif->SWidth)
    is_written = EGifPutLine(gif, &pixels[first], gif->SWidth) == GIF_OK;
  return is_written;
}

}  // namespace

void save_gif(const SaveRequest& request) {
  auto order = order_by_role(request.array.shape(), request.geometry.axes,
                             std::array{Axis::y, Axis::x, Axis::time, Axis::channel});
  if (order) std::swap(order->at(0), order->at(1));
  const Shape shape = reordered(request.array.shape(), order.value_or(AxisOrder()));
  if (!order || request.array.dtype() != DType::uint8 || shape.count() == 0 ||
      (shape[3] != 1 && shape[3] != 3) || std::max(shape[0], shape[1]) > UINT16_MAX)
    request.refuse("GIF holds grey or RGB frames of uint8, with sides of 1 to 65535",
                   "make a picture of it");
  const Values values = rearranged(request.array, *order, shape);
  const auto* const planes = reinterpret_cast<const std::uint8_t*>(values.view.data());
  const std::size_t plane = shape.stride(3);
  const bool has_colours = shape[3] == 3;

  std::string bytes;
  const auto finish = [](GifFileType* gif) { EGifCloseFile(gif, nullptr); };
  std::unique_ptr<GifFileType, decltype(finish)> gif(EGifOpen(&bytes, append_to_text, nullptr));
  std::array palette = palette_for(has_colours);
  const ColorMapObject map{palette.size(), 8, false, palette.data()};
  if (gif) EGifSetGifVersion(gif.get(), true);
  bool is_written = gif &&
                    EGifPutScreenDesc(gif.get(), static_cast<int>(shape[0]),
                                      static_cast<int>(shape[1]), 8, 0, &map) == GIF_OK &&
                    put_loop(gif.get());
  std::vector<GifPixelType> pixels(shape.stride(2));
  for (const std::uint8_t* value = planes; is_written && value != planes + plane;) {
    for (GifPixelType& pixel : pixels) {
      pixel = has_colours ? place_in_palette(value[0], value[plane], value[2 * plane]) : *value;
      ++value;
    }
    is_written = put_frame(gif.get(), pixels);
  }
  gif.reset();

  OutputFile file(request.path);
  if (!is_written) file.refuse_incomplete("there is too little memory");
  file.append(bytes_of(bytes));
  file.commit();
}

}  // namespace ndcl
