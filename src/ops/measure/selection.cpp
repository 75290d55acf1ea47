#include "ops/measure/selection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "array/lookup.hpp"
#include "array/reduce_op.hpp"
#include "core/promotion.hpp"
#include "core/wide_real.hpp"
#include "data/axes.hpp"
#include "engines/count.hpp"
#include "engines/extreme_place.hpp"
#include "ndcl/array/creation.hpp"
#include "ndcl/array/elementwise.hpp"
#include "ndcl/array/shaping.hpp"
#include "process/kernel_set.hpp"
#include "process/lazy/formula_op.hpp"
#include "process/lazy/layout.hpp"
#include "process/lazy/pass_op.hpp"
#include "process/slab_merge.hpp"

namespace ndcl {
namespace {

using detail::apply_formula;
using detail::KernelSet;

/// From this many values on, counting their digits beats going over them for each bit.
constexpr std::size_t least_counted = 2048;
/// See `search_t` in kernels/ops/measure/select.cl.
constexpr std::size_t search_fields = 5;

struct Selection {
  DType dtype;
  DType result;
  /// Of the values that come before the result, in units of 2^-63.
  std::uint64_t share;
  NanPolicy nan;

  [[nodiscard]] DType key() const { return size_of(dtype) == 8 ? DType::uint64 : DType::uint32; }
  [[nodiscard]] int omits() const { return nan == NanPolicy::omit ? 1 : 0; }

  [[nodiscard]] std::size_t lanes(const CLapp& app) const {
    return is_cpu(app) ? 32 / size_of(key()) : 1;
  }

  [[nodiscard]] KernelSet kernels(const CLapp& app) const {
    Defines defines{{"VALUE", opencl_type(dtype)},
                    {"RESULT", opencl_type(result)},
                    {"KEY", opencl_type(key())},
                    {"KEY_OF_X", order_key(dtype)}};
    add_numbers(defines, {{"IS_FLOATING", is_floating(dtype)},
                          {"LANES", lanes(app)},
                          {"GROUP", reducing_group(app)},
                          {"MOST_VALUES", least_counted}});
    return {app, "ops/measure/select.cl", defines};
  }
};

class BisectOp final : public detail::PassOp {
 public:
  BisectOp(const Selection& selection, std::vector<std::size_t> axes)
      : PassOp("percentile", std::move(axes), selection.result, selection.share, selection.nan),
        selection_(selection) {}

  [[nodiscard]] std::vector<ArraySpec> outputs(Specs inputs) const override {
    return {{without_lengths(inputs[0].shape, axes()), selection_.result}};
  }

 private:
  void build(PlanBuilder& builder, Operands /*operands*/) const override {
    const Shape shape = builder.spec().shape;
    const ArraySpec result{without_lengths(shape, axes()), selection_.result};
    const std::size_t count = result.shape.count();
    std::size_t inner = axes().empty() ? 1 : shape.stride(axes().front());
    if (!axes().empty() && result.shape.stride(axes().back()) != inner) {
      bring_to_front(builder, axes());
      inner = 1;
    }
    builder.add_pass(
        text(), result,
        [inner, count, selection = selection_, kernels = selection_.kernels(builder.app()),
         items = divide_up(count, selection_.lanes(builder.app()))](
            const Stream& stream, const NDArray& from, NDArray& to) mutable {
          kernels.launch(stream, "bisect_values", items, from, overwrite(to), inner,
                         from.count() / count, count, selection.share, selection.omits());
        });
  }

  Selection selection_;
};

/// From the counts of a digit, and the search so far unless it is the first, to the search after it
/// or to the result.
class ChooseDigitOp final : public detail::PassOp {
 public:
  ChooseDigitOp(const Selection& selection, std::size_t bin_axis, std::size_t bits, bool is_last)
      : PassOp("choose digit", {bin_axis}, selection.dtype, selection.result, selection.share,
               selection.nan, bits, is_last),
        selection_(selection),
        bits_(bits),
        is_last_(is_last) {}

  [[nodiscard]] std::vector<ArraySpec> outputs(Specs inputs) const override {
    return {{inputs[0].shape.with(axes().front(), is_last_ ? 1 : search_fields),
             is_last_ ? selection_.result : DType::uint64}};
  }

 private:
  void build(PlanBuilder& builder, Operands operands) const override {
    builder.add_pass(text(), outputs(std::span(&builder.spec(), 1)).front(),
                     [selection = selection_, bits = bits_, is_last = is_last_, app = builder.app(),
                      count = builder.spec().shape.stride(axes().front()),
                      kernels = selection_.kernels(builder.app()),
                      search = operands.empty() ? nullptr : operands[0]](
                         const Stream& stream, const NDArray& from, NDArray& to) mutable {
                       Kernel& kernel = kernels["choose_digit"];
                       kernel.launch(stream, in_whole_groups(app, kernel, count), from,
                                     search ? search->buffer(stream) : cl::Buffer(),
                                     to.buffer(stream, Access::overwrite), count, bits,
                                     search ? 0 : 1, is_last ? 1 : 0, selection.share,
                                     selection.omits());
                     });
  }

