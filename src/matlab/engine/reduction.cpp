// Sums, products and statistics along dimensions.

#include "reduction.hpp"

#include <cmath>
#include <numeric>

#include "arithmetic.hpp"
#include "functions.hpp"

namespace ndcl::matlab {
namespace {

DType total_class(const Reduction& asked) {
  const DType own = class_of(asked.x);
  const bool stays = asked.has("native") || (own == DType::float32 && !asked.has("double"));
  return stays ? own : DType::float64;
}

Value omitting_nan(const Reduction& asked, Value x, int neutral) {
  if (!asked.has("omitnan") || !is_floating(x)) return x;
  return signed_as(x, where(isnan(x), neutral, x));
}

/// MATLAB saturates after each addition, in an order of its own. With terms of one sign that is the
/// same as saturating the exact sum.
void check_saturation(const Reduction& asked) {
  const Value& x = asked.x;
  const bool is_wide = size_of(x.dtype()) == 8;
  if (is_nonnegative(x) && !is_wide) return;
  const auto total = [&](Array part) {
    return sum(astype(std::move(part), DType::float64), asked.axes);
  };
  const Array up = total(maximum(x, 0));
  const Array down = total(minimum(x, 0));
  const auto [low, high] = range_of(x.dtype());
  const double margin = is_wide ? 1 - 0x1p-20 : 1;
  if (occurs(((up > high * margin) | (down < low * margin)) & ((up * down != 0) | is_wide)))
    throw Unsupported("for integers that saturate on the way, unless they are made double");
}

/// `add` gives the sums of an array, in the types of `sum`.
template <class Add>
Value added(const Reduction& asked, const Add& add) {
  const DType dtype = total_class(asked);
  if (is_integer(dtype)) check_saturation(asked);
  const bool is_exact =
      is_integer(dtype) || (!is_floating(asked.x) && size_of(asked.x.dtype()) < 8);
  const Value terms = omitting_nan(asked, is_exact ? asked.x : converted(asked.x, dtype), 0);
  return converted(signed_as(terms, add(terms)), dtype);
}

template <class Multiply>
Value multiplied(const Reduction& asked, const Multiply& multiply) {
  const DType dtype = total_class(asked);
  const DType working = dtype == DType::float32 ? dtype : DType::float64;
  const Value factors = omitting_nan(asked, converted(asked.x, working), 1);
  const Value product = signed_as(factors, multiply(factors));
  if (is_integer(dtype) && (!is_nonnegative(factors) || size_of(dtype) == 8) &&
      occurs(abs(product) > std::min(range_of(dtype).second, 0x1p52)))
    throw Unsupported("for integers that saturate on the way, unless they are made double");
  return converted(product, dtype);
}

Reduction total_from(const Call& call) {
  return Reduction(call, 1, {"all", "default", "double", "native", "omitnan", "includenan"})
      .take_null_whole();
}

Outputs sum_of(const Call& call) {
  const Reduction asked = total_from(call);
  return {added(asked, [&](const Array& x) { return sum(x, asked.axes, true); })};
}

Outputs product_of(const Call& call) {
  const Reduction asked = total_from(call);
  return {multiplied(asked, [&](const Array& x) { return prod(x, asked.axes, true); })};
}

Outputs mean_of(const Call& call) {
  const Reduction asked = total_from(call);
  const bool is_single = class_of(asked.x) == DType::float32 && !asked.has("double");
  const Value x = converted(asked.x, is_single ? DType::float32 : DType::float64);
  const Value result = signed_as(x, (asked.has("omitnan") ? nanmean : mean)(x, asked.axes, true));
  const bool is_native = asked.has("native") && is_integer(asked.x.dtype());
  return {is_native ? converted(result, asked.x.dtype()) : result};
}

Function running(std::string name, bool is_sum) {
  return {std::move(name), 1, 4, [is_sum](const Call& call) -> Outputs {
            Reduction asked(call, 1, {"forward", "reverse", "omitnan", "includenan"});
            if (is_integer(asked.x.dtype())) asked.flags.insert("native");
            const auto turned = [&](Array x) {
              return asked.has("reverse") ? flip(std::move(x), asked.axes) : std::move(x);
            };
            const auto scan = [&](const Array& x) {
              return turned(
                  (is_sum ? cumulative_sum : cumulative_prod)(turned(x), asked.axis(), false));
            };
            return {is_sum ? added(asked, scan) : multiplied(asked, scan)};
          }};
}

Function spread(std::string name, bool is_deviation) {
  const auto run = [is_deviation](const Call& call) -> Outputs {
    const bool has_weight = call.size() > 1 && !call[1].is_text();
    const double weight = call.has_array(1) && call[1].count() == 1 ? call[1].number() : 0;
    if ((call.has_array(1) && call[1].count() > 1) || (weight != 0 && weight != 1))
      throw Unsupported("with weights");
    const Reduction asked =
        Reduction(call, has_weight ? 2 : 1, {"all", "omitnan", "includenan"}).take_null_whole();
    const Value x = floating(asked.x);
    // One element has no spread, and MATLAB then divides by 1.
    Array result = variance(x, asked.axes, true, asked.length() > 1 ? 1 - weight : 0);
    if (asked.has("omitnan")) {
      result =
          where(count_nonzero(!isnan(x), asked.axes, true) > 1,
                nanvariance(x, asked.axes, true, 1 - weight), nanvariance(x, asked.axes, true));
    }
    return {nonnegative(is_deviation ? sqrt(result) : result),
            (asked.has("omitnan") ? nanmean : mean)(x, asked.axes, true)};
  };
  return {std::move(name), 1, 4, run, 2};
}

Outputs root_mean_square(const Call& call) {
  const Reduction asked = Reduction(call, 1, {"all", "omitnan", "includenan"}).take_null_whole();
  const Array squares = square(abs(floating(asked.x)));
  return {nonnegative(sqrt((asked.has("omitnan") ? nanmean : mean)(squares, asked.axes, true)))};
}

Outputs sum_of_squares(const Call& call) {
  const Reduction asked = Reduction(call, 1, {}).take_null_whole();
  const Value x = floating(asked.x);
  return {nonnegative(sum(real(x * conj(x)), asked.axes, true))};
}

Outputs any_of(const Call& call) {
  const Reduction asked = Reduction(call, 1, {"all"}).take_null_whole();
  const Value& x = asked.x;
  return {any(is_floating(x) ? (x != 0) & !isnan(x) : Array(x), asked.axes, true)};
}

Outputs all_of(const Call& call) {
  const Reduction asked = Reduction(call, 1, {"all"}).take_null_whole();
  return {all(asked.x, asked.axes, true)};
}

}  // namespace

Reduction::Reduction(const Call& call, std::size_t first,
                     std::initializer_list<std::string_view> known)
    : x(call[0].value()), has_dimensions(first < call.size() && !call[first].is_text()) {
  axes = has_dimensions ? call[first++].axes() : Axes{default_axis(x.shape())};
  if (axes.empty()) throw InputError("the list of dimensions is empty");
  for (; first < call.size(); ++first) {
    const auto flag =
        std::ranges::find_if(known, [&](std::string_view word) { return call[first].is(word); });
    if (flag == known.end()) call.end_at(first);
    flags.insert(*flag);
  }
  if (has("all")) {
    axes.resize(dimension_count(x.shape()));
    std::iota(axes.begin(), axes.end(), 0);
    has_dimensions = true;
  }
  x = signed_as(x, with_axis(x, std::ranges::max(axes)));
}

int Reduction::axis() const {
  if (axes.size() != 1) throw Unsupported("along several dimensions");
  return axes.front();
}

std::size_t Reduction::length() const {
  std::size_t count = 1;
  for (const int axis : axes) count *= x.shape()[axis];
  return count;
}

Shape Reduction::result_shape() const {
  Shape shape = x.shape();
  for (const int axis : axes) shape = shape.with(axis, 1);
  return shape;
}

Reduction& Reduction::take_null_whole() {
  if (!has_dimensions && is_null(x.shape())) axes = {0, 1};
  return *this;
}

Functions reduction_functions() {
  return {{"sum", 1, 4, sum_of},
          {"prod", 1, 4, product_of},
          {"mean", 1, 4, mean_of},
          running("cumsum", true),
          running("cumprod", false),
          spread("std", true),
          spread("var", false),
          {"rms", 1, 3, root_mean_square},
          {"sumsq", 1, 2, sum_of_squares},
          {"any", 1, 2, any_of},
          {"all", 1, 2, all_of},
          unary("nnz", [](const Value& x) {
            return astype(count_nonzero(ranked(x, 2)), DType::float64);
          })};
}

}  // namespace ndcl::matlab
