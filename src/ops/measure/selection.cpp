#include "ops/measure/selection.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/promotion.hpp"
#include "data/axes.hpp"
#include "engines/count.hpp"
#include "ndcl/ops/layout/moves.hpp"
#include "ndcl/ops/measure/reduce.hpp"
#include "ndcl/process/names.hpp"
#include "ops/declarations.hpp"
#include "process/kernel_set.hpp"

namespace ndcl {
namespace {

using detail::formula;
using detail::kept;
using detail::KernelSet;
using detail::Operands;
using detail::Passes;

/// From this many values on, counting their digits beats going over them for each bit.
constexpr std::size_t least_counted = 2048;
/// See `search_t` in kernels/ops/measure/select.cl.
constexpr std::size_t search_fields = 5;

struct Selection {
  DType dtype;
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
                    {"RESULT", opencl_type(averaging_type(dtype))},
                    {"KEY", opencl_type(key())},
                    {"KEY_OF_X", order_key(dtype)}};
    add_numbers(defines, {{"IS_FLOATING", is_floating(dtype)},
                          {"LANES", lanes(app)},
                          {"GROUP", reducing_group(app)},
                          {"MOST_VALUES", least_counted}});
    return {app, "ops/measure/select.cl", defines};
  }
};

Passes bisecting(const Selection& selection, const std::vector<std::size_t>& axes) {
  const auto output = [=](const ArraySpec& input) {
    return ArraySpec{without_lengths(input.shape, axes), averaging_type(input.dtype)};
  };
  const auto build = [=](PlanBuilder& builder, const Operands& /*operands*/) {
    const Shape shape = builder.spec().shape;
    const ArraySpec result = output(builder.spec());
    const std::size_t count = result.shape.count();
    std::size_t inner = axes.empty() ? 1 : shape.stride(axes.front());
    if (!axes.empty() && result.shape.stride(axes.back()) != inner) {
      bring_to_front(builder, axes);
      inner = 1;
    }
    builder.add_pass("percentile", result,
                     [=, kernels = selection.kernels(builder.app()),
                      items = divide_up(count, selection.lanes(builder.app()))](
                         const Stream& stream, const NDArray& from, NDArray& to) mutable {
                       kernels.launch(stream, "bisect_values", items, from, overwrite(to), inner,
                                      from.count() / count, count, selection.share,
                                      selection.omits());
                     });
  };
  return Passes({"percentile", build, output, detail::whole_along(axes)});
}

/// The bins of `choose_digit`, from 1, for the digit of `bits` above the lowest `shift`. A GPU
/// counts at the speed of its memory only if this is short and has no branches.
Pipeline digit_bins(const Selection& selection, std::size_t shift, std::size_t bits,
                    const Operands& prefixes) {
  const DType key = selection.key();
  const std::string bin =
      prefixes.empty()
          ? "select((int)key + 2, 1, x != x)"
          : fmt::format(
                "second = key - (({0})high << bits), key -= ({0})low << bits, "
                "select(select(0, (int)(second + (1 << bits) + 2), second < ({0})1 << bits), "
                "(int)(key + 2), key < ({0})1 << bits) & -(x == x)",
                opencl_type(key));
  return formula({"digit",
                  DType::int32,
                  fmt::format("key = {} >> shift, {}", order_key(selection.dtype), bin),
                  {{"key", key, 0},
                   {"second", key, 0},
                   {"shift", DType::int32, static_cast<double>(shift)},
                   {"bits", DType::int32, static_cast<double>(bits)}}},
                 prefixes);
}