  Selection selection_;
  std::size_t bits_;
  bool is_last_;
};

/// The bins of `choose_digit`, from 1, for the digit of `bits` above the lowest `shift`. A GPU
/// counts at the speed of its memory only if this is short and has no branches.
Array digit_bins(const Selection& selection, const Array& x, std::size_t shift, std::size_t bits,
                 const std::optional<Array>& search, std::size_t bin_axis) {
  const DType dtype = selection.key();
  Array key = apply_formula("digit", dtype, order_key(selection.dtype) + " >> shift",
                            {{"x", x}, {"shift", astype(shift, DType::int32)}});
  if (!search) {
    return apply_formula("", DType::int32, "select((int)key + 2, 1, (int)(x != x))",
                         {{"key", std::move(key)}, {"x", x}});
  }
  const Array width = astype(std::size_t{1} << bits, dtype);
  const auto beyond_prefix = [&](std::int64_t field) {
    return key - astype(slice(*search, static_cast<int>(bin_axis), field), dtype) * width;
  };
  return apply_formula(
      "", DType::int32,
      "select(select(0, (int)(high + width + 2), high < width), (int)(low + 2), low < width) & "
      "-(x == x)",
      {{"low", beyond_prefix(0)}, {"high", beyond_prefix(1)}, {"width", width}, {"x", x}});
}

/// The two values round the percentile are found together, a digit of their keys at a time. The
/// array has the axes of its memory.
Array select_by_digits(const Selection& selection, const Array& x,
                       const std::vector<std::size_t>& axes, std::size_t length) {
  const std::size_t bin_axis = x.shape().significant_rank();
  const std::size_t most_bits = length < std::size_t{1} << 18 ? 8 : 11;
  std::optional<Array> search;
  for (std::size_t left = 8 * size_of(x.dtype()); left > 0;) {
    const std::size_t bits = even_piece(left, most_bits);
    left -= bits;
    std::vector<detail::LazyPointer> inputs;
    inputs.push_back(
        detail::natural(counting(digit_bins(selection, x, left, bits, search, bin_axis), axes,
                                 (std::size_t{2} << bits) + 1, bin_axis)));
    if (search) inputs.push_back(detail::natural(*search));
    search = array_of(
        detail::record(std::make_shared<ChooseDigitOp>(selection, bin_axis, bits, left == 0),
                       std::move(inputs))[0]);
  }
  return search.value();
}

/// Each element's index over the axes.
Array index_over(const Array& x, const std::vector<std::size_t>& axes, DType dtype) {
  const detail::MemoryAxes memory = detail::own_axes(x);
  Array index = astype(0, dtype);
  for (std::size_t step = 1; const std::size_t axis : axes) {
    const Array own = indices_along(x, static_cast<int>(axis), dtype);
    index = detail::stepped(std::move(index),
                            array_of(detail::conformed(own, memory), own.shape(), memory), step);
    step *= x.shape()[axis];
  }
  return index;
}

/// As `order_key`, for up to 32 bits. The zeros have one key.
std::string shared_order_key(DType dtype) {
  if (dtype != DType::float32) return order_key(dtype);
  return "(as_int(x) < 0 ? -as_uint(x) : as_uint(x) | 1U << 31)";
}

/// For any axes, and in slabs.
Array position_by_reducing(const Array& input, const std::vector<std::size_t>& axes,
                           bool is_maximum, NanPolicy nan) {
  const auto least = [&](Array values) {
    return detail::reduced(std::move(values), Summary::min, axes, NanPolicy::propagate);
  };
  const bool omits_nan = nan == NanPolicy::omit && is_floating(input.dtype());
  const std::size_t results = without_lengths(input.shape(), axes).count();
  if (size_of(input.dtype()) <= 4 && input.count() <= results << 31) {
    // With its key above its index, the least of all is the first of the extremes.
    const std::string both =
        fmt::format("(ulong)(x != x ? {} : {}{}) << 32 | index", omits_nan ? "UINT_MAX" : "0",
                    is_maximum ? "~" : "", shared_order_key(input.dtype()));
    return apply_formula(
        "", DType::int64, omits_nan ? "both >> 32 == UINT_MAX ? -1L : (uint)both" : "(uint)both",
        {{"both", least(apply_formula(
                      "key", DType::uint64, both,
                      {{"x", input}, {"index", index_over(input, axes, DType::uint32)}}))}});
  }
  // No integer holds both, so the extreme is found first.
  const Array extreme = detail::reduced(input, is_maximum ? Summary::max : Summary::min, axes, nan);
  const Array first = least(apply_formula(
      "find", DType::int64,
      omits_nan ? "x == extreme ? index : LONG_MAX" : "x == extreme || x != x ? index : LONG_MAX",
      {{"x", input}, {"extreme", extreme}, {"index", index_over(input, axes, DType::int64)}}));
  return omits_nan ? where(first == INT64_MAX, -1, first) : first;
}

/// Along the fastest axes.
class ExtremePlaceOp final : public detail::PassOp, public detail::Piecewise {
 public:
  ExtremePlaceOp(std::vector<std::size_t> axes, bool is_maximum, NanPolicy nan)
      : PassOp(is_maximum ? "argmax" : "argmin", std::move(axes), nan),
        is_maximum_(is_maximum),
        nan_(nan) {}

