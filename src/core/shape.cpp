#include "ndcl/core/shape.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ostream>

#include "ndcl/core/error.hpp"

namespace ndcl {

Shape::Shape(std::span<const std::size_t> lengths) : rank_(lengths.size()) {
  if (rank_ > max_rank) {
    throw UsageError(fmt::format("a shape has at most {} axes, not {}", max_rank, rank_));
  }
  std::ranges::copy(lengths, lengths_.begin());

  // Zeros are left out of the limit, so that the strides of an empty array cannot overflow either.
  std::size_t extent = 1;
  for (const std::size_t length : lengths) {
    if (const auto as_signed = static_cast<std::ptrdiff_t>(length); as_signed < 0) {
      throw UsageError(fmt::format("an axis cannot have the length {}", as_signed));
    }
    if (length > max_count / extent) {
      throw UsageError(fmt::format("the shape {} has more than 2^56 elements", to_string(*this)));
    }
    extent *= std::max<std::size_t>(length, 1);
    count_ *= length;
  }
}

std::size_t Shape::significant_rank() const {
  std::size_t rank = rank_;
  while (rank > 0 && lengths_[rank - 1] == 1) --rank;
  return rank;
}

std::size_t Shape::stride(std::size_t axis) const {
  std::size_t stride = 1;
  for (std::size_t faster = 0; faster < std::min(axis, rank_); ++faster) stride *= lengths_[faster];
  return stride;
}

std::vector<std::size_t> Shape::strides() const {
  std::vector<std::size_t> strides(rank_);
  for (std::size_t axis = 0; axis < rank_; ++axis) strides[axis] = stride(axis);
  return strides;
}

std::size_t Shape::index_of(const Position& position) const {
  std::size_t index = 0;
  for (std::size_t axis = std::max(position.size(), rank_); axis-- > 0;) {
    const std::size_t along = axis < position.size() ? position[axis] : 0;
    if (along >= (*this)[axis]) {
      throw UsageError(fmt::format("the position ({}) is outside the shape {} on axis {}",
                                   fmt::join(position, ","), to_string(*this), axis));
    }
    index = index * (*this)[axis] + along;
  }
  return index;
}

Position Shape::position_of(std::size_t index) const {
  if (index >= count_) {
    throw UsageError(fmt::format("the index {} is outside the {} elements of the shape {}", index,
                                 count_, to_string(*this)));
  }
  Position position(rank_);
  for (std::size_t axis = 0; axis < rank_; ++axis) {
    position[axis] = index % lengths_[axis];
    index /= lengths_[axis];
  }
  return position;
}

Shape Shape::with(std::size_t axis, std::size_t length) const {
  if (axis >= max_rank) {
    throw UsageError(fmt::format("there is no axis {}: axes are 0 to {}", axis, max_rank - 1));
  }
  std::vector<std::size_t> lengths(begin(), end());
  lengths.resize(std::max(rank_, axis + 1), 1);
  lengths[axis] = length;
  return Shape(lengths);
}

bool Shape::operator==(const Shape& other) const {
  for (std::size_t axis = 0; axis < std::max(rank_, other.rank_); ++axis) {
    if ((*this)[axis] != other[axis]) return false;
  }
  return true;
}

std::string to_string(const Shape& shape) {
  return shape.rank() == 0 ? "1" : fmt::format("{}", fmt::join(shape, "x"));
}

std::string to_string(const ArraySpec& spec) {
  return fmt::format("{} {}", to_string(spec.shape), name_of(spec.dtype));
}

std::ostream& operator<<(std::ostream& out, const Shape& shape) {
  return out << to_string(shape);
}

std::ostream& operator<<(std::ostream& out, const ArraySpec& spec) {
  return out << to_string(spec);
}

}  // namespace ndcl
