#pragma once

#include "ndcl/process/plan_builder.hpp"

namespace ndcl::detail {

/// An array as rows along its first long axis, with a bit for each element. See
/// kernels/ops/measure/pack_bits.cl.
struct BitRows {
  explicit BitRows(const Shape& shape);

  /// Turns the array into words x rows of uint32, whose bits say where it is not 0, or where it is.
  void add_packing(PlanBuilder& builder, bool marks_zeros) const;
  /// The same of a condition on `x`, for a later pass of the step. The array stays as it is.
  [[nodiscard]] std::shared_ptr<const NDArray> packed_aside(PlanBuilder& builder,
                                                            const std::string& condition) const;

  [[nodiscard]] std::size_t all_words() const { return words * rows; }

  std::size_t axis;
  std::size_t length;
  std::size_t words;
  std::size_t rows;
};

}  // namespace ndcl::detail
