#include "io/mat/types.hpp"

#include <algorithm>
#include <array>

namespace ndcl {
namespace {

constexpr std::array<MatType, 10> mat_types{{{DType::int8, mxINT8, miINT8},
                                             {DType::int16, mxINT16, miINT16},
                                             {DType::int32, mxINT32, miINT32},
                                             {DType::int64, mxINT64, miINT64},
                                             {DType::uint8, mxUINT8, miUINT8},
                                             {DType::uint16, mxUINT16, miUINT16},
                                             {DType::uint32, mxUINT32, miUINT32},
                                             {DType::uint64, mxUINT64, miUINT64},
                                             {DType::float32, mxSINGLE, miSINGLE},
                                             {DType::float64, mxDOUBLE, miDOUBLE}}};

}  // namespace

MatType mat_type_of(DType dtype) {
  return *std::ranges::find(mat_types, dtype == DType::boolean ? DType::uint8 : real_of(dtype),
                            &MatType::dtype);
}

std::optional<DType> dtype_of_class(MatClass matlab_class) {
  const auto found = std::ranges::find(mat_types, matlab_class, &MatType::matlab_class);
  return found == mat_types.end() ? std::nullopt : std::optional(found->dtype);
}

std::optional<DType> dtype_stored_as(std::size_t code) {
  const auto found = std::ranges::find(mat_types, code, &MatType::stored_as);
  return found == mat_types.end() ? std::nullopt : std::optional(found->dtype);
}

}  // namespace ndcl
