#pragma once

#include "ndcl/data/xdata.hpp"
#include "ops/measure/region_sums.hpp"

namespace ndcl::detail {

/// Measures labels. All sums are exact until the table rounds them.
class RegionTable {
 public:
  /// Without any rows.
  static ArrayInfo outline(const ArrayInfo& labels, bool has_intensity);

  /// The labels are integers. Without an intensity, they stand in for it.
  RegionTable(const CLapp& app, const ArrayInfo& labels, std::optional<DType> intensity);

  /// Takes consecutive elements, from the one with the index `first`, in whole rows.
  void add(const Stream& stream, const NDArray& labels, const NDArray& intensity,
           std::size_t first = 0);

  /// Gives the table, and starts anew. Throws Error for a label that float64 cannot hold.
  NDArray finish();

 private:
  /// The mean, min, max and sum.
  [[nodiscard]] std::array<double, 4> intensity_in(Record record) const;

  ArrayInfo labels_;
  bool has_intensity_;
  RegionSums sums_;
  RegionRecords records_;
};

}  // namespace ndcl::detail
