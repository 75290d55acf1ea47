#pragma once

#include <bit>
#include <string>
#include <string_view>

#include "ndcl/core/shape.hpp"

// The headers that ndcl parses itself. Both parsers throw UsageError with the cause.

namespace ndcl {

constexpr std::size_t max_header_bytes = std::size_t{1} << 20;

struct NpyHeader {
  ArraySpec spec;
  /// float16, which `spec` gives as float32.
  bool is_half = false;
  std::endian order = std::endian::little;
  bool is_fortran_order = true;
};

/// Reads a Python dictionary such as {'descr': '<f4', 'fortran_order': False, 'shape': (3, 4), }.
NpyHeader parse_npy_header(std::string_view text);
std::string format_npy_header(const ArraySpec& spec, bool is_fortran_order = true);

/// Reads the line of lengths that follows "# Dimensions".
Shape parse_cfl_header(std::string_view text);
bool is_cfl_header(std::string_view text);
std::string format_cfl_header(const Shape& shape);

}  // namespace ndcl
