#include "ndcl/ops/measure/propagate.hpp"

#include <map>
#include <set>

#include "data/axes.hpp"
#include "ndcl/array/compile.hpp"
#include "ndcl/array/creation.hpp"
#include "ndcl/core/error.hpp"
#include "ops/composing.hpp"
#include "ops/declarations.hpp"
#include "ops/filter/neighbourhood.hpp"
#include "ops/measure/adjacency.hpp"
#include "ops/measure/bit_rows.hpp"
#include "ops/measure/components.hpp"
#include "ops/measure/frontier.hpp"
#include "process/batches.hpp"
#include "process/broadcast.hpp"
#include "process/conversion.hpp"

namespace ndcl {
namespace {

const Builtin<Propagate> propagate_step(Subject::measure);

/// From an element to one that it sets, along each axis.
using Move = std::array<cl_long, Shape::max_rank>;

/// Without those that stay in place, or leave the array from anywhere.
std::vector<Move> moves_of(const PropagateOptions& options, const Shape& shape) {
  const auto [windows, taps] = Neighbourhood(PropagateOptions::step, shape, options.size,
                                             Border::constant, options.axes, options.footprint);
  const Shape box = window_shape(PropagateOptions::step, windows);
  std::vector<Move> moves;
  for (std::size_t i = 0; i < (taps ? taps->size() : box.count()); ++i) {
    const Position tap = taps ? (*taps)[i] : box.position_of(i);
    Move move{};
    bool fits = true;
    for (std::size_t axis = 0; axis < tap.size(); ++axis) {
      move.at(axis) = as_long(windows[axis].before) - as_long(tap[axis]);
      fits &= std::abs(move.at(axis)) < as_long(shape[axis]);
    }
    if (fits && move != Move{}) moves.push_back(move);
  }
  return moves;
}

/// If the moves go to all neighbours of some connectivity, what is reached are whole components.
std::optional<detail::Components> components_along(const std::vector<Move>& moves,
                                                   const Shape& shape) {
  std::set<std::size_t> used;
  int connectivity = 1;
  for (const Move& move : moves) {
    int steps = 0;
    for (std::size_t axis = 0; axis < move.size(); ++axis) {
      if (std::abs(move.at(axis)) > 1) return std::nullopt;
      if (move.at(axis) != 0) used.insert(axis), ++steps;
    }
    connectivity = std::max(connectivity, steps);
  }
  const std::vector<std::size_t> axes(used.begin(), used.end());
  if (axes.empty() || axes.size() > detail::Adjacency::most_axes ||
      detail::Adjacency(shape, axes, connectivity).layout.neighbours != moves.size())
    return std::nullopt;
  return detail::Components{PropagateOptions::step, axes, connectivity, DType::boolean, true};
}

/// The kernels of kernels/ops/measure/propagate.cl.
class Spreading {
 public:
  Spreading(PlanBuilder& builder, const Shape& shape, const std::vector<Move>& moves, int rounds)
      : is_cpu_(is_cpu(builder.app())),
        rounds_(rounds > 0 ? rounds : INT32_MAX),
        frontier_(builder.app(), 2 * moves.size(), false),
        kernels_(builder.app(), "ops/measure/propagate.cl",
                 {{"MAX_RANK", std::to_string(Shape::max_rank)}, {"INDEX", "int"}}, 16) {
    const detail::BitRows rows(shape);
    std::vector<std::size_t> axes = long_axes(shape);
    if (axes.empty()) axes.push_back(rows.axis);
    layout_ = {rows.length, rows.all_words(), 0, axes.size(), {rows.words}};
    for (std::size_t i = 1; i < axes.size(); ++i) layout_.lengths.at(i) = shape[axes[i]];
    layout_.ahead = rounds > 0 ? 0 : tuned(builder.app(), "propagate.ahead", 15);
    list_moves(moves, axes);
    const ArraySpec words{{rows.all_words()}, DType::uint32};
    open_ = builder.scratch(words);
    fresh_ = builder.scratch({{2, rows.all_words()}, DType::uint32});
    for (auto& queue : queues_) queue = builder.scratch({words.shape, DType::int32});
  }

  void run(const Stream& stream, const NDArray& seeds, const NDArray& mask, NDArray& result) {
    const std::size_t words = layout_.all_words;
    kernels_.launch(stream, "queue_seeds", is_cpu_ ? divide_up(words, 1024) : words, seeds, mask,
                    overwrite(*open_), overwrite(*fresh_), overwrite(*queues_[0]),
                    frontier_.start(), layout_);
    Kernel& kernel = kernels_["spread_bits"];
    const auto launch = [&](const Grid& grid, NDArray& state, detail::Frontier::Rounds own) {
      kernel.launch(stream, grid, *open_, *fresh_, std::as_const(moves_), *queues_[0], *queues_[1],
                    state, own, layout_);
    };
    frontier_.search(kernel, launch, rounds_);
    kernels_.launch(stream, "write_reached", is_cpu_ ? words : 32 * words, seeds, mask, *open_,
                    overwrite(result), layout_);
  }

