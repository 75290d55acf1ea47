#include "ops/conversion.hpp"

#include <fmt/format.h>

#include "runtime/signature.hpp"

namespace ndcl {

DType averaging_type(DType dtype) {
  if (dtype != DType::boolean && !is_integer(dtype)) return dtype;
  return size_of(dtype) <= 2 ? DType::float32 : DType::float64;
}

void convert(PlanBuilder& builder, DType to) {
  if (builder.spec().dtype == to) return;
  builder.add({fmt::format("to {}", name_of(to)), to, fmt::format("({})x", opencl_type(to))});
}

}  // namespace ndcl
