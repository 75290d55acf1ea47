#include "ndcl/ops/mean.hpp"

#include "ops/conversion.hpp"
#include "ops/separable.hpp"

namespace ndcl {

void MeanOptions::declare(Parameters& parameters) {
  parameters.add("size", size, "Window length n: n/2 elements before the centre and (n-1)/2 after.",
                 {1, max_window});
  parameters.add("border", border, "What a window sees outside the array.");
  parameters.add("cval", cval, "The value outside the array for border=constant.");
  parameters.add("nan", nan, "Whether a NaN makes its windows NaN or is left out of them.");
}

ArraySpec Mean::output(const ArraySpec& input) const {
  box_windows(input.shape, options().size, options().border);
  return {input.shape, averaging_type(input.dtype)};
}

Reach Mean::reach(const ArraySpec& input, std::size_t axis) const {
  return reach_of(box_windows(input.shape, options().size, options().border).at(axis));
}

void Mean::build(PlanBuilder& builder) const {
  convert(builder, averaging_type(builder.spec().dtype));
  add_separable(builder,
                {.name = Options::step,
                 .windows = box_windows(builder.spec().shape, options().size, options().border),
                 .cval = options().cval,
                 .nan = options().nan});
}

}  // namespace ndcl
