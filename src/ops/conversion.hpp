#pragma once

#include "ndcl/process/plan_builder.hpp"

namespace ndcl {

/// The floating type in which values of a type are averaged.
DType averaging_type(DType dtype);

/// Converts the array to a floating type, if it has another.
void convert(PlanBuilder& builder, DType to);

}  // namespace ndcl
