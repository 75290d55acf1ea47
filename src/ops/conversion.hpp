#pragma once

#include "ndcl/process/plan_builder.hpp"

namespace ndcl {

/// Real or complex.
constexpr bool is_floating(DType dtype) {
  return dtype != DType::boolean && !is_integer(dtype);
}

/// The floating type in which values of a type are averaged.
DType averaging_type(DType dtype);

/// The complex type that holds a type's averages.
DType complex_type(DType dtype);

/// Throws UsageError for a complex type, which has no order.
void require_real(std::string_view step, DType dtype);

/// OpenCL C for `value` in another type: rounded to the nearest and saturated. No complex value
/// turns real.
std::string converted(std::string_view value, DType from, DType to);

/// Converts the array, if it has another type.
void convert(PlanBuilder& builder, DType to);

/// Multiplies an array of a floating type.
Pointwise scaling(std::string description, DType dtype, double factor);

}  // namespace ndcl
