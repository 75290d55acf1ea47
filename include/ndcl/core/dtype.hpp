#pragma once

#include <complex>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <span>
#include <string_view>
#include <type_traits>

#pragma GCC visibility push(default)
namespace ndcl {

/// The type of an array's elements. `boolean` is named "bool", and is one byte: ndcl writes 0 or 1,
/// and reads any but 0 as 1.
enum class DType {
  boolean,
  int8,
  int16,
  int32,
  int64,
  uint8,
  uint16,
  uint32,
  uint64,
  float32,
  float64,
  complex64,
  complex128
};

/// The names of all types, in the order of the enumerators.
std::span<const std::string_view> names_of(DType);

/// The name of a value of any enumeration that has a `names_of` overload.
template <class Enum>
requires std::is_enum_v<Enum> std::string_view name_of(Enum value) {
  return names_of(value)[static_cast<std::size_t>(value)];
}

std::ostream& operator<<(std::ostream& out, DType dtype);

/// Bytes in one element.
std::size_t size_of(DType dtype);

constexpr bool is_complex(DType dtype) {
  return dtype == DType::complex64 || dtype == DType::complex128;
}

constexpr bool is_integer(DType dtype) {
  return dtype >= DType::int8 && dtype <= DType::uint64;
}

/// The type of one component: float32 for complex64, and the type itself if it is not complex.
constexpr DType real_of(DType dtype) {
  if (!is_complex(dtype)) return dtype;
  return dtype == DType::complex64 ? DType::float32 : DType::float64;
}

/// A C++ type that arrays can hold.
template <class T>
concept Element = std::integral<T> || std::same_as<T, float> || std::same_as<T, double> ||
    std::same_as<T, std::complex<float>> || std::same_as<T, std::complex<double>>;

template <Element T>
inline constexpr DType dtype_of = [] {
  if constexpr (std::same_as<T, bool>) {
    return DType::boolean;
  } else if constexpr (std::integral<T>) {
    const auto narrowest = static_cast<int>(std::is_signed_v<T> ? DType::int8 : DType::uint8);
    return static_cast<DType>(narrowest + (sizeof(T) > 1) + (sizeof(T) > 2) + (sizeof(T) > 4));
  } else if constexpr (std::floating_point<T>) {
    return std::same_as<T, float> ? DType::float32 : DType::float64;
  } else {
    return std::same_as<T, std::complex<float>> ? DType::complex64 : DType::complex128;
  }
}();

/// Calls `function(T{})` with the C++ type T that `dtype` stands for.
template <class Function>
decltype(auto) dispatch(DType dtype, Function&& function) {
  // clang-format off
  switch (dtype) {
    case DType::boolean: return function(bool{});
    case DType::int8: return function(std::int8_t{});
    case DType::int16: return function(std::int16_t{});
    case DType::int32: return function(std::int32_t{});
    case DType::int64: return function(std::int64_t{});
    case DType::uint8: return function(std::uint8_t{});
    case DType::uint16: return function(std::uint16_t{});
    case DType::uint32: return function(std::uint32_t{});
    case DType::uint64: return function(std::uint64_t{});
    case DType::float32: return function(float{});
    case DType::float64: return function(double{});
    case DType::complex64: return function(std::complex<float>{});
    case DType::complex128: break;
  }
  // clang-format on
  return function(std::complex<double>{});
}

}  // namespace ndcl
#pragma GCC visibility pop
