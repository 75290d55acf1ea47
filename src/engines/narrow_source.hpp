#pragma once

#include <optional>

#include "fusion/conversions.hpp"
#include "process/step_builder.hpp"

namespace ndcl::detail {

/// The integers of up to 16 bits that the builder's floating array has been converted from, if any.
inline std::optional<fusion::Value> narrow_source(PlanBuilder& builder) {
  const StepBuilder& step = StepBuilder::of(builder);
  const fusion::Terms& terms = step.planner().terms();
  const fusion::TermId own = step.value().term;
  if (!is_floating(builder.spec().dtype) || !is_cast(terms, own)) return std::nullopt;
  const fusion::TermId source = terms[own].inputs.front();
  const DType dtype = terms[source].spec.dtype;
  if (size_of(dtype) > 2) return std::nullopt;
  return fusion::Value{source, {builder.spec().shape, dtype}};
}

}  // namespace ndcl::detail
