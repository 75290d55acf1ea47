#pragma once

#include <cstdint>
#include <optional>

#include "ndcl/core/dtype.hpp"

// The numbers are those of "MAT-File Format" by The MathWorks, and so are the names.

namespace ndcl {

/// What an element of a v5 file stores.
enum MatStorage : std::uint32_t {
  miINT8 = 1,
  miUINT8,
  miINT16,
  miUINT16,
  miINT32,
  miUINT32,
  miSINGLE,
  miDOUBLE = 9,
  miINT64 = 12,
  miUINT64,
  miMATRIX,
  miCOMPRESSED
};

/// The lowest byte of an array's flags.
enum MatClass : std::uint32_t {
  mxCELL = 1,
  mxSTRUCT,
  mxOBJECT,
  mxCHAR,
  mxSPARSE,
  mxDOUBLE,
  mxSINGLE,
  mxINT8,
  mxUINT8,
  mxINT16,
  mxUINT16,
  mxINT32,
  mxUINT32,
  mxINT64,
  mxUINT64,
  mxFUNCTION,
  mxOPAQUE
};

constexpr std::uint32_t mat_logical_flag = 0x200;
constexpr std::uint32_t mat_complex_flag = 0x800;

struct MatType {
  DType dtype;
  MatClass matlab_class;
  MatStorage stored_as;
};

/// How one component of a type is stored.
MatType mat_type_of(DType dtype);

/// The type of one component of a numeric class.
std::optional<DType> dtype_of_class(MatClass matlab_class);

/// The same for a value of `MatStorage`.
std::optional<DType> dtype_stored_as(std::size_t code);

}  // namespace ndcl