/// From the counts of a digit and the search so far, to the search after it or to the result.
Passes choosing_digit(const Selection& selection, std::size_t bin_axis, std::size_t bits,
                      const std::string& search_name, bool is_first, bool is_last) {
  const auto output = [=](const ArraySpec& input) {
    return ArraySpec{input.shape.with(bin_axis, is_last ? 1 : search_fields),
                     is_last ? averaging_type(selection.dtype) : DType::uint64};
  };
  const auto build = [=](PlanBuilder& builder, const Operands& operands) {
    const std::size_t count = builder.spec().shape.stride(bin_axis);
    builder.add_pass("choose digit", output(builder.spec()),
                     [=, app = builder.app(), kernels = selection.kernels(builder.app()),
                      search = operands.at("search").array()](
                         const Stream& stream, const NDArray& from, NDArray& to) mutable {
                       Kernel& kernel = kernels["choose_digit"];
                       kernel.launch(stream, in_whole_groups(app, kernel, count), from, *search,
                                     to.buffer(stream, Access::overwrite), count, bits,
                                     is_first ? 1 : 0, is_last ? 1 : 0, selection.share,
                                     selection.omits());
                     });
  };
  return Passes({"choose digit",
                 build,
                 output,
                 detail::whole_along({bin_axis}),
                 {{"search", Operand::named(search_name)}}});
}

}  // namespace

std::string order_key(DType dtype) {
  if (dtype == DType::float32) return "(as_uint(x) ^ (as_uint(as_int(x) >> 31) | 1U << 31))";
  if (dtype == DType::float64) return "(as_ulong(x) ^ (as_ulong(as_long(x) >> 63) | 1UL << 63))";
  const std::string key = size_of(dtype) == 8 ? "ulong" : "uint";
  const bool is_signed = dispatch(dtype, []<class T>(T /*unused*/) { return std::is_signed_v<T>; });
  return fmt::format("(({0})x + (({0}){1} << {2}))", key, is_signed ? 1 : 0,
                     8 * size_of(dtype) - 1);
}

Pipeline percentile_of(const ArraySpec& input, const std::vector<std::size_t>& axes, double percent,
                       NanPolicy nan) {
  const auto share = static_cast<std::uint64_t>(
      std::ceil(std::ldexp(static_cast<long double>(percent) / 100, 63)));
  const Selection selection{input.dtype, share, nan};
  const std::size_t results = without_lengths(input.shape, axes).count();
  const std::size_t length = input.shape.count() / std::max<std::size_t>(1, results);
  if (length < least_counted) return bisecting(selection, axes);

  // The two values round the percentile are found together, a digit of their keys at a time.
  const std::size_t bin_axis = input.shape.significant_rank();
  const std::size_t most_bits = length < std::size_t{1} << 18 ? 8 : 11;
  Operands prefixes;
  Pipeline steps = Use({NDArray({1}, DType::uint64)}) | Keep({"search0"});
  for (std::size_t left = 8 * size_of(input.dtype), round = 0; left > 0; ++round) {
    const std::size_t bits = even_piece(left, most_bits);
    left -= bits;
    steps.append(Use({Operand::named("in")}) | digit_bins(selection, left, bits, prefixes) |
                 counting(axes, (std::size_t{2} << bits) + 1, bin_axis) |
                 choosing_digit(selection, bin_axis, bits, fmt::format("search{}", round),
                                round == 0, left == 0));
    if (left == 0) break;
    const std::string search = fmt::format("search{}", round + 1);
    steps.append(Keep({search}));
    for (std::int64_t field = 0; const char* name : {"low", "high"}) {
      const std::string prefix = fmt::format("{}{}", name, round);
      steps.append(Use({Operand::named(search)}) | Crop({field++, 1, as_axes({bin_axis})}) |
                   Keep({prefix}));
      prefixes[name] = Operand::named(prefix);
    }
  }
  return steps;
}

Pipeline position_of_extreme(const ArraySpec& input, const std::vector<std::size_t>& axes,
                             bool is_maximum, NanPolicy nan) {
  Pipeline steps = Reduce({is_maximum ? Reduction::max : Reduction::min, as_axes(axes), nan}) |
                   Keep({"extreme"}) | Use({Operand::named("in")}) |
                   formula({"find", DType::int64,
                            "x == extreme || (x != x && extreme != extreme) ? 0 : LONG_MAX / 2"},
                           kept({"extreme"}));
  for (std::size_t step = 1; const std::size_t axis : axes) {
    const DType dtype = input.shape.count() <= INT32_MAX ? DType::int32 : DType::int64;
    steps.append(formula({"", DType::int64, "x + place"},
                         {{"place", detail::ramp_along(axis, input.shape[axis], dtype, step)}}));
    step *= input.shape[axis];
  }
  return steps.append(Reduce({Reduction::min, as_axes(axes)}));
}

}  // namespace ndcl
