#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "ndcl/data/ndarray.hpp"

namespace ndcl::detail {

/// The words of what kernels/ops/measure/regions.cl adds up for a label. Records merge exactly, and
/// zeros are the record of nothing, so a least number is kept as its complement.
struct RecordLayout {
  static constexpr std::size_t label = 0;
  static constexpr std::size_t count = 1;
  /// The sum of the places, the first, and the one after the last.
  static constexpr std::size_t axis(std::size_t number) { return 2 + 3 * number; }
  /// The keys of the least and the greatest value.
  [[nodiscard]] std::size_t extremes() const { return axis(rank); }
  /// The digits of the values' sum, and one more for the carries.
  [[nodiscard]] std::size_t digits() const { return extremes() + 2; }
  [[nodiscard]] std::size_t words() const {
    return has_values ? digits() + static_cast<std::size_t>(end_digit - first_digit + 1)
                      : extremes();
  }

  bool operator==(const RecordLayout&) const = default;

  std::size_t rank;
  bool has_values;
  /// Digit d counts units of 2^(32 d).
  cl_long first_digit, end_digit;
};

using Record = std::span<std::uint64_t>;

/// Lists of records, in the order of their labels. Each is words x records of uint64, in which the
/// label 0 marks a gap.
class SortedRecords {
 public:
  SortedRecords(const std::vector<NDArray>& lists, const RecordLayout& layout, bool has_signs);

  [[nodiscard]] std::size_t labels() const { return firsts_.size() - 1; }

  /// Calls `visit(row, record)` with the sum of each label's records, perhaps from several threads.
  void merge(const std::function<void(std::size_t, Record)>& visit) const;

 private:
  struct Entry {
    std::uint64_t key;
    const std::uint64_t* words;
  };

  void sort_entries();

  RecordLayout layout_;
  std::vector<HostView<const std::uint64_t>> lists_;
  std::vector<Entry> entries_;
  /// Each label's first entry, and the end.
  std::vector<std::size_t> firsts_;
};

/// Gathers such lists, in memory that the number of labels bounds.
class RegionRecords {
 public:
  explicit RegionRecords(DType labels) : has_signs_(labels != DType::uint64) {}

  [[nodiscard]] const RecordLayout& layout() const { return layout_; }

  /// The layout has at least the digits of the last.
  void add(NDArray list, const RecordLayout& layout);

  /// Nothing is left afterwards.
  SortedRecords take();

 private:
  void consolidate(const RecordLayout& layout);

  bool has_signs_;
  RecordLayout layout_{};
  std::vector<NDArray> lists_;
  /// Of all lists but the first.
  std::size_t later_words_ = 0;
};

/// A number as `fraction` x 2^`exponent`.
struct Scaled {
  double fraction;
  int exponent;
};

/// The sum of a merged record's values, rounded once. This changes its digits.
Scaled sum_in(Record record, const RecordLayout& layout);

}  // namespace ndcl::detail
