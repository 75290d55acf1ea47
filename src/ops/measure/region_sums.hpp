#pragma once

#include "ops/measure/region_records.hpp"
#include "process/kernel_set.hpp"

namespace ndcl::detail {

/// The kernels of kernels/ops/measure/regions.cl. How many labels there are, and which digits their
/// sums have, shows only as they run. They are then run again with more room, which is remembered.
class RegionSums {
 public:
  /// For an array of that shape, whose records have its long axes, or one if it has none.
  RegionSums(const CLapp& app, const ArraySpec& labels, std::optional<DType> values);

  /// Takes consecutive elements, from the one with the index `first`, in whole rows.
  void add(const Stream& stream, const NDArray& labels, const NDArray& values, std::size_t first,
           RegionRecords& records);

  /// The value that has this key in a record.
  [[nodiscard]] double value_of(std::uint64_t key) const;

 private:
  /// The host's side of `regions_t`.
  struct Work {
    std::size_t rank;
    std::array<std::size_t, Shape::max_rank> lengths;
    std::size_t offset, length, first_piece, pieces, parts, slot_bits, words;
    cl_long first_digit, end_digit;
  };

  /// Gives nothing if a table is too full.
  std::optional<NDArray> sum_pieces(const Stream& stream, const NDArray& labels,
                                    const NDArray& values);

  CLapp app_;
  DType values_;
  bool has_unsigned_values_;
  bool is_shared_;
  std::size_t piece_;
  std::size_t row_axis_;
  KernelSet kernels_;
  RecordLayout layout_;
  Work work_{};
};

}  // namespace ndcl::detail
