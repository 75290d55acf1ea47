#include "ops/measure/region_records.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <utility>

#include "core/parallel.hpp"

namespace ndcl::detail {
namespace {

/// Digits are signed.
std::uint64_t carry_of(std::uint64_t digit) {
  return static_cast<std::uint64_t>(static_cast<std::int64_t>(digit) >> 32);
}

void add_record(Record sum, const std::uint64_t* own, const RecordLayout& layout) {
  const auto raise_two = [&](std::size_t word) {
    for (const std::size_t each : {word, word + 1}) sum[each] = std::max(sum[each], own[each]);
  };
  sum[RecordLayout::count] += own[RecordLayout::count];
  for (std::size_t axis = 0; axis < layout.rank; ++axis) {
    sum[RecordLayout::axis(axis)] += own[RecordLayout::axis(axis)];
    raise_two(RecordLayout::axis(axis) + 1);
  }
  if (!layout.has_values) return;
  raise_two(layout.extremes());
  std::uint64_t carry = 0;
  for (std::size_t word = layout.digits(); word + 1 < sum.size(); ++word) {
    const std::uint64_t digit = sum[word] + own[word] + carry;
    sum[word] = digit & UINT32_MAX;
    carry = carry_of(digit);
  }
  sum.back() += own[sum.size() - 1] + carry;
}

/// Leaves each digit but the last between 0 and 2^32.
void carry_through(std::span<std::uint64_t> digits) {
  for (std::size_t i = 0; i + 1 < digits.size(); ++i) {
    digits[i + 1] += carry_of(digits[i]);
    digits[i] &= UINT32_MAX;
  }
}

}  // namespace

SortedRecords::SortedRecords(const std::vector<NDArray>& lists, const RecordLayout& layout,
                             bool has_signs)
    : layout_(layout) {
  const std::size_t words = layout.words();
  const std::uint64_t sign = has_signs ? 1ULL << 63 : 0;
  std::size_t most = 0;
  for (const NDArray& list : lists) most += list.shape()[1];
  entries_.reserve(most);
  for (const NDArray& list : lists) {
    const auto& view = lists_.emplace_back(list.read<std::uint64_t>());
    for (const std::uint64_t *own = view.begin(), *const end = view.end(); own < end;
         own += words) {
      if (own[RecordLayout::label] != 0) entries_.push_back({own[RecordLayout::label] ^ sign, own});
    }
  }
  if (!std::ranges::is_sorted(entries_, {}, &Entry::key)) sort_entries();
  firsts_.reserve(entries_.size() + 1);
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    if (i == 0 || entries_[i].key != entries_[i - 1].key) firsts_.push_back(i);
  }
  firsts_.push_back(entries_.size());
}

/// A radix sort, since there may be millions.
void SortedRecords::sort_entries() {
  constexpr int bits = 11;
  const auto [least, greatest] = std::ranges::minmax(entries_, {}, &Entry::key);
  std::vector<Entry> sorted(entries_.size());
  for (int shift = 0; shift < 64 && (greatest.key - least.key) >> shift != 0; shift += bits) {
    const auto digit = [&, first = least.key](const Entry& entry) {
      return ((entry.key - first) >> shift) % (1 << bits);
    };
    std::vector<std::size_t> starts(1 << bits);
    for (const Entry& entry : entries_) ++starts[digit(entry)];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), std::size_t{0});
    for (const Entry& entry : entries_) sorted[starts[digit(entry)]++] = entry;
    entries_.swap(sorted);
  }
}

void SortedRecords::merge(const std::function<void(std::size_t, Record)>& visit) const {
  const std::size_t rows = labels();
  const std::size_t threads = std::clamp<std::size_t>(rows / 8192, 1, copying_threads());
  in_parallel(threads, [&](std::size_t thread) {
    std::vector<std::uint64_t> sum(layout_.words());
    for (std::size_t row = rows * thread / threads; row < rows * (thread + 1) / threads; ++row) {
      std::copy_n(entries_[firsts_[row]].words, sum.size(), sum.begin());
      for (std::size_t i = firsts_[row] + 1; i < firsts_[row + 1]; ++i)
        add_record(sum, entries_[i].words, layout_);
      visit(row, sum);
    }
  });
}

void RegionRecords::add(NDArray list, const RecordLayout& layout) {
  const bool has_piled_up =
      !lists_.empty() && later_words_ > std::max<std::size_t>(lists_.front().count(), 1 << 16);
  if (has_piled_up || (!lists_.empty() && layout != layout_)) consolidate(layout);
  layout_ = layout;
  if (!lists_.empty()) later_words_ += list.count();
  lists_.push_back(std::move(list));
}

SortedRecords RegionRecords::take() {
  later_words_ = 0;
  return {std::exchange(lists_, {}), layout_, has_signs_};
}

void RegionRecords::consolidate(const RecordLayout& layout) {
  const SortedRecords sorted = take();
  const std::size_t head = std::min(layout.digits(), layout.words());
  const auto lower_digits = static_cast<std::size_t>(layout_.first_digit - layout.first_digit);
  const auto words = lists_.emplace_back(Shape{layout.words(), sorted.labels()}, DType::uint64)
                         .update<std::uint64_t>();
  sorted.merge([&](std::size_t row, Record record) {
    std::uint64_t* const own = words.data() + row * layout.words();
    std::ranges::copy(record.first(head), own);
    std::ranges::copy(record.subspan(head), own + head + lower_digits);
  });
}

Scaled sum_in(Record record, const RecordLayout& layout) {
  const std::span digits = record.subspan(layout.digits());
  carry_through(digits);
  const bool is_negative = static_cast<std::int64_t>(digits.back()) < 0;
  if (is_negative) {
    for (std::uint64_t& digit : digits) digit = -digit;
    carry_through(digits);
  }
  // The highest 64 bits, of which the last says whether any lower one is set.
  std::uint64_t bits = digits.back();
  auto exponent = static_cast<int>(32 * layout.end_digit);
  for (std::size_t i = digits.size() - 1; i-- > 0;) {
    const int taken = std::min(32, std::countl_zero(bits));
    const bool has_rest = (digits[i] << taken & UINT32_MAX) != 0;
    bits = bits << taken | digits[i] >> (32 - taken) | (has_rest ? 1 : 0);
    exponent -= taken;
  }
  return {(is_negative ? -1 : 1) * static_cast<double>(bits), exponent};
}

}  // namespace ndcl::detail
