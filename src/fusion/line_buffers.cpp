#include "fusion/line_buffers.hpp"

#include <algorithm>
#include <map>

namespace ndcl::fusion {
namespace {

using NodeKind = ShiftGraph::Node::Kind;

/// Where a node is needed, and how many taps with an offset lie on the way to an output.
struct Need {
  LineBuffers::Reach halo{};
  int depth = 0;
};

LineBuffers::Reach shifted(LineBuffers::Reach reach, const ShiftGraph::PerAxis<int>& offset) {
  for (std::size_t axis = 0; axis < ShiftGraph::rank; ++axis) {
    reach.before[axis] -= offset[axis];
    reach.after[axis] += offset[axis];
  }
  return reach;
}

std::vector<Need> needs_in(const ShiftGraph& graph) {
  std::vector<Need> needs(graph.nodes.size());
  for (std::size_t id = needs.size(); id-- > 0;) {
    for (const auto& [node, offset] : graph.nodes[id].operands) {
      const bool moves = offset != ShiftGraph::PerAxis<int>{};
      needs[node].halo.cover(shifted(needs[id].halo, offset));
      needs[node].depth = std::max(needs[node].depth, needs[id].depth + (moves ? 1 : 0));
    }
  }
  return needs;
}

}  // namespace

void LineBuffers::Reach::cover(const Reach& other) {
  for (std::size_t axis = 0; axis < ShiftGraph::rank; ++axis) {
    before[axis] = std::max(before[axis], other.before[axis]);
    after[axis] = std::max(after[axis], other.after[axis]);
  }
}

LineBuffers::LineBuffers(const ShiftGraph& graph, int prefetch)
    : stage_of(graph.nodes.size()), rings(graph.nodes.size()) {
  // The loads come first, one by one. Each other node is as late as its readers allow.
  std::map<std::tuple<std::size_t, int, int>, Stage, std::greater<>> ordered;
  for (std::size_t id = 0; const auto& [reach, depth] : needs_in(graph)) {
    const NodeKind kind = graph.nodes[id++].kind;
    if (kind == NodeKind::number) continue;
    const bool is_load = kind == NodeKind::load;
    const int lead = reach.after[ShiftGraph::z] + (is_load ? prefetch : 0);
    Stage& stage = ordered[{is_load ? id : 0, depth, lead}];
    stage.nodes.push_back(id - 1);
    stage.lead = lead;
    stage.halo.cover(reach);
    halo.cover(reach);
    warm_up = std::max(warm_up, reach.before[ShiftGraph::z] + lead);
  }
  for (auto& [order, stage] : ordered) {
    for (const std::size_t id : stage.nodes) {
      stage_of[id] = stages.size();
      if (graph.nodes[id].is_output) rings[id].planes = 1;
      for (const ShiftGraph::Tap& tap : graph.nodes[id].operands) {
        if (graph.nodes[tap.node].kind == NodeKind::number || stage_of[tap.node] == stages.size())
          continue;
        Ring& ring = rings[tap.node];
        const int age = age_of(tap, stage);
        ring.planes = std::max(ring.planes, age + 1);
        if (tap.offset[ShiftGraph::x] == 0 && tap.offset[ShiftGraph::y] == 0) continue;
        ring.sideways.cover(shifted({}, tap.offset));
        ring.sideways_age = std::min(age, ring.sideways_age.value_or(age));
      }
    }
    stages.push_back(std::move(stage));
  }
}

}  // namespace ndcl::fusion
