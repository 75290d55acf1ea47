#pragma once

#include <cstddef>

namespace ndcl {

constexpr std::size_t divide_up(std::size_t value, std::size_t divisor) {
  return (value + divisor - 1) / divisor;
}

constexpr std::size_t round_up(std::size_t value, std::size_t multiple) {
  return divide_up(value, multiple) * multiple;
}

/// The piece length that cuts `length` into as few and as equal pieces as `longest` allows.
constexpr std::size_t even_piece(std::size_t length, std::size_t longest) {
  return divide_up(length, divide_up(length, longest));
}

}  // namespace ndcl
