#pragma once

#include <optional>
#include <vector>

#include "fusion/shift_graph.hpp"

namespace ndcl::fusion {

/// How a sweep along z computes each node of a graph once at each position. At the step `t` a node
/// gives its plane `t + lead`, and a ring keeps its latest planes for those who read them.
struct LineBuffers {
  /// How far something reaches beyond a tile, or beyond a position.
  struct Reach {
    ShiftGraph::PerAxis<int> before{};
    ShiftGraph::PerAxis<int> after{};

    void cover(const Reach& other);
    [[nodiscard]] int across(std::size_t axis) const { return before[axis] + after[axis]; }
  };

  /// A load, or functions and choices that read each other only at their own position.
  struct Stage {
    std::vector<std::size_t> nodes;
    int lead;
    Reach halo;
  };

  /// What is kept of a node.
  struct Ring {
    /// 0 if only its stage reads it.
    int planes = 0;
    /// Of the taps along x and y, and the age of the newest plane that has any.
    Reach sideways{};
    std::optional<int> sideways_age{};
  };

  /// Loads run `prefetch` steps earlier than they must.
  LineBuffers(const ShiftGraph& graph, int prefetch);

  /// How many steps ago the plane was computed that a stage taps.
  [[nodiscard]] int age_of(const ShiftGraph::Tap& tap, const Stage& reader) const {
    return stages[stage_of[tap.node]].lead - reader.lead - tap.offset[ShiftGraph::z];
  }

  /// In the order in which a step runs them.
  std::vector<Stage> stages;
  /// By node. Numbers have neither.
  std::vector<std::size_t> stage_of;
  std::vector<Ring> rings;
  Reach halo;
  /// The steps before a tile's first plane.
  int warm_up = 0;
};

}  // namespace ndcl::fusion
