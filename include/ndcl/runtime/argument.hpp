#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <type_traits>
#include <variant>

#include "ndcl/core/shape.hpp"
#include "ndcl/runtime/stream.hpp"

#pragma GCC visibility push(default)
namespace ndcl {

/// What an access does. `overwrite` promises to write every element and read none before, so the
/// old values need not be fetched.
enum class Access { read, overwrite, update };

/// What an image makes of an array's integers. A kernel reads `plain` ones with read_imagei or
/// read_imageui, and the others with read_imagef: `normalized` ones of 8 or 16 bits from 0 or -1 to
/// 1, and `half` takes uint16 for the bits of half precision.
enum class ImageValues { plain, normalized, half };

namespace detail {

enum class ImageType { image1d, image2d, image3d, image2d_array };

/// Where a kernel wants an array: in an image, or in a buffer that starts at some alignment.
struct Placement {
  bool is_image = false;
  ImageType image_type = ImageType::image2d;
  std::size_t alignment = 1;
  /// Whether the buffer may go on after the array.
  bool may_be_longer = false;
  ImageValues image_values = ImageValues::plain;
};

/// An array as a launch sees it, for arrays are defined in a later module.
struct ArrayArgument {
  const void* array;
  DType dtype;
  /// The most that the caller allows the kernel to do.
  Access access;
  cl::Memory (*acquire)(const void* array, const Stream&, Access, Placement);
  ImageValues image_values = ImageValues::plain;
};

/// The type of the lanes of an OpenCL vector, a complex number or a std::array of numbers.
template <class T>
constexpr std::optional<DType> component_of() {
  if constexpr (std::is_union_v<T> &&
                requires { requires Element<std::remove_extent_t<decltype(T::s)>>; }) {
    return dtype_of<std::remove_extent_t<decltype(T::s)>>;
  } else if constexpr (requires { requires Element<typename T::value_type>; }) {
    return real_of(dtype_of<typename T::value_type>);
  } else {
    return std::nullopt;
  }
}

}  // namespace detail

/// One argument of a launch. It may refer to what it was made from, so do not keep one.
class Argument {
 public:
  /// A number, converted to the parameter's type if it fits. No integer takes a floating one.
  template <class T>
  requires std::is_arithmetic_v<T> Argument(T number) {
    using Whole = std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>;
    using Wide = std::conditional_t<std::is_floating_point_v<T>, double, Whole>;
    value_ = Number{static_cast<Wide>(number), dtype_of<T>};
  }

  /// A vector, complex number or struct, passed as its bytes. Lanes are never converted.
  template <class T>
  requires(std::is_trivially_copyable_v<T> && (std::is_class_v<T> || std::is_union_v<T>))
      Argument(const T& value)
      : value_(Bytes{&value, sizeof(T), detail::component_of<T>()}) {}
  explicit Argument(std::span<const std::byte> bytes) : value_(Bytes{bytes.data(), bytes.size()}) {}

  /// For an `ndcl_shape` parameter; see <ndcl/core/shape.cl>.
  Argument(const Shape& shape) : value_(&shape) {}

  Argument(const cl::Memory& memory) : value_(&memory) {}
  Argument(const cl::Sampler& sampler) : value_(&sampler) {}

  /// `cl::Local(bytes)`, for a `local` pointer.
  Argument(cl::LocalSpaceArg local) : value_(local) {}

 private:
  friend class ArgumentBinder;
  friend class NDArray;
  friend Argument as_image(Argument array, ImageValues values);
  explicit Argument(detail::ArrayArgument array) : value_(array) {}

  struct Number {
    std::variant<std::int64_t, std::uint64_t, double> value;
    DType dtype;
  };
  struct Bytes {
    const void* data;
    std::size_t size;
    std::optional<DType> component{};
  };

  std::variant<Number, Bytes, const Shape*, const cl::Memory*, const cl::Sampler*,
               cl::LocalSpaceArg, detail::ArrayArgument>
      value_;
};

/// For a parameter that is an image, as in `as_image(overwrite(photo), ImageValues::normalized)`.
Argument as_image(Argument array, ImageValues values);

}  // namespace ndcl
#pragma GCC visibility pop
