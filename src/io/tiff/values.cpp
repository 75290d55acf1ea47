#include "io/tiff/values.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/arithmetic.hpp"
#include "io/elements.hpp"
#include "io/tiff/page_reader.hpp"

namespace ndcl {
namespace {

/// Microscopes save a channel with one that runs evenly from black to its colour.
bool is_ramp(const std::vector<std::uint16_t>& palette) {
  constexpr double slack = 512;
  const std::size_t length = palette.size() / 3;
  for (std::size_t i = 0; i < palette.size(); ++i) {
    const double share = static_cast<double>(i % length) / static_cast<double>(length - 1);
    if (std::abs(palette[i] - share * palette[round_up(i + 1, length) - 1]) > slack) return false;
  }
  return true;
}

RangeReader reading_colours(const std::shared_ptr<PageReader>& reader,
                            const std::vector<PageAt>& pages) {
  const PageKind kind = pages.front().page().kind;
  return [=](std::size_t first, std::span<std::byte> colours) {
    const std::size_t size = divide_up(kind.bits, 8);
    const std::size_t start = first / 3;
    std::vector<std::byte> indices((divide_up(first + colours.size(), 3) - start) * size);
    reader->read(start, indices);
    const std::size_t in_page = kind.count();
    for (std::size_t i = 0; i < colours.size(); ++i) {
      const std::size_t pixel = (first + i) / 3;
      const auto& palette = *pages[std::min(pixel / in_page, pages.size() - 1)].page().palette;
      std::uint16_t index = 0;
      std::memcpy(&index, &indices[(pixel - start) * size], size);
      colours[i] =
          static_cast<std::byte>(palette[(first + i) % 3 * palette.size() / 3 + index] >> 8);
    }
  };
}

template <class Stored, class Value>
RangeReader reading_calibrated(const std::shared_ptr<PageReader>& reader,
                               const std::function<double(double)>& calibration) {
  const auto table = std::make_shared<std::vector<Value>>(std::size_t{1} << 8 * sizeof(Stored));
  for (std::size_t i = 0; i < table->size(); ++i)
    (*table)[i] = static_cast<Value>(calibration(static_cast<double>(i)));
  return [=](std::size_t first, std::span<std::byte> bytes) {
    reader->read(first, bytes.last(bytes.size() / sizeof(Value) * sizeof(Stored)));
    widen_in_place<Stored>(bytes,
                           [&](Stored sample, std::size_t /*index*/) { return (*table)[sample]; });
  };
}

/// Whether it only adds this.
bool is_shift(const std::function<double(double)>& calibration, double shift) {
  return std::ranges::all_of(std::array{0., 1., 2., 3., 4., double{UINT16_MAX}},
                             [&](double sample) { return calibration(sample) == sample + shift; });
}

}  // namespace

SeriesValues::SeriesValues(const Series& series)
    : dtype(series.pages.front().page().kind.dtype().value()) {
  const auto reader = std::make_shared<PageReader>(series.pages);
  const Page& first = series.pages.front().page();
  const auto& calibration = series.layout.calibration;
  const auto has_palette = [](const PageAt& at) { return at.page().palette != nullptr; };
  const auto has_colours = [](const PageAt& at) { return !is_ramp(*at.page().palette); };
  display.is_min_white = first.is_min_white;

  if (!series.layout.has_lookup_table && std::ranges::all_of(series.pages, has_palette) &&
      std::ranges::any_of(series.pages, has_colours)) {
    dtype = DType::uint8;
    is_coloured = true;
    read = reading_colours(reader, series.pages);
  } else if (!calibration || is_shift(calibration, 0) ||
             (dtype != DType::uint8 && dtype != DType::uint16)) {
    if (first.kind.bits == 8 * size_of(dtype)) display.lookup_table = first.palette;
    read = std::bind_front(&PageReader::read, reader);
  } else if (dtype == DType::uint16 && is_shift(calibration, INT16_MIN)) {
    dtype = DType::int16;
    read = reading_calibrated<std::uint16_t, std::int16_t>(reader, calibration);
  } else {
    read = (dtype == DType::uint8 ? reading_calibrated<std::uint8_t, float>
                                  : reading_calibrated<std::uint16_t, float>)(reader, calibration);
    dtype = DType::float32;
  }
}

}  // namespace ndcl
