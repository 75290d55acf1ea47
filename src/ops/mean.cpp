#include "ndcl/ops/mean.hpp"

#include "ops/conversion.hpp"
#include "ops/declarations.hpp"
#include "ops/separable.hpp"

namespace ndcl {

void MeanOptions::declare(Parameters& parameters) {
  declare_size(parameters, size);
  declare_border(parameters, border, cval);
  declare_nan(parameters, nan);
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
                 .combine = Combining::mean,
                 .windows = box_windows(builder.spec().shape, options().size, options().border),
                 .cval = options().cval,
                 .nan = options().nan});
}

}  // namespace ndcl