  [[nodiscard]] std::vector<ArraySpec> outputs(Specs inputs) const override {
    return {{without_lengths(inputs[0].shape, axes()), DType::int64}};
  }

  [[nodiscard]] std::shared_ptr<const detail::SlabMerge> slab_merge(
      const ArraySpec& /*input*/) const override {
    const auto restate = [own = axes(), is_maximum = is_maximum_, nan = nan_](const Array& x) {
      return position_by_reducing(x, own, is_maximum, nan);
    };
    return std::make_shared<detail::SlabMerge>(
        detail::SlabMerge{.axes = axes(), .restate = restate});
  }

 private:
  void build(PlanBuilder& builder, Operands /*operands*/) const override {
    add_extreme_places(builder, without_lengths(builder.spec().shape, axes()), is_maximum_,
                       nan_ == NanPolicy::omit);
  }

  bool is_maximum_;
  NanPolicy nan_;
};

}  // namespace

std::string order_key(DType dtype) {
  if (dtype == DType::float32) return "(as_uint(x) ^ (as_uint(as_int(x) >> 31) | 1U << 31))";
  if (dtype == DType::float64) return "(as_ulong(x) ^ (as_ulong(as_long(x) >> 63) | 1UL << 63))";
  const std::string key = size_of(dtype) == 8 ? "ulong" : "uint";
  const bool is_signed = dispatch(dtype, []<class T>(T /*unused*/) { return std::is_signed_v<T>; });
  return fmt::format("(({0})x + (({0}){1} << {2}))", key, is_signed ? 1 : 0,
                     8 * size_of(dtype) - 1);
}

Array percentile_of(Array x, const std::vector<std::size_t>& axes, double percent, NanPolicy nan,
                    DType result) {
  const Array input = std::move(x);
  const ArraySpec spec{without_lengths(input.shape(), axes), result};
  const auto share = (-floor(-WideReal(percent) * 0x1p63 / 100)).as<std::uint64_t>();
  const Selection selection{input.dtype(), result, share, nan};
  const std::size_t length = input.count() / std::max<std::size_t>(1, spec.shape.count());
  const detail::MemoryAxes memory = detail::own_axes(input);
  const detail::LazyPointer values = detail::dense(input, memory);
  std::vector<std::size_t> along;
  for (const std::size_t axis : axes) {
    if (input.shape()[axis] != 1) along.push_back(memory[axis]);
  }
  std::ranges::sort(along);
  detail::LazyPointer found =
      length < least_counted
          ? detail::record(std::make_shared<BisectOp>(selection, along), {values}).front()
          : detail::natural(select_by_digits(selection, array_of(values), along, length));
  return array_of(std::move(found), spec.shape, memory, detail::geometry_after(input, spec));
}

Array position_of_extreme(Array x, const std::vector<std::size_t>& axes, bool is_maximum,
                          NanPolicy nan) {
  // A group of a GPU's items would have too little to do in a shorter row.
  constexpr std::size_t least_length = 128;
  const Array input = std::move(x);
  const detail::InMemory stored(input);
  std::vector<std::size_t> along;
  std::size_t length = 1;
  for (const std::size_t axis : axes) {
    if (input.shape()[axis] == 1) continue;
    if (stored.shape().stride(stored.axis(axis)) != length)
      return position_by_reducing(input, axes, is_maximum, nan);
    along.push_back(stored.axis(axis));
    length *= input.shape()[axis];
  }
  if (length < least_length || input.count() == 0)
    return position_by_reducing(input, axes, is_maximum, nan);
  const Array places =
      stored.through(std::make_shared<ExtremePlaceOp>(std::move(along), is_maximum, nan));
  const auto geometry = detail::geometry_after(input, places.spec());
  return geometry ? places.with_geometry(*geometry) : places;
}

}  // namespace ndcl
