#pragma once

#include <optional>
#include <span>
#include <vector>

#include "fusion/cone.hpp"

namespace ndcl::fusion {

/// A pass with the terms that fold into it, or terms that share a kernel of their own.
struct Launch {
  /// An earlier pass that the same kernel does first, and what it computes, reads and writes
  /// between the two.
  struct Middle {
    TermId first_pass;
    Cone cone;
    std::vector<TermId> outputs;
  };

  std::optional<TermId> pass{};
  /// What it computes and reads before the pass, and after it.
  Cone load{};
  Cone store{};
  /// The terms that it writes to memory.
  std::vector<TermId> outputs{};
  std::optional<Middle> middle{};

  /// What it computes and reads after its load hook.
  [[nodiscard]] Cone later() const { return middle ? joined(middle->cone, store) : store; }
};

/// Each as so many bytes from memory.
struct Prices {
  double addition;
  /// Of an element that a neighbour has read too.
  double cached_read;
  double launch;
};

/// Decides which terms are stored and which are computed where they are read, in linear time. The
/// launches are in an order in which they can run.
std::vector<Launch> fuse(const Terms& terms, std::span<const TermId> wanted, const Prices& prices);

}  // namespace ndcl::fusion
