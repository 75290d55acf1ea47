#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "fusion/term.hpp"
#include "ndcl/core/progress.hpp"
#include "ndcl/process/plan.hpp"

namespace ndcl::detail {

/// A place in `Routine::Work::places`.
using PlaceId = std::size_t;

/// The passes of a plan, and where the arrays between them lie. Arrays that are not alive at the
/// same time share memory, with each other and with the outputs.
class Routine {
 public:
  /// An array that one pass writes, or that is there from the start.
  struct Place {
    ArraySpec spec;
    /// Set if it has memory of its own, since anything may read it at any time.
    std::shared_ptr<NDArray> own{};
    /// See `Graph::tables`.
    bool is_table = false;
  };
  /// A place, in the shape that a pass knows it by.
  struct Shaped {
    PlaceId place;
    Shape shape;
  };
  /// An array that a pass has got hold of in advance, and that shows a place while the pass runs.
  struct Binding {
    std::shared_ptr<NDArray> stand_in;
    Shaped array;
    bool writes = false;
  };
  struct Pass {
    PassFunction run;
    std::optional<Shaped> source;
    Shaped target;
    std::vector<Binding> bindings;
  };
  /// What a pass that iterates calls before each round.
  using Pace = std::function<void(const Stream&, const Progress&)>;
  struct Work {
    std::vector<Place> places;
    std::vector<Pass> passes;
    std::vector<Plan::Pass> descriptions;
    std::vector<PlaceId> inputs;
    std::vector<PlaceId> outputs;
    /// The inputs that the output may take the place of.
    std::vector<PlaceId> replaceable_inputs;
    /// Those of the graph, in its order. A run may change them.
    std::vector<std::shared_ptr<fusion::Number>> numbers;
    /// Of the tables and buffers that the passes own.
    std::size_t own_bytes = 0;
    std::shared_ptr<Pace> pace = std::make_shared<Pace>();
  };

  explicit Routine(Work work);

  [[nodiscard]] const Work& work() const { return work_; }

  /// Of the memory that places share.
  [[nodiscard]] std::size_t scratch_bytes() const;
  void take_scratch(const Stream& stream);
  /// Or it borrows an array for each of `scratch_specs`, which has at least its bytes.
  [[nodiscard]] std::vector<ArraySpec> scratch_specs() const;
  void borrow_scratch(std::size_t number, NDArray& array);
  void give_back_scratch();

  /// The arrays of the next run, by their places in `Work`.
  std::vector<const NDArray*> inputs;
  std::vector<NDArray*> outputs;
  /// See `RunOptions::progress`.
  std::function<void(const Progress&)> progress;
  /// Is told of rounds alone, and only if the first is not set.
  std::function<void(const Progress&)> round_progress;

  [[nodiscard]] bool gives_table(std::size_t output) const {
    return work_.places[work_.outputs[output]].is_table;
  }

  void run(const Stream& stream);

 private:
  /// An output or a scratch array, and the places that take turns in it.
  struct Memory {
    std::size_t bytes;
    std::vector<PlaceId> places;
  };

  [[nodiscard]] NDArray view_of(const Shaped& array, bool writes) const;
  void run_pass(const Stream& stream, const Pass& pass);

  Work work_;
  /// The outputs come first.
  std::vector<Memory> memories_;
  /// By place: its part of a scratch array, and where it is in this run.
  std::vector<NDArray> views_;
  std::vector<NDArray*> arrays_;
};

}  // namespace ndcl::detail
