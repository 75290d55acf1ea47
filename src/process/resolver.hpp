#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "data/axis_order.hpp"
#include "ndcl/process/axes.hpp"
#include "ndcl/process/operand.hpp"
#include "ndcl/process/process.hpp"
#include "process/graph.hpp"

namespace ndcl::detail {

/// A new array for which `is_stand_in` holds.
std::shared_ptr<NDArray> make_stand_in(const ArraySpec& spec);

/// What the parameters of one step are looked up in. Axes come first, since lengths depend on them.
struct Resolver {
  struct Bound {
    std::shared_ptr<const NDArray> array;
    Geometry geometry;
  };
  /// Gives what an operand is from now on, or no array to leave it as it is. `name` is empty unless
  /// it has one that is yet to be looked up.
  using Binder = std::function<Bound(const std::string& name, const Bound& own, Pairing pairing)>;

  /// What only a step that joins a graph is given. It is then fitted to the array's names.
  struct Setting {
    const Graph& graph;
    ArrayId array;
    /// Makes the step's input a permutation of that array, and changes `input` to match.
    std::function<void(Arrangement, const AxisOrder&)> arrange;
    bool follows_numpy;
    /// Whether a user has numbered the axes, who may have counted from 1.
    bool checks_numbers;
  };

  bool bind(Operand& operand);
  static const std::string& name_of(const Operand& operand) { return operand.name_; }

  const std::shared_ptr<const Process>& step;
  const ArrayInfo& input;
  Binder binder;
  std::optional<Setting> setting{};

  /// Of the parameter at hand.
  Pairing pairing = Pairing::none;
  /// Those that the step is given, or has by default.
  Axes axes{};
  /// The step's weights, footprint or PSF, once that is looked up.
  std::optional<ArrayInfo> window{};
};

}  // namespace ndcl::detail
