#pragma once

#include <cmath>
#include <map>

#include "ndcl/data/xdata.hpp"
#include "process/kernel_set.hpp"

namespace ndcl::detail {

/// Measures labels. The device reduces them to runs along the rows, and the host adds those up in a
/// fixed order. Sums of whole numbers are exact until the table rounds them, beyond 2^53.
class RegionTable {
 public:
  /// Without any rows.
  static ArrayInfo outline(const ArrayInfo& labels, bool has_intensity);

  /// The labels are integers. Without an intensity, they stand in for it.
  RegionTable(const CLapp& app, const ArrayInfo& labels, std::optional<DType> intensity);

  /// Takes consecutive elements, from the one with the index `first`, in whole rows. Meanwhile
  /// it needs about a byte of the device's memory for each.
  void add(const Stream& stream, const NDArray& labels, const NDArray& intensity,
           std::size_t first = 0);

  /// Gives the table, and starts anew. Throws Error for a label that float64 cannot hold.
  NDArray finish();

 private:
  struct Region {
    double count = 0;
    /// It has at least 64 bits on x86 and Arm Linux, as have the labels.
    long double sum = 0;
    double least = HUGE_VAL;
    double greatest = -HUGE_VAL;
    /// For each axis: the sum of the places, the first, and the one after the last.
    std::vector<std::array<double, 3>> axes;
  };

  template <class Real>
  void add_runs(const NDArray& runs, std::size_t first);

  ArrayInfo labels_;
  bool has_intensity_;
  std::size_t row_axis_;
  /// Of a run's sums.
  DType real_;
  KernelSet kernels_;
  std::map<long double, Region> regions_;
};

}  // namespace ndcl::detail
