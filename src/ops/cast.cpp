#include "ndcl/ops/cast.hpp"

#include "ops/conversion.hpp"

namespace ndcl {

void CastOptions::declare(Parameters& parameters) {
  parameters.add("to", to, "The new type.").required = true;
}

Pointwise Cast::function(const ArraySpec& input) const {
  const DType to = options().to.value();
  if (!is_complex(to)) require_real(text(), input.dtype);
  return {Options::step, to, converted("x", input.dtype, to)};
}

}  // namespace ndcl
