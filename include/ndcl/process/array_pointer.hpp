#pragma once

#include <memory>
#include <utility>

#include "ndcl/core/error.hpp"
#include "ndcl/data/ndarray.hpp"

#pragma GCC visibility push(default)
namespace ndcl {

/// A shared array, or none. Reading through none throws UsageError.
class ArrayPointer : public std::shared_ptr<const NDArray> {
 public:
  using shared_ptr::shared_ptr;
  ArrayPointer() = default;
  ArrayPointer(std::shared_ptr<const NDArray> array) : shared_ptr(std::move(array)) {}

  const NDArray& operator*() const { return *operator->(); }
  const NDArray* operator->() const {
    if (get() == nullptr) throw UsageError("an operand must be an array, and is numbers or unset");
    return get();
  }
};

}  // namespace ndcl
#pragma GCC visibility pop
