#include "fusion/shift_graph.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>

namespace ndcl::fusion {
namespace {

/// The farthest tap, in elements of an array's own axis.
constexpr std::int64_t most_reach = 8;
constexpr std::size_t most_nodes = 640;
constexpr std::size_t most_grid_axes = 5;

/// For the arrays' own axes, before those that nothing moves along are merged.
template <class T>
using PerGridAxis = std::array<T, most_grid_axes>;
using Extents = PerGridAxis<std::int64_t>;

/// The positions from `from` to before `to`, each of which shows the element `offset` further on.
struct Piece {
  std::int64_t from;
  std::int64_t to;
  std::int64_t offset;
  bool is_inside = true;
};
using Placement = PerGridAxis<Piece>;

/// The piece as it lies in a view's source, cut where it meets a border. Empty if that takes many.
std::vector<Piece> pieces_through(const ViewAxis& axis, const Piece& piece) {
  const auto length = static_cast<std::int64_t>(axis.source_length);
  const std::int64_t offset = piece.offset + axis.start;
  std::vector<Piece> pieces;
  for (std::int64_t at = piece.from; at < piece.to; at = pieces.back().to) {
    const std::int64_t index = at + offset;
    const bool is_before = index < 0;
    if (!is_before && index < length) {
      pieces.push_back({at, std::min(piece.to, length - offset), offset});
    } else if (axis.border == Border::constant) {
      pieces.push_back({at, is_before ? std::min(piece.to, -offset) : piece.to, 0, false});
    } else {
      const std::int64_t beyond = is_before ? -index : index - length + 1;
      if (beyond > std::min(most_reach, length - 1)) return {};
      const std::int64_t inward = axis.border == Border::wrap      ? length - beyond
                                  : axis.border == Border::mirror  ? beyond
                                  : axis.border == Border::reflect ? beyond - 1
                                                                   : 0;
      pieces.push_back({at, at + 1, (is_before ? inward : length - 1 - inward) - at});
    }
  }
  return pieces;
}

/// The view's axes in the places of the grid's, if it only shifts along those.
std::optional<PerGridAxis<ViewAxis>> as_shift(const Term& view, const Extents& extents) {
  std::vector<ViewAxis> own = view.axes;
  std::erase_if(own, [](const ViewAxis& axis) {
    return axis.length == 1 && axis.source_length == 1 && axis.start == 0 && axis.most_shift == 0;
  });
  PerGridAxis<ViewAxis> axes{};
  auto next = own.begin();
  for (std::size_t axis = 0, stride = 1; axis < most_grid_axes; ++axis) {
    if (next == own.end() || std::cmp_not_equal(next->length, extents[axis])) {
      if (extents[axis] != 1) return {};
      continue;
    }
    if ((next->step != 1 && next->length > 1) || next->dilation != 1 || next->most_shift != 0 ||
        (next->source_stride != stride && next->source_length > 1))
      return {};
    stride *= next->source_length;
    axes[axis] = *next++;
  }
  return next == own.end() ? std::optional(axes) : std::nullopt;
}

/// Follows the outputs' positions back through the terms, and makes a node of each that computes.
class ShiftTracer {
 public:
  ShiftTracer(const Terms& terms, const Launch& launch, std::span<const TermId> stored,
              const Extents& lengths)
      : terms_(terms),
        lengths_(lengths),
        outputs_(launch.outputs.begin(), launch.outputs.end()),
        dependents_(stored.begin(), stored.end()) {
    for (const Visit& visit : launch.store) {
      if (visit.is_read) reads_.insert(visit.term);
    }
    for (const Visit& visit : launch.store) {
      const auto depends = [&](TermId input) { return dependents_.contains(input); };
      if (!reads_.contains(visit.term) && std::ranges::any_of(terms[visit.term].inputs, depends))
        dependents_.insert(visit.term);
    }
    for (auto output = launch.outputs.rbegin(); output != launch.outputs.rend(); ++output) {
      if (!ids_.contains(*output)) node_for(*output, lengths_, {});
    }
  }

  std::optional<ShiftGraph> graph() && {
    ShiftGraph graph;
    if (has_failed_ || !assign_roles(graph)) return {};
    for (Traced& traced : nodes_) {
      ShiftGraph::Node& node = graph.nodes.emplace_back(std::move(traced.node));
      for (const auto& [operand, offset] : traced.operands) {
        ShiftGraph::Tap& tap = node.operands.emplace_back(ShiftGraph::Tap{operand});
        for (const auto& [axis, role] : roles_)
          tap.offset[role.axis] += static_cast<int>(offset[axis] * role.stride);
      }
      for (const auto& [axis, role] : roles_) {
        const auto [from, length] = traced.box[axis];
        node.box[role.axis] = {from * role.stride, length * role.stride};
        const bool sticks_out = from < 0 || from + length > lengths_[axis];
        if (sticks_out && (node.is_output || wraps_[axis])) return {};
      }
      if (node.kind != Kind::choice) continue;
      node.bound *= roles_.at(node.axis).stride;
      node.axis = roles_.at(node.axis).axis;
    }
    return graph;
  }

