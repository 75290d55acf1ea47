#pragma once

#include <cstdint>
#include <string>

#include "ndcl/data/ndarray.hpp"

namespace ndcl::cli {

/// A grey picture that starts out black.
class Canvas {
 public:
  /// What `write` takes of the picture.
  static constexpr std::size_t line_height = 24;

  Canvas(std::size_t height, std::size_t width);

  /// Whatever falls outside is left out.
  void set(std::size_t row, std::size_t column, std::uint8_t grey);

  /// White text, smaller and then cut if it would be wider than `width`.
  void write(std::size_t row, std::size_t column, std::size_t width, std::string text);

  [[nodiscard]] NDArray finish() && { return {shape_, std::move(pixels_)}; }

 private:
  Shape shape_;
  std::vector<std::uint8_t> pixels_;
};

}  // namespace ndcl::cli
