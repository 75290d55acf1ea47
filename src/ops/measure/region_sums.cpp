#include "ops/measure/region_sums.hpp"

#include <bit>

#include "core/promotion.hpp"
#include "data/axes.hpp"
#include "ops/measure/bit_rows.hpp"

namespace ndcl::detail {
namespace {

/// The digits of more elements could overflow.
constexpr std::size_t most_in_part = 1 << 29;
constexpr std::size_t least_slot_bits = 6;

bool can_share_tables(const CLapp& app) {
  const auto has = [&](const char* name) {
    return std::ranges::count(app.device().extensions, name) > 0;
  };
  return !is_cpu(app) && has("cl_khr_int64_base_atomics") && has("cl_khr_int64_extended_atomics");
}

Defines region_defines(const CLapp& app, DType labels, std::optional<DType> given,
                       std::size_t piece) {
  const DType values = given.value_or(labels);
  Defines defines{{"LABEL", opencl_type(labels)}, {"VALUE", opencl_type(values)}};
  add_numbers(defines, {{"MAX_RANK", Shape::max_rank},
                        {"LABEL_IS_BOOL", labels == DType::boolean},
                        {"HAS_VALUES", given.has_value()},
                        {"VALUE_IS_BOOL", values == DType::boolean},
                        {"VALUE_BITS", 8 * size_of(values)},
                        {"IS_FLOATING", is_floating(values)},
                        {"SUM_BITS", app.device().has_double ? 64 : 32},
                        {"IS_SHARED", can_share_tables(app)},
                        {"PIECE", piece}});
  return defines;
}

}  // namespace

RegionSums::RegionSums(const CLapp& app, const ArraySpec& labels, std::optional<DType> values)
    : app_(app),
      values_(values.value_or(labels.dtype)),
      has_unsigned_values_(
          dispatch(values_, []<class T>(T /*unused*/) { return std::is_unsigned_v<T>; })),
      is_shared_(can_share_tables(app)),
      piece_(is_shared_ ? tuned(app, "regions.piece", 128) : 4096),
      row_axis_(BitRows(labels.shape).axis),
      kernels_(app, "ops/measure/regions.cl", region_defines(app, labels.dtype, values, piece_), 1),
      layout_{std::max<std::size_t>(1, long_axes(labels.shape).size()), values.has_value(),
              is_floating(values_) ? -3 : 0, 2} {
  work_.rank = layout_.rank;
  work_.lengths.fill(1);
  for (std::size_t i = 0; const std::size_t axis : long_axes(labels.shape))
    work_.lengths.at(i++) = labels.shape[axis];
  work_.slot_bits = least_slot_bits;
}

std::optional<NDArray> RegionSums::sum_pieces(const Stream& stream, const NDArray& labels,
                                              const NDArray& values) {
  const std::size_t slots = work_.parts << work_.slot_bits;
  for (;;) {
    work_.words = layout_.words();
    work_.first_digit = layout_.first_digit;
    work_.end_digit = layout_.end_digit;
    NDArray tables({work_.words, slots}, DType::uint64);
    NDArray outcome({4}, DType::int32);
    kernels_.launch(stream, "add_regions", is_shared_ ? work_.pieces : work_.parts, labels, values,
                    is_shared_ ? Argument(tables) : overwrite(tables), outcome, work_);
    const auto [records, is_full, below, above] = [&] {
      const auto words = outcome.read<cl_int>();
      return std::array{words[0], words[1], words[2], words[3]};
    }();
    layout_.first_digit -= below;
    layout_.end_digit += above;
    if (is_full != 0) return std::nullopt;
    if (below + above > 0) continue;
    if (!is_shared_) return tables;
    NDArray listed({work_.words, static_cast<std::size_t>(records)}, DType::uint64);
    if (records > 0)
      kernels_.launch(stream, "list_records", slots, std::as_const(tables), overwrite(listed),
                      outcome, work_);
    return listed;
  }
}

void RegionSums::add(const Stream& stream, const NDArray& labels, const NDArray& values,
                     std::size_t first, RegionRecords& records) {
  const std::size_t count = labels.count();
  if (count == 0) return;
  work_.offset = first;
  work_.length = labels.shape()[row_axis_];
  // Items that share a table wait for each other at a large region, so a GPU has several too.
  const std::size_t parts = is_shared_     ? tuned(app_, "regions.parts", 8)
                            : is_cpu(app_) ? app_.device().compute_units
                                           : 1024;
  work_.parts = std::max(std::min(parts, divide_up(count, 32768)), divide_up(count, most_in_part));
  const std::size_t room = std::min(
      {32 * count + (1 << 20), app_.device().memory_bytes / 8, app_.device().max_allocation_bytes});
  const auto fits = [&](std::size_t bits) {
    return (work_.parts << bits) * layout_.words() * sizeof(cl_ulong) <= room;
  };
  while (work_.slot_bits > least_slot_bits && !fits(work_.slot_bits)) --work_.slot_bits;

  const std::size_t pieces = divide_up(work_.length, piece_) * (count / work_.length);
  work_.pieces = pieces;
  for (work_.first_piece = 0; work_.first_piece < pieces;) {
    work_.pieces = std::min(work_.pieces, pieces - work_.first_piece);
    if (std::optional<NDArray> found = sum_pieces(stream, labels, values)) {
      records.add(std::move(*found), layout_);
      work_.first_piece += work_.pieces;
    } else if (fits(work_.slot_bits + 1) || work_.pieces <= work_.parts) {
      // Empty slots cost time too, once they are many.
      work_.slot_bits += work_.slot_bits < 12 && fits(work_.slot_bits + 2) ? 2 : 1;
    } else {
      work_.pieces = divide_up(work_.pieces, 2);
    }
  }
}

double RegionSums::value_of(std::uint64_t key) const {
  if (has_unsigned_values_) return static_cast<double>(key);
  const auto whole = static_cast<std::int64_t>(key ^ 1ULL << 63);
  if (values_ == DType::float32)
    return std::bit_cast<float>(static_cast<std::int32_t>(whole < 0 ? whole ^ INT32_MAX : whole));
  if (values_ == DType::float64)
    return std::bit_cast<double>(whole < 0 ? whole ^ INT64_MAX : whole);
  return static_cast<double>(whole);
}

}  // namespace ndcl::detail
