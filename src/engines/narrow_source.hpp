#pragma once

#include <optional>

#include "process/step_builder.hpp"
#include "runtime/signature.hpp"

namespace ndcl::detail {

/// The integers of up to 16 bits that the builder's floating array has been converted from, if any.
inline std::optional<fusion::Value> narrow_source(PlanBuilder& builder) {
  const StepBuilder& step = StepBuilder::of(builder);
  const fusion::Terms& terms = step.planner().terms();
  const fusion::Term& term = terms[step.value().term];
  const DType dtype = builder.spec().dtype;
  if (!term.formula || term.inputs.size() != 1 || !is_floating(dtype) || is_complex(dtype))
    return std::nullopt;
  const ArraySpec& source = terms[term.inputs.front()].spec;
  const std::string cast = "(" + std::string(opencl_type(dtype)) + ")";
  const std::string& code = term.formula->expression;
  if ((code != cast + "x" && code != cast + "(x)") || size_of(source.dtype) > 2 ||
      term.formula->parameters.front().dtype != source.dtype ||
      source.shape.count() != term.count())
    return std::nullopt;
  return fusion::Value{term.inputs.front(), {builder.spec().shape, source.dtype}};
}

}  // namespace ndcl::detail
