#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "ndcl/process/axes.hpp"
#include "ndcl/process/operand.hpp"
#include "ndcl/process/process.hpp"

namespace ndcl::detail {

/// A new array for which `is_stand_in` holds.
std::shared_ptr<NDArray> make_stand_in(const ArraySpec& spec);

/// How an operand goes with the data. See `Parameter::is_per_element` and `follows_orientation`.
enum class Pairing { none, by_orientation, per_element };

/// What the parameters of one step are looked up in. Axes come first, since lengths depend on them.
struct Resolver {
  struct Bound {
    std::shared_ptr<const NDArray> array;
    Geometry geometry;
  };
  /// Gives what an operand is from now on, or no array to leave it as it is. `name` is empty unless
  /// it has one that is yet to be looked up.
  using Binder = std::function<Bound(const std::string& name, const Bound& own, Pairing pairing)>;

  bool bind(Operand& operand) const;
  static const std::string& name_of(const Operand& operand) { return operand.name_; }

  const std::shared_ptr<const Process>& step;
  const ArrayInfo& input;
  Binder binder;

  /// Of the parameter at hand.
  Pairing pairing = Pairing::none;
  /// Whether the step has a parameter for axes, and those that it is given.
  bool takes_axes = false;
  Axes axes{};
  /// The last of those that were given as numbers, or -1.
  int last_number = -1;
};

}  // namespace ndcl::detail
