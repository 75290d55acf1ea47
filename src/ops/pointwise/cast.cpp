#include "ndcl/ops/pointwise/cast.hpp"

#include "ops/declarations.hpp"
#include "process/conversion.hpp"

namespace ndcl {
namespace {
const Builtin<Cast> cast_step(Subject::pointwise);
}

void CastOptions::declare(Parameters& parameters) {
  parameters.add("to", to, "The new type.").required = true;
}

Pointwise Cast::function(const ArraySpec& input) const {
  const DType to = options().to.value();
  if (!is_complex(to)) require_real(text(), input.dtype);
  Pointwise cast = conversion(input.dtype, to);
  cast.description = Options::step;
  return cast;
}

}  // namespace ndcl
