#pragma once

#include <optional>
#include <string>

#include "ndcl/array/steps.hpp"
#include "process/lazy/lazy.hpp"

namespace ndcl::detail {

/// The op that gives `output`, and nothing else, from `input` alone; null if there is none.
std::shared_ptr<const Op> sole_op(const LazyPointer& input, const Lazy& output);

/// What a lone step has recorded for an array of this kind before, in this thread. Looking up a
/// step's parameters takes ten times as long as recording its op, and a loop asks for the same.
class KnownCall {
 public:
  KnownCall(const Array& input, const Pipeline& steps, const ApplyOptions& options);

  /// Records the same op on the input; nothing if none is known.
  [[nodiscard]] std::optional<Applied> repeat() const;
  /// Keeps it if it is one op on the input as that lies.
  void remember(const Applied& applied) const;

 private:
  /// Empty if there is no telling what the steps record.
  std::string key_;
  ArrayState input_{};
};

}  // namespace ndcl::detail
