#include "ndcl/solve/tv.hpp"

#include <algorithm>

#include "data/step_axes.hpp"
#include "ndcl/array/elementwise.hpp"
#include "ndcl/core/error.hpp"
#include "ops/declarations.hpp"
#include "ops/restore/noise.hpp"
#include "process/iteration.hpp"
#include "process/lazy/layout.hpp"
#include "process/lazy/pass_op.hpp"

namespace ndcl {
namespace {

const Builtin<Tv> tv_step(Subject::restore);

/// The graph of more would take longer to plan than its sweeps save.
constexpr std::size_t most_unrolled = 64;
/// The steps of the graph that is then repeated.
constexpr std::size_t repeated_steps = 6;

/// Each element's neighbour. Beyond the end that is the element itself, and before the start 0.
Array neighbours(const Array& x, std::size_t axis, std::int64_t distance) {
  std::vector<detail::Move> moves(x.rank());
  moves[axis] = {.start = distance, .border = distance > 0 ? Border::nearest : Border::constant};
  if (distance > 0) return detail::moved(x, "shift", std::move(moves));
  return detail::moved(x, "shift", std::move(moves), astype(Array(0), x.dtype()));
}

/// Projected gradients on the dual problem, as array code, of which a sweep takes several steps at
/// once. Its state is the smoothed array, and a dual for each axis.
struct Flattening {
  using State = std::vector<Array>;

  [[nodiscard]] State start(const Array& x, std::size_t steps) const {
    State state(1 + axes.size(), 0);
    state.front() = x;
    return advance(x, std::move(state), steps);
  }

  [[nodiscard]] State advance(const Array& x, State state, std::size_t steps) const {
    const double rate = 1 / (4 * static_cast<double>(axes.size()) * weight);
    Array& smooth = state.front();
    const std::span duals = std::span(state).subspan(1);
    for (std::size_t step = 0; step < steps; ++step) {
      Array squares = 0;
      for (std::size_t k = 0; k < axes.size(); ++k) {
        duals[k] = duals[k] + rate * (neighbours(smooth, axes[k], 1) - smooth);
        squares = squares + square(real(duals[k]));
        if (is_complex(x.dtype())) squares = squares + square(imag(duals[k]));
      }
      const Array shortening = 1 / sqrt(where(squares > 1, squares, 1));
      Array divergence = 0;
      for (std::size_t k = 0; k < axes.size(); ++k) {
        duals[k] = duals[k] * shortening;
        divergence = divergence + (duals[k] - neighbours(duals[k], axes[k], -1));
      }
      smooth = x + weight * divergence;
    }
    return state;
  }

  std::vector<std::size_t> axes;
  double weight;
};

class FlatteningOp final : public detail::PassOp {
 public:
  FlatteningOp(std::vector<std::size_t> axes, double weight, std::size_t iterations)
      : PassOp(TvOptions::step, std::move(axes), weight, iterations),
        weight_(weight),
        iterations_(iterations) {}

  [[nodiscard]] Reach reach(Specs /*inputs*/, std::size_t axis) const override {
    return std::ranges::count(axes(), axis) > 0 ? Reach{iterations_, iterations_} : Reach{};
  }

 private:
  void build(PlanBuilder& builder, Operands /*operands*/) const override {
    const Flattening method{axes(), weight_};
    const std::size_t repeats = (iterations_ - 1) / repeated_steps;
    const detail::Iteration iteration(
        builder,
        [&](std::span<const Array> given) {
          return method.start(given[0], iterations_ - repeats * repeated_steps);
        },
        [&](std::span<const Array> given) {
          return method.advance(given[0], {given.begin() + 1, given.end()}, repeated_steps);
        },
        repeats);
    builder.add_pass(text(), builder.spec(), iteration, iteration.own_bytes());
  }

  double weight_;
  std::size_t iterations_;
};

}  // namespace

void TvOptions::declare(Parameters& parameters) {
  parameters.add("strength", strength,
                 "The weight of the total variation, in units of the noise; by default less the "
                 "more detail there is.",
                 {1e-3, 1e6});
  declare_noise(parameters, noise);
  parameters.add("iterations", iterations,
                 "The number of steps. Each reaches one element further, and many turn smooth "
                 "slopes into stairs.",
                 {1, 100'000});
  declare_axes(parameters, axes);
}

std::optional<Array> Tv::expand(const Array& input, NamedArrays& results) const {
  const ArrayInfo info = detail::info_of(input);
  const std::vector<std::size_t> axes = space_axes(options().axes, info);
  if (axes.size() > 4) throw UsageError("tv works along up to four axes; give axes=");
  const auto flattened = [&](const Array& x, double weight) {
    const auto iterations = static_cast<std::size_t>(options().iterations);
    if (iterations <= most_unrolled) return Flattening{axes, weight}.start(x, iterations).front();
    const detail::InMemory stored(x);
    return stored.through(std::make_shared<FlatteningOp>(stored.axes(axes), weight, iterations));
  };
  return in_units_of_noise(input, axes, options().noise, results, [&](const Array& scaled) {
    if (axes.empty() || scaled.count() == 0) return scaled;
    if (options().strength) return flattened(scaled, *options().strength);
    // This is fitted to the best strengths for MRI and microscopy, over a tenfold range of noise.
    const Array excess = detail_in(scaled, axes, pooled_axes(info, axes));
    const Array strength = 3 / (axes.size() * (0.9F + 2.2F * sqrt(excess)));
    return flattened(scaled / strength, 1) * strength;
  });
}

}  // namespace ndcl
