#pragma once

#include <cstddef>
#include <span>

#include "io/formats.hpp"

namespace ndcl {

/// Height x width [x channels], which `decode` gives as rows of pixels.
inline StoredArray interleaved_picture(std::string format, std::size_t height, std::size_t width,
                                       std::size_t channels,
                                       std::function<void(std::span<std::byte>)> decode,
                                       DType dtype = DType::uint8) {
  const bool has_channels = channels > 1;
  return {.format = std::move(format),
          .spec = {has_channels ? Shape{height, width, channels} : Shape{height, width}, dtype},
          .geometry = {.axes = has_channels ? std::vector{Axis::y, Axis::x, Axis::channel}
                                            : std::vector{Axis::y, Axis::x}},
          .read = std::move(decode),
          .order = reversed_order(has_channels ? 3 : 2)};
}

}  // namespace ndcl
