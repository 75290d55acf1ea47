#include "ndcl/ops/order.hpp"

#include "ops/conversion.hpp"
#include "ops/declarations.hpp"
#include "ops/median.hpp"
#include "ops/separable.hpp"
#include "ops/stencil.hpp"

namespace ndcl {

template <OrderKind Kind>
void OrderOptions<Kind>::declare(Parameters& parameters) {
  declare_size(parameters, size);
  declare_border(parameters, border, cval);
  declare_nan(parameters, nan);
}

template <OrderKind Kind>
ArraySpec OrderFilter<Kind>::output(const ArraySpec& input) const {
  require_real(OrderOptions<Kind>::step, input.dtype);
  Windows windows = box_windows(input.shape, this->options().size, this->options().border);
  trim_to_shape(windows, input.shape);
  if (Kind == OrderKind::median) window_shape(OrderOptions<Kind>::step, windows);
  return input;
}

template <OrderKind Kind>
Reach OrderFilter<Kind>::reach(const ArraySpec& input, std::size_t axis) const {
  const Reach once =
      reach_of(box_windows(input.shape, this->options().size, this->options().border).at(axis));
  const bool is_twice = Kind == OrderKind::open || Kind == OrderKind::close;
  return is_twice ? Reach{once.before + once.after, once.before + once.after, false, once.wraps}
                  : once;
}

template <OrderKind Kind>
void OrderFilter<Kind>::build(PlanBuilder& builder) const {
  const OrderOptions<Kind>& options = this->options();
  const Windows windows = box_windows(builder.spec().shape, options.size, options.border);
  const auto add = [&](Combining combine, const Windows& own) {
    Separable filter{combine == Combining::min ? "min" : "max", combine, own, options.cval,
                     options.nan};
    if (Kind == OrderKind::open || Kind == OrderKind::close) filter.most_kernels /= 2;
    add_separable(builder, std::move(filter));
  };
  // With one of its two boxes mirrored, an opening or a closing shifts nothing at an even size.
  Windows mirrored = windows;
  for (AxisWindow& window : mirrored) std::swap(window.before, window.after);

  if (Kind == OrderKind::median) add_median(builder, windows, options.cval, options.nan);
  if (Kind == OrderKind::max) add(Combining::max, windows);
  if (Kind == OrderKind::close) add(Combining::max, mirrored);
  if (Kind != OrderKind::median && Kind != OrderKind::max) add(Combining::min, windows);
  if (Kind == OrderKind::open) add(Combining::max, mirrored);
}

template struct OrderOptions<OrderKind::median>;
template class OrderFilter<OrderKind::median>;
template struct OrderOptions<OrderKind::min>;
template class OrderFilter<OrderKind::min>;
template struct OrderOptions<OrderKind::max>;
template class OrderFilter<OrderKind::max>;
template struct OrderOptions<OrderKind::open>;
template class OrderFilter<OrderKind::open>;
template struct OrderOptions<OrderKind::close>;
template class OrderFilter<OrderKind::close>;

}  // namespace ndcl
