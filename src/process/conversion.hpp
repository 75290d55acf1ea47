#pragma once

#include "core/promotion.hpp"
#include "ndcl/process/operand.hpp"
#include "ndcl/process/pipeline.hpp"
#include "ndcl/process/plan_builder.hpp"

namespace ndcl {

/// Throws UsageError for a complex type, which has no order.
void require_real(std::string_view step, DType dtype);

/// OpenCL C for `value` in another type: rounded to the nearest and saturated. No complex value
/// turns real.
std::string converted(std::string_view value, DType from, DType to);
Pointwise conversion(DType from, DType to);
Array converted(Array x, DType to);

/// Converts the array, if it has another type.
void convert(PlanBuilder& builder, DType to);

/// An operand that is there already may have more precision than the device, and is converted now.
Operand narrowed(const Operand& operand, DType to);

/// Steps that go on from an operand's array, in that type. Throws as `cast` does.
Pipeline use_as(const Operand& operand, DType to);

/// Multiplies an array of a floating type.
Pointwise scaling(std::string description, DType dtype, double factor);

}  // namespace ndcl
