#include "array/types.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/promotion.hpp"
#include "ndcl/array/elementwise.hpp"
#include "ndcl/core/error.hpp"
#include "process/lazy/formula_op.hpp"
#include "process/lazy/layout.hpp"
#include "runtime/signature.hpp"

namespace ndcl {
namespace {

using detail::kind_of;
using detail::TypeKind;

std::string cast_expression(DType from, DType to) {
  const std::string type = opencl_type(to);
  if (to == DType::boolean) return is_complex(from) ? "x.x != 0 || x.y != 0" : "x != 0";
  if (is_complex(from)) return fmt::format("convert_{}(x)", type);
  if (is_complex(to)) return fmt::format("({})(({})x, 0)", type, opencl_type(real_of(to)));
  if (!is_integer(to) || !is_floating(from)) return fmt::format("({})x", type);
  const char* const wide = to == DType::uint64                         ? "ulong"
                           : to == DType::int64 || to == DType::uint32 ? "long"
                                                                       : "int";
  return fmt::format("({}){}_of_{}(x)", type, wide, opencl_type(from));
}

const std::shared_ptr<const detail::FormulaOp>& cast_op(DType from, DType to) {
  constexpr std::size_t types = std::variant_size_v<fusion::Number>;
  static const auto ops = [] {
    std::array<std::shared_ptr<const detail::FormulaOp>, types * types> all;
    for (std::size_t i = 0; i < all.size(); ++i) {
      const auto [old, own] =
          std::pair(static_cast<DType>(i / types), static_cast<DType>(i % types));
      const bool truncates = is_floating(old) && is_integer(own);
      const bool is_plain =
          !truncates && own != DType::boolean && !is_complex(old) && !is_complex(own);
      all[i] = detail::FormulaOp::of(
          {.description = fmt::format("to {}", name_of(own)),
           .output = own,
           .expression = cast_expression(old, own),
           .parameters = {{"x", old}},
           .library = truncates ? "array/elementwise.cl" : "",
           .work = 1,
           .meaning = is_plain ? detail::Meaning::cast : detail::Meaning::other});
    }
    return all;
  }();
  return ops[static_cast<std::size_t>(from) * types + static_cast<std::size_t>(to)];
}

fusion::Number cast_number(const fusion::Number& number, DType dtype) {
  return dispatch(dtype, [&]<class To>(To /*unused*/) {
    const auto convert = []<class From>(const From& from) -> fusion::Number {
      if constexpr (is_complex(dtype_of<To>)) {
        using Part = decltype(To{}.real());
        return To(static_cast<Part>(std::real(from)), static_cast<Part>(std::imag(from)));
      } else if constexpr (std::is_same_v<To, bool>) {
        return from != From{};
      } else if constexpr (std::is_integral_v<To> && !std::is_integral_v<From>) {
        return fusion::rounded_to(dtype_of<To>, std::trunc(std::real(from)));
      } else if constexpr (is_complex(dtype_of<From>)) {
        return static_cast<To>(from.real());
      } else {
        return static_cast<To>(from);
      }
    };
    return std::visit(convert, number);
  });
}

}  // namespace

DType result_type(DType first, DType second) {
  if (first == second || second == DType::boolean) return first;
  if (first == DType::boolean) return second;
  if (is_floating(first) || is_floating(second)) return common_type(first, second);
  const auto [low, high] = std::minmax(first, second);
  if (detail::is_signed_integer(low) == detail::is_signed_integer(high)) return high;
  if (size_of(low) > size_of(high)) return low;
  constexpr std::array wider{DType::int16, DType::int32, DType::int64, DType::float64};
  return wider.at(static_cast<std::size_t>(high) - static_cast<std::size_t>(DType::uint8));
}

Array astype(Array x, DType dtype) {
  const DType old = x.dtype();
  if (is_complex(old) && !is_complex(dtype) && dtype != DType::boolean) {
    throw TypeError(
        fmt::format("{} would lose the imaginary part of {}; take real() or abs() first",
                    name_of(dtype), name_of(old)));
  }
  const detail::Lazy& lazy = *state_of(x).lazy;
  if (lazy.number && (old != dtype || lazy.is_weak)) {
    detail::ArrayState state = state_of(x);
    state.lazy = detail::lazy_of(cast_number(*lazy.number, dtype), lazy.app);
    return Array(std::move(state));
  }
  return old == dtype ? std::move(x) : apply_formula(cast_op(old, dtype), std::span(&x, 1));
}

namespace detail {

TypeKind kind_of(DType dtype) {
  if (dtype == DType::boolean) return TypeKind::boolean;
  if (is_integer(dtype)) return TypeKind::integer;
  return is_complex(dtype) ? TypeKind::complex : TypeKind::real;
}

const fusion::Number* bare_number(const Array& array) {
  const Lazy& lazy = *state_of(array).lazy;
  return lazy.is_weak && lazy.number ? &*lazy.number : nullptr;
}

DType result_type(std::span<const Array> operands) {
  DType typed = DType::boolean;
  DType bare = DType::boolean;
  for (const Array& operand : operands) {
    DType& own = bare_number(operand) != nullptr ? bare : typed;
    own = ndcl::result_type(own, operand.dtype());
  }
  if (kind_of(bare) <= kind_of(typed)) return typed;
  return kind_of(typed) == TypeKind::real ? complex_type(typed) : bare;
}

bool fits_in(const Array& array, DType dtype) {
  const fusion::Number* const number = bare_number(array);
  if (number == nullptr || !is_integer(array.dtype()) || !is_integer(dtype)) return true;
  return dispatch(dtype, [number]<class To>(To /*unused*/) {
    if constexpr (is_integer(dtype_of<To>)) {
      const auto* const value = std::get_if<std::int64_t>(number);
      return value != nullptr ? std::in_range<To>(*value) : std::is_same_v<To, std::uint64_t>;
    }
    return true;
  });
}

Array promoted(Array array, DType dtype) {
  if (fits_in(array, dtype)) return astype(std::move(array), dtype);
  throw OverflowError(
      fmt::format("the number {} is out of bounds for {}; give the array a wider type",
                  array.item<double>(), name_of(dtype)));
}

Array in_place_of(const ArraySpec& old, Array result) {
  // Signed integers are a kind of their own here, above the unsigned.
  const auto rank = [](DType dtype) { return std::pair(kind_of(dtype), is_signed_integer(dtype)); };
  const auto refusal = [&] {
    return fmt::format("a result of {} cannot take the place of {}; write a = a + b",
                       to_string(result.spec()), to_string(old));
  };
  if (rank(result.dtype()) > rank(old.dtype)) throw TypeError(refusal());
  if (result.shape() != old.shape) throw UsageError(refusal());
  return astype(std::move(result), old.dtype);
}

}  // namespace detail
}  // namespace ndcl