 private:
  /// As `move_t`.
  void list_moves(const std::vector<Move>& moves, const std::vector<std::size_t>& axes) {
    std::map<Move, cl_long> shifts;
    for (const Move& move : moves) {
      Move steps{move.at(axes[0]) >> 5};
      for (std::size_t i = 1; i < axes.size(); ++i) steps.at(i) = move.at(axes[i]);
      shifts[steps] |= cl_long{1} << (move.at(axes[0]) & 31);
    }
    std::vector<cl_long> table;
    for (const auto& [steps, bits] : shifts) {
      cl_long offset = 0;
      for (std::size_t i = axes.size(); i-- > 0;)
        offset = offset * as_long(layout_.lengths.at(i)) + steps.at(i);
      if (steps == Move{}) layout_.upward = bits;
      if (steps == Move{-1}) layout_.downward = bits;
      table.insert(table.end(), {offset, bits});
      table.insert(table.end(), steps.begin(), steps.end());
    }
    layout_.moves = shifts.size();
    moves_ = {{2 + Shape::max_rank, layout_.moves}, std::move(table)};
  }

  bool is_cpu_;
  int rounds_;
  /// The host's side of `spreading_t`.
  struct Layout {
    std::size_t length, all_words, moves, rank;
    std::array<std::size_t, Shape::max_rank> lengths;
    std::size_t ahead = 0, upward = 0, downward = 0;
  };
  Layout layout_{};
  NDArray moves_;
  detail::Frontier frontier_;
  detail::KernelSet kernels_;
  std::shared_ptr<NDArray> open_;
  std::shared_ptr<NDArray> fresh_;
  std::array<std::shared_ptr<NDArray>, 2> queues_;
};

}  // namespace

void PropagateOptions::declare(Parameters& parameters) {
  parameters.add("mask", mask, "Where it may grow; by default everywhere.").is_per_element = true;
  parameters.add("iterations", iterations, "How often it grows; 0 means until nothing changes.",
                 {0, INT32_MAX});
  declare_size(parameters, size);
  declare_axes(parameters, axes);
  parameters.add("footprint", footprint, "The places of the window that count.").pairing =
      detail::Pairing::window;
}

ArraySpec Propagate::output(const ArraySpec& input) const {
  require_real(Options::step, input.dtype);
  if (!options().mask.numbers().empty()) throw UsageError("propagate: the mask must be an array");
  if (const auto& mask = options().mask.array()) {
    require_real("propagate: mask=", mask->dtype());
    check_broadcast("propagate mask", mask->shape(), input.shape);
  }
  moves_of(options(), input.shape);
  return {input.shape, DType::boolean};
}

Reach Propagate::reach(const ArraySpec& input, std::size_t axis) const {
  return {.whole = std::ranges::any_of(moves_of(options(), input.shape),
                                       [&](const Move& move) { return move.at(axis) != 0; })};
}

bool Propagate::run_in_batches(detail::Batches& batches) const {
  const Shape& shape = batches.input().spec.shape;
  const auto components = components_along(moves_of(options(), shape), shape);
  if (!components || options().iterations > 0) return false;
  components->run(
      batches, expanding([&mask = options().mask](const Array& values, NamedArrays& /*results*/) {
        const Array is_barred = mask.array() ? bare(mask.as_array()) == 0 : Array(false);
        return where(bare(values) != 0, std::uint8_t{2}, astype(is_barred, DType::uint8));
      }));
  return true;
}

void Propagate::build(PlanBuilder& builder) const {
  const Shape shape = builder.spec().shape;
  const detail::BitRows rows(shape);
  if (rows.all_words() >= INT32_MAX)
    throw MemoryError("propagate: a " + to_string(shape) + " array is too large for one piece",
                      shape.count());
  const auto seeds = rows.packed_aside(builder, "x != 0");
  builder.add(compile([&mask = options().mask](const Array& values) {
    if (!mask.array()) return zeros(values, values.shape(), DType::boolean);
    return (bare(values) == 0) & (bare(mask.as_array()) == 0);
  }));

  // The array now says what is barred.
  const std::vector<Move> moves = moves_of(options(), shape);
  const int rounds = options().iterations;
  if (auto components = rounds == 0 ? components_along(moves, shape) : std::nullopt) {
    components->seeds = seeds;
    components->add_to(builder);
    builder.add({"", DType::boolean, "!x"});
    return;
  }
  rows.add_packing(builder, true);
  builder.add_pass(Options::step, {shape, DType::boolean},
                   [=, spreading = Spreading(builder, shape, moves, rounds)](
                       const Stream& stream, const NDArray& mask, NDArray& result) mutable {
                     spreading.run(stream, *seeds, mask, result);
                   });
}

}  // namespace ndcl
