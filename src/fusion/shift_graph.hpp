#pragma once

#include <array>
#include <optional>
#include <vector>

#include "fusion/fuser.hpp"

namespace ndcl::fusion {

/// Maps that are small stencils, as one graph on a common grid. There a view is a fixed offset, or
/// near an end a choice between a few of those.
struct ShiftGraph {
  /// The grid's axes, the fastest first. Any slower ones make a stack of such grids.
  enum { x, y, z, rank };
  template <class T>
  using PerAxis = std::array<T, rank>;

  /// Where a term's elements lie along an axis.
  struct Span {
    std::int64_t from = 0;
    std::int64_t length = 1;

    auto operator<=>(const Span&) const = default;
  };
  using Box = PerAxis<Span>;

  /// A node's value, so far from its reader's position.
  struct Tap {
    std::size_t node = 0;
    PerAxis<int> offset{};

    auto operator<=>(const Tap&) const = default;
  };

  struct Node {
    enum class Kind {
      number,
      load,      ///< Any term of the arrays that exist before the maps.
      function,  ///< Without a formula, a copy.
      choice     ///< The first operand where the position on `axis` is below `bound`.
    };

    Kind kind;
    TermId term;
    std::vector<Tap> operands{};
    /// Of a load or an output.
    Box box{};
    bool is_output = false;
    std::size_t axis = 0;
    std::int64_t bound = 0;
  };

  /// Each after its operands.
  std::vector<Node> nodes;
  PerAxis<std::int64_t> lengths{1, 1, 1};
  /// Whether the axis's ends are neighbours.
  PerAxis<bool> wraps{};
  std::size_t stack = 1;
};

/// For several maps as one launch. `stored` has all that they would store apart. Gives nothing
/// unless they are such stencils along at most three axes.
std::optional<ShiftGraph> shift_graph_of(const Terms& terms, const Launch& launch,
                                         std::span<const TermId> stored);

}  // namespace ndcl::fusion
