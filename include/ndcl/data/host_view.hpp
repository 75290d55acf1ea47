#pragma once

#include <concepts>
#include <cstddef>
#include <memory>
#include <utility>

#include "ndcl/core/shape.hpp"

#pragma GCC visibility push(default)
namespace ndcl {

/// An array's elements on the host: a contiguous range with axis 0 varying fastest. It keeps them
/// alive, and while it exists the device may not use them unless both sides only read.
template <class T>
class HostView {
 public:
  using value_type = std::remove_const_t<T>;
  using iterator = T*;

  /// What is moved from becomes empty.
  HostView(HostView&& other) noexcept { *this = std::move(other); }
  HostView& operator=(HostView&& other) noexcept {
    memory_ = std::exchange(other.memory_, nullptr);
    shape_ = std::exchange(other.shape_, Shape{0});
    return *this;
  }
  ~HostView() = default;

  [[nodiscard]] const Shape& shape() const& { return shape_; }
  [[nodiscard]] Shape shape() const&& { return shape_; }
  [[nodiscard]] std::size_t size() const { return shape_.count(); }
  [[nodiscard]] T* data() const { return reinterpret_cast<T*>(memory_.get()); }
  [[nodiscard]] T* begin() const { return data(); }
  [[nodiscard]] T* end() const { return data() + size(); }

  /// By linear index, unchecked.
  T& operator[](std::size_t index) const { return data()[index]; }

  /// By position, unchecked.
  template <std::integral... Indices>
  T& operator()(Indices... position) const {
    std::size_t index = 0;
    std::size_t stride = 1;
    std::size_t axis = 0;
    ((index += static_cast<std::size_t>(position) * stride, stride *= shape_[axis++]), ...);
    return data()[index];
  }

  /// By position. Throws UsageError out of range.
  [[nodiscard]] T& at(const Position& position) const { return data()[shape_.index_of(position)]; }
  template <std::integral... Indices>
  [[nodiscard]] T& at(Indices... position) const {
    return at(Position{static_cast<std::size_t>(position)...});
  }

 private:
  friend class NDArray;
  HostView(std::shared_ptr<std::byte> memory, const Shape& shape)
      : memory_(std::move(memory)), shape_(shape) {}

  std::shared_ptr<std::byte> memory_;
  Shape shape_;
};

}  // namespace ndcl
#pragma GCC visibility pop
