#include "ndcl/core/dtype.hpp"

#include <array>
#include <ostream>

namespace ndcl {

std::span<const std::string_view> names_of(DType /*unused*/) {
  static constexpr std::array<std::string_view, 13> names{
      "bool",   "int8",   "int16",   "int32",   "int64",     "uint8",     "uint16",
      "uint32", "uint64", "float32", "float64", "complex64", "complex128"};
  return names;
}

std::ostream& operator<<(std::ostream& out, DType dtype) {
  return out << name_of(dtype);
}

std::size_t size_of(DType dtype) {
  return dispatch(dtype, [](auto element) { return sizeof(element); });
}

}  // namespace ndcl
