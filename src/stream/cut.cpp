#include "stream/cut.hpp"

namespace ndcl::detail {
namespace {

template <class Length>
Shape shape_by(const std::vector<AxisCut>& axes, Length length) {
  std::vector<std::size_t> lengths(axes.size());
  std::ranges::transform(axes, lengths.begin(), length);
  return Shape(lengths);
}

/// The output's shape with `length` on the axes that are cut, and `summed` on those that are summed
/// too.
template <class Length, class Summed>
Shape output_by(const Cut& cut, Length length, Summed summed) {
  Shape shape = cut.whole_output.shape;
  for (std::size_t axis = 0; axis < cut.axes.size(); ++axis) {
    const AxisCut& own = cut.axes[axis];
    if (own.is_cut())
      shape = shape.with(axis, own.is_summed ? std::invoke(summed, own) : std::invoke(length, own));
  }
  return shape;
}

std::size_t one(const AxisCut& /*axis*/) {
  return 1;
}

/// Splits each part where it passes the end of the axis.
std::vector<Part> wrapped(const std::vector<Part>& parts, std::size_t axis, std::size_t length) {
  std::vector<Part> pieces;
  for (Part part : parts) {
    const std::size_t window = part.shape[axis];
    const std::size_t inside = std::min(window, length - part.start[axis]);
    part.shape = part.shape.with(axis, inside);
    pieces.push_back(part);
    if (inside == window) continue;
    part.shape = part.shape.with(axis, window - inside);
    part.start[axis] = 0;
    part.offset += inside * part.slab.stride(axis);
    pieces.push_back(part);
  }
  return pieces;
}

}  // namespace

Shape Cut::grid() const {
  return shape_by(axes, &AxisCut::pieces);
}

Shape Cut::window() const {
  return shape_by(axes, &AxisCut::window);
}

Shape Cut::window_output() const {
  return output_by(*this, &AxisCut::window, one);
}

Shape Cut::core_output() const {
  return output_by(*this, &AxisCut::core, one);
}

ArraySpec Cut::output() const {
  return {output_by(*this, &AxisCut::length, &AxisCut::pieces), whole_output.dtype};
}

Slab Cut::slab(std::size_t index) const {
  Slab slab{{{window()}}, {window_output()}, {}, window()};
  const Position place = grid().position_of(index);
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    const AxisCut& own = axes[axis];
    if (!own.is_cut()) continue;
    const std::size_t first = place[axis] * own.core;
    const std::size_t start = own.reach.wraps ? (first + own.length - own.reach.before) % own.length
                                              : std::min(first - std::min(first, own.reach.before),
                                                         own.length - own.window());
    for (Part& part : slab.inputs) part.start[axis] = start;
    slab.inputs = wrapped(slab.inputs, axis, own.length);
    slab.core_start[axis] = own.reach.wraps ? own.reach.before : first - start;
    slab.core = slab.core.with(axis, std::min(own.core, own.length - first));

    Part& output = slab.output;
    output.start[axis] = own.is_summed ? place[axis] : first;
    if (own.is_summed) continue;
    output.shape = output.shape.with(axis, slab.core[axis]);
    output.offset += slab.core_start[axis] * output.slab.stride(axis);
  }
  return slab;
}

}  // namespace ndcl::detail
