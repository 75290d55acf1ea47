#include "canvas.hpp"

#include <stb_easy_font.h>

#include <algorithm>
#include <array>

namespace ndcl::cli {

Canvas::Canvas(std::size_t height, std::size_t width)
    : shape_(height, width), pixels_(shape_.count()) {}

void Canvas::set(std::size_t row, std::size_t column, std::uint8_t grey) {
  if (row >= shape_[0] || column >= shape_[1]) return;
  for (std::size_t i = row + column * shape_[0]; i < pixels_.size(); i += shape_.count())
    pixels_[i] = grey;
}

void Canvas::tint(std::size_t row, std::size_t column, const std::array<double, 3>& colour,
                  double share) {
  if (row >= shape_[0] || column >= shape_[1]) return;
  for (std::size_t i = pixels_.size(); i < 3 * shape_.count(); ++i)
    pixels_.push_back(pixels_[i - shape_.count()]);
  for (std::size_t plane = 0; plane < 3; ++plane) {
    std::uint8_t& pixel = pixels_[row + column * shape_[0] + plane * shape_.count()];
    pixel = static_cast<std::uint8_t>(pixel + share * (UINT8_MAX * colour.at(plane) - pixel));
  }
}

NDArray Canvas::finish() && {
  const Shape shape = pixels_.size() > shape_.count() ? shape_.with(2, 3) : shape_;
  return {shape, std::move(pixels_)};
}

void Canvas::write(std::size_t row, std::size_t column, std::size_t width, std::string text) {
  std::ranges::replace_if(
      text, [](char c) { return c < ' ' || c > '~'; }, '?');
  const std::size_t zoom =
      2 * static_cast<std::size_t>(stb_easy_font_width(text.data())) <= width ? 2 : 1;

  // The font draws rectangles, each as four corners from the top left clockwise.
  struct Corner {
    float x, y, z, colour;
  };
  constexpr std::size_t most_strokes_in_a_letter = 16;
  std::vector<std::array<Corner, 4>> strokes(most_strokes_in_a_letter * text.size());
  strokes.resize(stb_easy_font_print(0, 2, text.data(), nullptr, strokes.data(),
                                     static_cast<int>(strokes.size() * sizeof(strokes[0]))));
  const auto zoomed = [zoom](float place) { return static_cast<std::size_t>(place) * zoom; };
  for (const auto& corners : strokes) {
    for (std::size_t x = zoomed(corners[0].x); x < std::min(width, zoomed(corners[2].x)); ++x) {
      for (std::size_t y = zoomed(corners[0].y); y < zoomed(corners[2].y); ++y)
        set(row + y, column + x, UINT8_MAX);
    }
  }
}

}  // namespace ndcl::cli
