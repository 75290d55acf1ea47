#pragma once

#include <memory>
#include <utility>

#pragma GCC visibility push(default)
namespace ndcl::detail {

[[noreturn]] void refuse_moved_from();

/// The smart pointer inside a handle. It is null only once the handle has been moved from, and
/// using it then throws UsageError.
template <class Pointer>
class Checked : public Pointer {
 public:
  using Pointer::Pointer;
  Checked(Pointer pointer) : Pointer(std::move(pointer)) {}

  [[nodiscard]] const Pointer& checked() const {
    if (!*this) refuse_moved_from();
    return *this;
  }
  auto& operator*() const { return *checked(); }
  auto* operator->() const { return checked().get(); }
};

template <class T>
using Shared = Checked<std::shared_ptr<T>>;
template <class T>
using Owned = Checked<std::unique_ptr<T>>;

}  // namespace ndcl::detail
#pragma GCC visibility pop
