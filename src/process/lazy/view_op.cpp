#include "process/lazy/view_op.hpp"

#include <algorithm>
#include <cstdlib>

#include "data/axes.hpp"
#include "ndcl/core/error.hpp"
#include "process/lazy/stored_op.hpp"
#include "process/lazy/view_source.hpp"
#include "process/planner.hpp"

namespace ndcl::detail {
namespace {

class ViewOp final : public Op, public Readable {
 public:
  ViewOp(std::string name, std::vector<Move> moves)
      : name_(std::move(name)), moves_(std::move(moves)) {
    is_view = true;
  }

  [[nodiscard]] Shape shape_for(const Shape& input) const {
    std::array<std::size_t, Shape::max_rank> lengths{};
    std::ranges::transform(moves_, lengths.begin(), [&](const Move& move) {
      return move.length.value_or(input[move.from]);
    });
    return Shape(std::span(lengths).first(moves_.size()));
  }

  [[nodiscard]] std::string text() const override { return name_.empty() ? "broadcast" : name_; }

  [[nodiscard]] std::vector<ArraySpec> outputs(Specs inputs) const override {
    return {{shape_for(inputs[0].shape), inputs[0].dtype}};
  }

  [[nodiscard]] Reach reach(Specs inputs, std::size_t axis) const override {
    if (axis >= moves_.size() || (moves_[axis].from == no_axis && !moves_[axis].length))
      return {.whole = inputs[0].shape[axis] != 1};
    const Move& move = moves_[axis];
    if (move.from != axis || move.length) return {.whole = true};
    const auto far = static_cast<std::size_t>(std::abs(move.start));
    return {move.start < 0 ? far : 0, move.start > 0 ? far : 0, false,
            far > 0 && move.border == Border::wrap};
  }

  Values lower(Planner& planner, std::span<const fusion::Value> inputs,
               const std::vector<bool>& /*wanted*/) const override {
    const Shape& source = inputs[0].spec.shape;
    const Shape shape = shape_for(source);
    std::vector<fusion::ViewAxis> axes;
    axes.reserve(moves_.size());
    for (const Move& move : moves_) {
      axes.push_back({shape[axes.size()], source[move.from], source.stride(move.from), move.start,
                      move.from == no_axis ? 0 : move.step, move.border, move.dilation,
                      move.most_shift});
    }
    return {planner.view(name_, std::move(axes), shape, {inputs.begin(), inputs.end()})};
  }

  bool identify(std::string& key) const override {
    append_keys(key, 'v', name_, moves_.size());
    for (const Move& move : moves_) {
      append_keys(key, static_cast<char>(move.from), move.length.value_or(SIZE_MAX), move.start,
                  move.step, move.border, move.dilation, move.most_shift);
    }
    return true;
  }

  [[nodiscard]] Source source(std::span<const Source> inputs, Specs specs) const override {
    const auto shifts = static_cast<std::size_t>(std::ranges::count_if(moves_, &Move::most_shift));
    return moved_source(inputs.first(inputs.size() - shifts), specs, moves_,
                        shape_for(specs[0].shape));
  }

 private:
  std::string name_;
  std::vector<Move> moves_;
};

class ReshapeOp final : public Op, public Readable {
 public:
  explicit ReshapeOp(const Shape& shape) : shape_(shape) { is_view = true; }

  [[nodiscard]] std::string text() const override { return "reshape"; }

  [[nodiscard]] std::vector<ArraySpec> outputs(Specs inputs) const override {
    if (inputs[0].shape.count() != shape_.count()) throw UsageError("a reshape takes no slab");
    return {{shape_, inputs[0].dtype}};
  }

  [[nodiscard]] Reach reach(Specs /*inputs*/, std::size_t /*axis*/) const override {
    return {.whole = true};
  }

  Values lower(Planner& /*planner*/, std::span<const fusion::Value> inputs,
               const std::vector<bool>& /*wanted*/) const override {
    return {{inputs[0].term, {shape_, inputs[0].spec.dtype}}};
  }

  bool identify(std::string& key) const override {
    append_keys(key, 'r', ArraySpec{shape_});
    return true;
  }

  [[nodiscard]] Source source(std::span<const Source> inputs, Specs specs) const override {
    return reshaped_source(inputs[0], specs[0], shape_);
  }

 private:
  Shape shape_;
};

}  // namespace

LazyPointer view_of(LazyPointer input, std::string name, std::vector<Move> moves,
                    LazyPointer behind) {
  std::vector<LazyPointer> inputs;
  inputs.push_back(std::move(input));
  if (behind) inputs.push_back(std::move(behind));
  for (const Move& move : moves) {
    if (move.most_shift != 0) inputs.push_back(lazy_of(std::int64_t{std::abs(move.shift)}));
  }
  auto op = std::make_shared<ViewOp>(std::move(name), std::move(moves));
  // Joining arrays is work, and keeps them all alive.
  op->is_view = inputs.size() == 1 || inputs[1]->number;
  const ArraySpec spec{op->shape_for(inputs[0]->spec.shape), inputs[0]->spec.dtype};
  if (op->is_view && 2 * spec.shape.count() <= inputs[0]->spec.shape.count()) {
    if (LazyPointer part = stored_part(op, inputs, spec)) return part;
  }
  return record(std::move(op), std::move(inputs), spec);
}

LazyPointer reshaped(LazyPointer input, const Shape& shape) {
  return record(std::make_shared<ReshapeOp>(shape), {std::move(input)}).front();
}

}  // namespace ndcl::detail
