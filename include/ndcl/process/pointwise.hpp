#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ndcl/process/array_pointer.hpp"

#pragma GCC visibility push(default)
namespace ndcl {
namespace detail {

/// What a formula of ndcl's own is, where planning has a use for that.
enum class Meaning {
  other,
  cast,       ///< C's, from one real type to another.
  narrowing,  ///< To an integer of up to 16 bits, rounded and saturated.
  product,
  quotient,
  root
};

}  // namespace detail

/// A function of one element, which is folded into a neighbouring filter where there is one.
struct Pointwise {
  /// A value that reaches the function as a kernel argument, so changing it compiles nothing.
  struct Scalar {
    std::string name;
    /// A real type. `value` is rounded and saturated to fit it.
    DType dtype;
    double value;
  };

  /// An array whose element at the same position reaches the function. Each of its axes is as long
  /// as the data's, or 1 to hold for all of it.
  struct Array {
    std::string name;
    ArrayPointer values;
  };

  std::string description;
  DType output;
  /// OpenCL C in the element `x`, the scalars and the arrays.
  std::string expression;
  std::vector<Scalar> scalars{};
  std::vector<Array> arrays{};
  /// If set, the type that the element is converted to, as C would, to become `x`.
  std::optional<DType> input{};
  detail::Meaning meaning{};
};

}  // namespace ndcl
#pragma GCC visibility pop