 private:
  using Kind = ShiftGraph::Node::Kind;
  using Tap = std::pair<std::size_t, Extents>;

  struct Traced {
    ShiftGraph::Node node;
    std::vector<Tap> operands{};
    PerGridAxis<ShiftGraph::Span> box{};
  };
  /// Where one of the arrays' axes lies in the graph's.
  struct Role {
    std::size_t axis;
    std::int64_t stride;
  };

  Tap fail() {
    has_failed_ = true;
    return {};
  }

  std::size_t add(Traced traced) {
    if (nodes_.size() >= most_nodes) fail();
    nodes_.push_back(std::move(traced));
    return nodes_.size() - 1;
  }

  [[nodiscard]] bool is_traceable(TermId id, const Extents& extents) const {
    const Term& term = terms_[id];
    if (reads_.contains(id)) return false;
    if (term.kind == Term::Kind::view) return as_shift(term, extents).has_value();
    // Beyond its box a node computes with any values, and those must not lead into a table.
    return term.kind == Term::Kind::function && term.stored_inputs == 0;
  }

  std::size_t node_for(TermId id, const Extents& extents, const Extents& origin) {
    const Term& term = terms_[id];
    Traced traced{{Kind::function, id}};
    traced.node.is_output = outputs_.contains(id);
    Placement whole;
    std::int64_t count = 1;
    for (std::size_t axis = 0; axis < most_grid_axes; ++axis) {
      traced.box[axis] = {origin[axis], extents[axis]};
      whole[axis] = {origin[axis], origin[axis] + extents[axis], -origin[axis]};
      is_plain_[axis] = is_plain_[axis] && extents[axis] == lengths_[axis];
      count *= extents[axis];
    }
    if (std::cmp_not_equal(count, term.count())) {
      fail();
    } else if (!is_traceable(id, extents)) {
      traced.node.kind = Kind::load;
      if (dependents_.contains(id)) fail();
    } else if (term.kind == Term::Kind::view) {
      traced.operands = {through(id, extents, whole, whole, 0)};
    } else {
      for (const TermId input : term.inputs) traced.operands.push_back(tap(input, extents, whole));
    }
    return ids_[id] = add(std::move(traced));
  }

  /// A term of those extents, for readers whose positions show it as placed.
  Tap tap(TermId id, const Extents& extents, const Placement& placement) {
    const Term& term = terms_[id];
    if (has_failed_) return {};
    if (term.kind == Term::Kind::number) {
      if (!ids_.contains(id)) ids_[id] = add({{Kind::number, id}});
      return {ids_[id], {}};
    }
    if (term.kind == Term::Kind::view && !reads_.contains(id) && !outputs_.contains(id)) {
      if (!has_background(term) && terms_[term.inputs[0]].kind == Term::Kind::number)
        return tap(term.inputs[0], extents, placement);
      if (!is_join(terms_, term) && is_traceable(id, extents))
        return through(id, extents, placement, placement, 0);
    }
    if (!ids_.contains(id)) node_for(id, extents, origin_for(extents, placement));
    Tap found{ids_[id], {}};
    for (std::size_t axis = 0; axis < most_grid_axes; ++axis) {
      const auto [from, length] = nodes_[found.first].box[axis];
      std::int64_t& offset = found.second[axis] = placement[axis].offset + from;
      if (std::abs(offset) > most_reach) {
        offset += offset < 0 ? lengths_[axis] : -lengths_[axis];
        wraps_[axis] = true;
      }
      if (length != extents[axis] || std::abs(offset) > most_reach) return fail();
      is_plain_[axis] = is_plain_[axis] && offset == 0 && !wraps_[axis];
    }
    return found;
  }

  /// Right under its first reader, but within the grid if it can be.
  [[nodiscard]] Extents origin_for(const Extents& extents, const Placement& placement) const {
    Extents origin;
    for (std::size_t axis = 0; axis < most_grid_axes; ++axis) {
      const std::int64_t room = lengths_[axis] - extents[axis];
      origin[axis] = std::clamp(-placement[axis].offset, std::min<std::int64_t>(room, 0),
                                std::max<std::int64_t>(room, 0));
    }
    return origin;
  }

