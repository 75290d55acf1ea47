#pragma once

#include <string>

#include "core/arithmetic.hpp"
#include "io/mat/stream.hpp"
#include "ndcl/core/dtype.hpp"

namespace ndcl {

/// A tagged piece of a v5 variable. Its data lie at `start`, and the next tag at `end`.
struct MatElement {
  std::size_t type = 0;
  std::size_t bytes = 0;
  std::size_t start = 0;
  std::size_t end = 0;
};

/// Reads a v5 variable as elements. Whatever does not fit makes the stream fail.
class MatElements : public MatStream {
 public:
  explicit MatElements(const MatContainer& container)
      : MatStream(container.file), order_(container.order) {}

  /// Reads the tag that follows an element, or without one the tag at hand.
  MatElement next();
  MatElement after(const MatElement& element);

  /// The data of a short element whose tag was just read, up to its end.
  std::string text(const MatElement& element);
  std::vector<std::size_t> words(const MatElement& element);

  /// How many numbers it holds; 0 if they are of no numeric type.
  static std::size_t count_of(const MatElement& element);

  /// Reads the numbers at hand, which MATLAB stores in any type that holds them, as the values of
  /// an array of `dtype`. If that is complex, they are its real or its imaginary parts.
  void read_numbers(const MatElement& element, DType dtype, std::span<std::byte> values,
                    bool are_imaginary = false);

 private:
  std::size_t word();

  std::endian order_;
  std::vector<std::byte> stored_;
};

}  // namespace ndcl
