#include "slabs/cut.hpp"

namespace ndcl::detail {
namespace {

bool follows(const Cut& cut, std::size_t input, std::size_t axis) {
  const auto& [spec, is_whole] = cut.inputs[input];
  return cut.axes[axis].is_cut() && !is_whole && spec.shape[axis] > 1;
}

/// An output with `length` on the axes that are cut, and `summed` on those that are summed too.
template <class Length, class Summed>
ArraySpec output_by(const Cut& cut, std::size_t index, Length length, Summed summed) {
  ArraySpec spec = cut.whole_outputs[index];
  for (std::size_t axis = 0; axis < cut.axes.size(); ++axis) {
    const AxisCut& own = cut.axes[axis];
    if (!own.is_cut()) continue;
    spec.shape = spec.shape.with(
        axis, own.is_summed && index == 0 ? std::invoke(summed, own) : std::invoke(length, own));
  }
  return spec;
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
  std::vector<std::size_t> lengths(axes.size());
  std::ranges::transform(axes, lengths.begin(), &AxisCut::pieces);
  return Shape(lengths);
}

ArraySpec Cut::window(std::size_t input) const {
  ArraySpec spec = inputs[input].spec;
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    if (follows(*this, input, axis)) spec.shape = spec.shape.with(axis, axes[axis].window());
  }
  return spec;
}

std::vector<ArraySpec> Cut::windows() const {
  std::vector<ArraySpec> all(inputs.size());
  for (std::size_t input = 0; input < all.size(); ++input) all[input] = window(input);
  return all;
}

ArraySpec Cut::window_output(std::size_t index) const {
  return output_by(*this, index, &AxisCut::window, one);
}

Shape Cut::core_output(std::size_t index) const {
  return output_by(*this, index, &AxisCut::core, one).shape;
}

ArraySpec Cut::output(std::size_t index) const {
  return output_by(*this, index, &AxisCut::length, &AxisCut::pieces);
}

Slab Cut::slab(std::size_t index) const {
  Slab slab{{}, {}, {}, window().shape};
  for (const ArraySpec& spec : windows()) slab.inputs.push_back({{spec.shape}});
  for (std::size_t i = 0; i < whole_outputs.size(); ++i)
    slab.outputs.push_back({window_output(i).shape});

  const Position place = grid().position_of(index);
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    const AxisCut& own = axes[axis];
    if (!own.is_cut()) continue;
    const std::size_t first = place[axis] * own.core;
    const std::size_t start = own.reach.wraps ? (first + own.length - own.reach.before) % own.length
                                              : std::min(first - std::min(first, own.reach.before),
                                                         own.length - own.window());
    slab.core_start[axis] = own.reach.wraps ? own.reach.before : first - start;
    slab.core = slab.core.with(axis, std::min(own.core, own.length - first));

    for (std::size_t input = 0; input < inputs.size(); ++input) {
      if (!follows(*this, input, axis)) continue;
      for (Part& part : slab.inputs[input]) part.start[axis] = start;
      slab.inputs[input] = wrapped(slab.inputs[input], axis, own.length);
    }
    for (Part& output : slab.outputs) {
      const bool is_sum = own.is_summed && &output == slab.outputs.data();
      output.start[axis] = is_sum ? place[axis] : first;
      if (is_sum) continue;
      output.shape = output.shape.with(axis, slab.core[axis]);
      output.offset += slab.core_start[axis] * output.slab.stride(axis);
    }
  }
  return slab;
}

}  // namespace ndcl::detail
