#pragma once

#include <vector>

#include "core/arithmetic.hpp"
#include "data/part.hpp"
#include "ndcl/process/process.hpp"

namespace ndcl::detail {

/// An axis in pieces. A slab's *core* is what it gives to the result, and its *window* is the core
/// with all that the steps reach from there.
struct AxisCut {
  std::size_t length;
  Reach reach;
  bool is_summed;
  /// The last piece may be shorter.
  std::size_t core = length;

  [[nodiscard]] bool is_cut() const { return core < length; }
  [[nodiscard]] std::size_t pieces() const { return is_cut() ? divide_up(length, core) : 1; }
  [[nodiscard]] std::size_t halo() const { return reach.before + reach.after; }
  [[nodiscard]] std::size_t window() const { return is_cut() ? core + halo() : length; }
};

struct Slab {
  /// For each input. It has several parts if the window wraps round the array.
  std::vector<std::vector<Part>> inputs;
  std::vector<Part> outputs;
  /// Where the core lies in the window.
  Corner core_start{};
  Shape core;
};

/// Arrays in slabs. All windows have the same shape, so that one plan serves them: at the end of an
/// axis the window moves inward, and the steps meet the array's own border there.
struct Cut {
  struct Input {
    ArraySpec spec;
    /// Otherwise it is cut, except along its axes of length 1.
    bool is_whole = false;
  };

  /// Of the first input.
  std::vector<AxisCut> axes;
  std::vector<Input> inputs;
  /// What the steps give for the whole arrays. Only the first is summed.
  std::vector<ArraySpec> whole_outputs;
  /// How many slabs are on their way through a device at once.
  std::size_t lanes = 1;
  /// An estimate of the time, in bytes.
  double price = 0;

  [[nodiscard]] Shape grid() const;
  [[nodiscard]] ArraySpec window(std::size_t input = 0) const;
  [[nodiscard]] std::vector<ArraySpec> windows() const;

  /// What the steps give for a window, and the part of that which is kept.
  [[nodiscard]] ArraySpec window_output(std::size_t index) const;
  [[nodiscard]] Shape core_output(std::size_t index) const;

  /// The kept parts of all slabs.
  [[nodiscard]] ArraySpec output(std::size_t index) const;

  [[nodiscard]] Slab slab(std::size_t index) const;
};

}  // namespace ndcl::detail
