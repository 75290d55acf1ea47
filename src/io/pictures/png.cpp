// PNG as height x width x channels. libpng's simplified calls would apply gamma to the values.

#include <fmt/format.h>
#include <libdeflate.h>
#include <png.h>

#include <csetjmp>
#include <memory>

#include "core/arithmetic.hpp"
#include "data/axis_order.hpp"
#include "io/deflate.hpp"
#include "io/elements.hpp"
#include "io/formats.hpp"
#include "io/input_file.hpp"
#include "io/output_file.hpp"
#include "io/pictures/interleaved.hpp"
#include "system/files.hpp"

namespace ndcl {
namespace {

constexpr std::string_view signature = "\x89PNG\r\n\x1a\n";
/// libpng's own limit.
constexpr std::size_t max_side = PNG_USER_WIDTH_MAX;

/// libpng's state for one picture.
class Decoder {
 public:
  explicit Decoder(const std::filesystem::path& path) : file_(system::open_stream(path)) {
    png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &error, on_error, on_warning);
    info = png_create_info_struct(png);
    if (file_) png_init_io(png, file_.get());
  }
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  ~Decoder() { png_destroy_read_struct(&png, &info, nullptr); }

  /// libpng leaves `calls` by longjmp, so they must make nothing that has a destructor.
  bool attempt(const auto& calls) {
    if (!file_ || info == nullptr) return false;
    if (setjmp(png_jmpbuf(png)) != 0) return false;
    calls();
    return true;
  }

  png_structp png;
  png_infop info;
  std::string error = "an input error";

 private:
  static void on_error(png_structp png, png_const_charp message) {
    *static_cast<std::string*>(png_get_error_ptr(png)) = message;
    png_longjmp(png, 1);
  }
  /// libpng only warns if the pixels' stream fails after their last row, as its checksum does.
  static void on_warning(png_structp png, png_const_charp message) {
    const std::string_view text = message;
    const bool is_surplus = text.ends_with("Extra compressed data") ||
                            text.ends_with("Too much image data") || text.ends_with("IDATs found");
    if (text.starts_with("IDAT: ") && !is_surplus) on_error(png, message);
  }

  system::Stream file_;
};

std::vector<png_bytep> rows_in(std::span<std::byte> pixels, std::size_t count) {
  std::vector<png_bytep> rows(count);
  for (std::size_t row = 0; row < count; ++row)
    rows[row] = reinterpret_cast<png_bytep>(&pixels[pixels.size() / count * row]);
  return rows;
}

/// libpng would find a cut only after the pixels had been allocated.
void check_chunks(const InputFile& file) {
  constexpr std::size_t frame_bytes = 12;
  if (file.text(0, signature.size()) != signature) file.refuse("it is not a PNG file");
  for (std::size_t at = 8;; at += frame_bytes + file.number(at, 4, std::endian::big)) {
    file.require(at, frame_bytes);
    if (file.text(at + 4, 4) == "IEND") return;
  }
}

/// Rows, columns and channels. Another axis may stand in for y or x, but only one without a name
/// for the channels.
std::optional<AxisOrder> picture_order(const Shape& shape, const Geometry& geometry) {
  std::vector<Axis> names(shape.rank());
  for (std::size_t axis = 0; axis < names.size(); ++axis) names[axis] = name_at(geometry, axis);
  // A cut through a volume has left x or y with the length 1.
  const auto is_third = [&](std::size_t axis) {
    return shape[axis] > 1 && names[axis] != Axis::unknown && names[axis] != Axis::channel &&
           names[axis] != Axis::x && names[axis] != Axis::y;
  };
  for (const Axis side : {Axis::y, Axis::x}) {
    const std::optional<std::size_t> own = find_axis(names, side);
    for (std::size_t axis = 0; axis < names.size(); ++axis) {
      if (!own || shape[*own] > 1 || !is_third(axis)) continue;
      std::swap(names[*own], names[axis]);
      break;
    }
  }
  auto order = order_by_role(shape, names, std::array{Axis::y, Axis::x, Axis::channel});
  return order && is_third(order->back()) ? std::nullopt : order;
}

std::string big_endian(std::size_t number) {
  return {static_cast<char>(number >> 24), static_cast<char>(number >> 16),
          static_cast<char>(number >> 8), static_cast<char>(number)};
}

void append_chunk(OutputFile& file, std::string_view type, std::span<const std::byte> bytes) {
  std::uint32_t sum = libdeflate_crc32(0, type.data(), type.size());
  if (!bytes.empty()) sum = libdeflate_crc32(sum, bytes.data(), bytes.size());
  file.append(bytes_of(big_endian(bytes.size()).append(type)));
  file.append(bytes);
  file.append(bytes_of(big_endian(sum)));
}

/// Gives each row as its difference from the one above. To try all five of PNG's filters would take
/// longer than to deflate it.
class RowFilter {
 public:
  RowFilter(std::size_t row_bytes, int depth) : depth_(depth), above_(row_bytes) {}

