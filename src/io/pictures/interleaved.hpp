#pragma once

#include <cstddef>
#include <span>

#include "data/strided_copy.hpp"
#include "io/formats.hpp"

namespace ndcl {

/// Height x width [x channels] bytes, which `decode` gives as rows of pixels.
inline StoredArray interleaved_picture(std::string format, std::size_t height, std::size_t width,
                                       std::size_t channels,
                                       std::function<std::vector<std::byte>()> decode) {
  const bool has_channels = channels > 1;
  return {std::move(format),
          {has_channels ? Shape{height, width, channels} : Shape{height, width}, DType::uint8},
          {.axes = has_channels ? std::vector{Axis::y, Axis::x, Axis::channel}
                                : std::vector{Axis::y, Axis::x}},
          [=, decode = std::move(decode)](std::span<std::byte> bytes) {
            copy_strided(decode().data(), bytes.data(),
                         {{height, width * channels, 1},
                          {width, channels, height},
                          {channels, 1, height * width}},
                         1);
          }};
}

}  // namespace ndcl