  /// `own` places the view, and `source` its source on the axes before `axis`.
  Tap through(TermId id, const Extents& extents, Placement own, Placement source,
              std::size_t axis) {
    const Term& view = terms_[id];
    const PerGridAxis<ViewAxis> axes = as_shift(view, extents).value_or(PerGridAxis<ViewAxis>{});
    if (axis == most_grid_axes) {
      Extents lengths;
      std::ranges::transform(axes, lengths.begin(), &ViewAxis::source_length);
      return tap(view.inputs[0], lengths, source);
    }
    const std::vector<Piece> pieces = pieces_through(axes[axis], own[axis]);
    if (pieces.empty()) return fail();
    std::optional<Tap> before;
    for (const Piece& piece : pieces) {
      source[axis] = piece;
      own[axis] = {piece.from, piece.to, own[axis].offset};
      const Tap shown = piece.is_inside ? through(id, extents, own, source, axis + 1)
                                        : tap(view.inputs[1], extents, own);
      if (has_failed_) return {};
      before = before && *before != shown ? choice(id, axis, piece.from, *before, shown) : shown;
    }
    return before.value_or(Tap{});
  }

  Tap choice(TermId view, std::size_t axis, std::int64_t bound, const Tap& below, const Tap& rest) {
    is_plain_[axis] = false;
    const auto [entry, is_new] = choices_.try_emplace({axis, bound, below, rest}, nodes_.size());
    ShiftGraph::Node node{.kind = Kind::choice, .term = view, .axis = axis, .bound = bound};
    if (is_new) add({std::move(node), {below, rest}});
    return {entry->second, {}};
  }

  /// Plain axes merge, and a few colours become a part of the rows. The sweep goes along the last
  /// axis that is not plain.
  bool assign_roles(ShiftGraph& graph) {
    const auto last = std::find(is_plain_.rbegin(), is_plain_.rend(), false);
    const auto end = static_cast<std::size_t>(is_plain_.rend() - last);
    if (end == 0) return false;
    for (std::size_t axis = 0, role = ShiftGraph::x; axis < most_grid_axes; ++axis) {
      const bool is_colour = axis == 1 && lengths_[0] <= 4;
      if (axis > 0 && !(is_plain_[axis - 1] && (is_plain_[axis] || is_colour)))
        role = axis + 1 >= end ? std::max<std::size_t>(role + 1, ShiftGraph::z) : role + 1;
      if (role < ShiftGraph::rank) {
        roles_[axis] = {role, graph.lengths[role]};
        graph.lengths[role] *= lengths_[axis];
        graph.wraps[role] = graph.wraps[role] || wraps_[axis];
      } else if (axis >= end) {
        graph.stack *= static_cast<std::size_t>(lengths_[axis]);
      } else {
        return false;
      }
    }
    return true;
  }

  const Terms& terms_;
  Extents lengths_;
  std::set<TermId> outputs_;
  std::set<TermId> reads_;
  /// What a map stores, or computes from such terms. A load hook would compute those anew.
  std::set<TermId> dependents_;

  std::vector<Traced> nodes_;
  std::map<TermId, std::size_t> ids_;
  std::map<std::tuple<std::size_t, std::int64_t, Tap, Tap>, std::size_t> choices_;
  PerGridAxis<bool> wraps_{};
  /// Whether every node spans the axis, and treats all of it alike.
  PerGridAxis<bool> is_plain_{true, true, true, true, true};
  std::map<std::size_t, Role> roles_;
  bool has_failed_ = false;
};

}  // namespace

std::optional<ShiftGraph> shift_graph_of(const Terms& terms, const Launch& launch,
                                         std::span<const TermId> stored) {
  // Only views know of axes. The latest one of the last output's size gives the grid.
  for (auto visit = launch.store.rbegin(); visit != launch.store.rend(); ++visit) {
    const Term& view = terms[visit->term];
    if (visit->is_read || view.axes.empty() || view.count() != terms[launch.outputs.back()].count())
      continue;
    Extents lengths{1, 1, 1, 1, 1};
    std::size_t rank = 0;
    for (const ViewAxis& axis : view.axes) {
      if (axis.length == 1) continue;
      if (rank == most_grid_axes) return {};
      lengths[rank++] = static_cast<std::int64_t>(axis.length);
    }
    if (as_shift(view, lengths)) return ShiftTracer(terms, launch, stored, lengths).graph();
  }
  return {};
}

}  // namespace ndcl::fusion