  std::span<const std::byte> operator()(std::span<const std::byte> rows) {
    const std::size_t length = above_.size();
    const std::size_t pitch = 1 + (depth_ == 1 ? divide_up(length, 8) : length);
    filtered_.assign(rows.size() / length * pitch, 0);
    const auto* row = reinterpret_cast<const std::uint8_t*>(rows.data());
    const std::uint8_t* above = above_.data();
    for (std::size_t start = 0; start < filtered_.size(); start += pitch) {
      filtered_[start] = depth_ == 1 ? PNG_FILTER_VALUE_NONE : PNG_FILTER_VALUE_UP;
      std::uint8_t* const to = &filtered_[start + 1];
      if (depth_ == 1) {
        for (std::size_t i = 0; i < length; ++i) to[i / 8] |= row[i] << (7 - i % 8);
      } else {
        std::transform(row, row + length, above, to, std::minus<std::uint8_t>());
        if (depth_ == 16)
          to_native_order(std::as_writable_bytes(std::span(to, length)), 2, std::endian::big);
      }
      above = std::exchange(row, row + length);
    }
    std::copy_n(above, length, above_.begin());
    return std::as_bytes(std::span(filtered_));
  }

 private:
  int depth_;
  std::vector<std::uint8_t> above_;
  std::vector<std::uint8_t> filtered_;
};

}  // namespace

StoredArray open_png(const std::filesystem::path& path) {
  const auto file = std::make_shared<InputFile>(path);
  check_chunks(*file);
  const auto decoder = std::make_shared<Decoder>(path);
  const auto attempt = [=](const auto& calls) {
    if (!decoder->attempt(calls))
      file->refuse(fmt::format("it is damaged ({}); copy or save it again", decoder->error));
  };
  png_structp png = decoder->png;
  png_infop info = decoder->info;

  attempt([&] { png_read_info(png, info); });
  const Shape sides{png_get_image_height(png, info), png_get_image_width(png, info)};
  if (sides[0] * png_get_rowbytes(png, info) / best_deflation > file->size())
    file->refuse(fmt::format("it is damaged: it is too small for {} pixels", to_string(sides)));
  const bool has_palette = png_get_color_type(png, info) == PNG_COLOR_TYPE_PALETTE;
  const int depth = png_get_bit_depth(png, info);
  attempt([&] {
    if (has_palette) png_set_palette_to_rgb(png);
    png_set_packing(png);
    png_set_swap(png);
    png_set_interlace_handling(png);
    png_read_update_info(png, info);
  });

  const auto decode = [=](std::span<std::byte> pixels) {
    std::vector<png_bytep> rows = rows_in(pixels, sides[0]);
    attempt([&] {
      png_read_image(png, rows.data());
      png_read_end(png, nullptr);
    });
  };
  return interleaved_picture("PNG", sides[0], sides[1], png_get_channels(png, info), decode,
                             depth == 16                  ? DType::uint16
                             : depth == 1 && !has_palette ? DType::boolean
                                                          : DType::uint8);
}

void pack_png(const SaveRequest& request, const PartReader& values) {
  constexpr std::array colour_types{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                    PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
  const auto order = picture_order(request.array.shape(), request.geometry);
  const ArraySpec spec{reordered(request.array.shape(), order.value_or(AxisOrder())),
                       request.array.dtype()};
  const Shape& shape = spec.shape;
  if (!order || shape.count() == 0 || shape[2] > colour_types.size() ||
      std::max(shape[0], shape[1]) > max_side) {
    request.refuse("PNG holds one picture with 1 to 4 channels and sides of 1 to a million",
                   "crop it, use .tif, or make a picture of it");
  }
  const bool is_bool = spec.dtype == DType::boolean;
  if (spec.dtype != DType::uint8 && spec.dtype != DType::uint16 && !is_bool) {
    request.refuse("PNG holds uint8, uint16 and bool",
                   "use the step cast, or .tif, or make a picture of it");
  }
  const int depth = is_bool && shape[2] == 1 ? 1 : 8 * static_cast<int>(size_of(spec.dtype));
  // libpng could write it too, but its zlib takes several times as long.
  OutputFile file(request.path);
  file.append(bytes_of(signature));
  append_chunk(file, "IHDR",
               bytes_of(big_endian(shape[1]) + big_endian(shape[0]) +
                        std::string{static_cast<char>(depth),
                                    static_cast<char>(colour_types.at(shape[2] - 1)), 0, 0, 0}));
  RowFilter filter(shape[1] * shape[2] * size_of(spec.dtype), depth);
  const auto produce = [&](const Sink& sink) {
    request.read_in_order({order->rbegin(), order->rend()}, values,
                          [&](std::span<const std::byte> rows) { sink(filter(rows)); },
                          {.axes = 2});
  };
  deflate_stream(Wrapper::zlib, produce,
                 [&](std::span<const std::byte> bytes) { append_chunk(file, "IDAT", bytes); });
  append_chunk(file, "IEND", {});
  file.commit();
}

}  // namespace ndcl
