#include "ndcl/ops/filter/order.hpp"

#include "engines/separable.hpp"
#include "engines/stencil.hpp"
#include "ops/declarations.hpp"
#include "ops/filter/median.hpp"
#include "process/conversion.hpp"

namespace ndcl {
namespace {

const Builtin<Median, Min, Max, Open, Close> order_steps(Subject::filter);

template <OrderKind Kind>
Windows windows_for(const OrderOptions<Kind>& options, const Shape& shape) {
  return box_windows(shape, options.size, options.border, options.axes);
}

}  // namespace

template <OrderKind Kind>
void OrderOptions<Kind>::declare(Parameters& parameters) {
  declare_size(parameters, size);
  declare_border(parameters, border, cval);
  declare_nan(parameters, nan);
  declare_window_axes(parameters, axes);
}

template <OrderKind Kind>
ArraySpec OrderFilter<Kind>::output(const ArraySpec& input) const {
  require_real(OrderOptions<Kind>::step, input.dtype);
  Windows windows = windows_for(this->options(), input.shape);
  trim_to_shape(windows, input.shape);
  if (Kind == OrderKind::median) window_shape(OrderOptions<Kind>::step, windows);
  return input;
}

template <OrderKind Kind>
Reach OrderFilter<Kind>::reach(const ArraySpec& input, std::size_t axis) const {
  const Reach once = reach_of(windows_for(this->options(), input.shape).at(axis));
  const bool is_twice = Kind == OrderKind::open || Kind == OrderKind::close;
  return is_twice ? Reach{once.before + once.after, once.before + once.after, false, once.wraps}
                  : once;
}

template <OrderKind Kind>
void OrderFilter<Kind>::build(PlanBuilder& builder) const {
  const OrderOptions<Kind>& options = this->options();
  const Windows windows = windows_for(options, builder.spec().shape);
  const auto add = [&](WindowRule rule, const Windows& own) {
    const bool is_one_of_two = Kind == OrderKind::open || Kind == OrderKind::close;
    add_separable(builder,
                  {rule == WindowRule::min ? "min" : "max", rule, own, options.cval, options.nan},
                  most_window_kernels / (is_one_of_two ? 2 : 1));
  };
  // With one of its two boxes mirrored, an opening or a closing shifts nothing at an even size.
  Windows mirrored = windows;
  for (AxisWindow& window : mirrored) std::swap(window.before, window.after);

  if (Kind == OrderKind::median) add_median(builder, windows, options.cval, options.nan);
  if (Kind == OrderKind::max) add(WindowRule::max, windows);
  if (Kind == OrderKind::close) add(WindowRule::max, mirrored);
  if (Kind != OrderKind::median && Kind != OrderKind::max) add(WindowRule::min, windows);
  if (Kind == OrderKind::open) add(WindowRule::max, mirrored);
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
