#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <iosfwd>
#include <span>
#include <string>
#include <vector>

#include "ndcl/core/dtype.hpp"

#pragma GCC visibility push(default)
namespace ndcl {

static_assert(sizeof(std::size_t) == 8, "ndcl needs a 64-bit host");

/// One index per axis. Axes left out are at 0.
using Position = std::vector<std::size_t>;

/// The lengths of an array's axes; axis 0 varies fastest. Trailing axes of length 1 are kept as
/// given but never change a comparison or a result.
class Shape {
 public:
  static constexpr std::size_t max_rank = 16;
  static constexpr std::size_t max_count = std::size_t{1} << 56;

  /// No axes: a single element.
  Shape() = default;

  /// Throws UsageError for a negative length and beyond `max_rank` or `max_count`.
  explicit Shape(std::span<const std::size_t> lengths);

  template <std::integral... Lengths>
  requires(sizeof...(Lengths) > 0) Shape(Lengths... lengths)
      : Shape(std::array{static_cast<std::size_t>(lengths)...}) {}

  [[nodiscard]] std::size_t rank() const { return rank_; }

  /// The rank without trailing axes of length 1.
  [[nodiscard]] std::size_t significant_rank() const;

  /// The length of an axis; 1 beyond the rank.
  std::size_t operator[](std::size_t axis) const { return axis < rank_ ? lengths_[axis] : 1; }

  /// The number of elements.
  [[nodiscard]] std::size_t count() const { return count_; }

  /// The distance in elements between neighbours along an axis.
  [[nodiscard]] std::size_t stride(std::size_t axis) const;
  [[nodiscard]] std::vector<std::size_t> strides() const;

  /// Converts between a position and its linear index. Both throw UsageError out of range.
  [[nodiscard]] std::size_t index_of(const Position& position) const;
  [[nodiscard]] Position position_of(std::size_t index) const;

  /// This shape with one length changed, extended if the axis lies beyond the rank.
  [[nodiscard]] Shape with(std::size_t axis, std::size_t length) const;

  [[nodiscard]] const std::size_t* begin() const { return lengths_.data(); }
  [[nodiscard]] const std::size_t* end() const { return lengths_.data() + rank_; }

  bool operator==(const Shape& other) const;

 private:
  std::array<std::size_t, max_rank> lengths_{};
  std::size_t rank_ = 0;
  std::size_t count_ = 1;
};

/// What an array is, apart from its values.
struct ArraySpec {
  Shape shape;
  DType dtype = DType::float32;

  [[nodiscard]] std::size_t bytes() const { return shape.count() * size_of(dtype); }
  bool operator==(const ArraySpec&) const = default;
};

/// "64x64x15", and "64x64x15 int16".
std::string to_string(const Shape& shape);
std::string to_string(const ArraySpec& spec);
std::ostream& operator<<(std::ostream& out, const Shape& shape);
std::ostream& operator<<(std::ostream& out, const ArraySpec& spec);

}  // namespace ndcl
#pragma GCC visibility pop
