#include "runtime/argument_binder.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "ndcl/core/error.hpp"
#include "runtime/check.hpp"

namespace ndcl {
namespace {

using Kind = detail::KernelParameter::Kind;

/// The host's side of `ndcl_shape` in kernels/core/shape.cl.
struct KernelShape {
  cl_ulong rank;
  cl_ulong count;
  std::array<cl_ulong, Shape::max_rank> length;
  std::array<cl_ulong, Shape::max_rank> stride;
};

template <class To, class From>
bool fits(From value) {
  if constexpr (std::is_floating_point_v<To>) {
    const auto real = static_cast<double>(value);
    return !std::isfinite(real) || std::abs(real) <= std::numeric_limits<To>::max();
  } else if constexpr (std::is_integral_v<To> && std::is_integral_v<From> &&
                       !std::is_same_v<To, bool>) {
    return std::in_range<To>(value);
  }
  return false;
}

}  // namespace

Argument as_image(Argument array, ImageValues values) {
  auto* const own = std::get_if<detail::ArrayArgument>(&array.value_);
  if (own == nullptr) throw UsageError("as_image takes an array");
  own->image_values = values;
  return array;
}

ArgumentBinder::ArgumentBinder(cl_kernel kernel, const detail::Signature& signature,
                               const Stream& stream, std::span<const Argument> arguments)
    : kernel_(kernel), signature_(signature) {
  if (arguments.size() != signature.parameters.size()) {
    throw UsageError(fmt::format("{} takes {} arguments, not {}", to_string(signature),
                                 signature.parameters.size(), arguments.size()));
  }
  for (cl_uint index = 0; index < arguments.size(); ++index) {
    std::visit([&](const auto& value) { bind(index, value); }, arguments[index].value_);
  }

  // Arrays are touched only once all is known to fit. Reads go first, since a write declares its
  // mirror current and the same array may be given for both.
  held_.reserve(arguments.size());
  for (const bool reading : {true, false}) {
    for (cl_uint index = 0; index < arguments.size(); ++index) {
      const auto* array = std::get_if<detail::ArrayArgument>(&arguments[index].value_);
      if (array != nullptr && signature.parameters[index].declared.is_read_only == reading) {
        acquire(index, *array, stream);
      }
    }
  }
}

void ArgumentBinder::bind(cl_uint index, const Argument::Number& number) const {
  const Parameter& parameter = signature_.parameters[index];
  if (parameter.kind != Kind::value || parameter.lanes != 1) refuse(index, "a number");
  // A typedef hides the parameter's type, so the number goes as the type it came in.
  dispatch(parameter.component.value_or(number.dtype), [&]<class To>(To /*unused*/) {
    if constexpr (std::is_arithmetic_v<To>) {
      std::visit(
          [&](auto value) {
            if (!fits<To>(value)) {
              refuse(index, fmt::format("the {} {}", name_of(number.dtype), value));
            }
            const auto converted = static_cast<To>(value);
            set(index, sizeof(converted), &converted);
          },
          number.value);
    }
  });
}

void ArgumentBinder::bind(cl_uint index, const Argument::Bytes& bytes) const {
  const Parameter& parameter = signature_.parameters[index];
  const bool is_scalar = parameter.component && parameter.lanes == 1;
  if (parameter.kind != Kind::value || is_scalar ||
      (parameter.component && size_of(*parameter.component) * parameter.lanes != bytes.size)) {
    refuse(index, fmt::format("a value of {} bytes", bytes.size));
  }
  if (parameter.component && bytes.component && parameter.component != bytes.component)
    refuse(index, fmt::format("a vector of {}", name_of(*bytes.component)));
  set(index, bytes.size, bytes.data);
}

void ArgumentBinder::bind(cl_uint index, const Shape* shape) const {
  expect(index, Kind::shape, "a Shape");
  KernelShape described{shape->rank(), shape->count(), {}, {}};
  std::size_t stride = 1;
  for (std::size_t axis = 0; axis < Shape::max_rank; ++axis) {
    described.length.at(axis) = (*shape)[axis];
    described.stride.at(axis) = std::exchange(stride, stride * (*shape)[axis]);
  }
  set(index, sizeof(described), &described);
}

void ArgumentBinder::bind(cl_uint index, const cl::Memory* memory) const {
  const bool is_buffer = (*memory)() == nullptr ||
                         query<cl_mem_object_type>(clGetMemObjectInfo, (*memory)(), CL_MEM_TYPE) ==
                             CL_MEM_OBJECT_BUFFER;
  expect(index, is_buffer ? Kind::buffer : Kind::image, is_buffer ? "a cl::Buffer" : "a cl::Image");
  set(index, sizeof(cl_mem), &(*memory)());
}

void ArgumentBinder::bind(cl_uint index, const cl::Sampler* sampler) const {
  expect(index, Kind::sampler, "a cl::Sampler");
  set(index, sizeof(cl_sampler), &(*sampler)());
}

void ArgumentBinder::bind(cl_uint index, cl::LocalSpaceArg local) const {
  expect(index, Kind::local, "local memory");
  set(index, local.size_, nullptr);
}

void ArgumentBinder::bind(cl_uint index, const detail::ArrayArgument& array) const {
  const Parameter& parameter = signature_.parameters[index];
  if (parameter.kind != Kind::image) expect(index, Kind::buffer, "an array");
  const DType component = array.dtype == DType::boolean ? DType::uint8 : real_of(array.dtype);
  if (parameter.component.value_or(component) != component) {
    refuse(index, fmt::format("an array of {}", name_of(array.dtype)));
  }
  if (array.access == Access::read && !parameter.declared.is_read_only) {
    refuse(index, "a const array; declare the parameter const or read_only if it is only read");
  }
}

void ArgumentBinder::acquire(cl_uint index, const detail::ArrayArgument& array,
                             const Stream& stream) {
  const Parameter& parameter = signature_.parameters[index];
  const detail::Placement placement{
      .is_image = parameter.kind == Kind::image,
      .image_type = parameter.image_type,
      .alignment = size_of(parameter.component.value_or(array.dtype)) * parameter.lanes,
      .image_values = array.image_values};
  const Access access = parameter.declared.is_read_only ? Access::read : array.access;
  set(index, sizeof(cl_mem),
      &held_.emplace_back(array.acquire(array.array, stream, access, placement))());
}

void ArgumentBinder::set(cl_uint index, std::size_t size, const void* value) const {
  const cl_int code = clSetKernelArg(kernel_, index, size, value);
  if (code == CL_INVALID_ARG_SIZE) refuse(index, fmt::format("a value of {} bytes", size));
  check(code, "setting a kernel's argument");
}

void ArgumentBinder::expect(cl_uint index, Kind kind, std::string_view given) const {
  if (signature_.parameters[index].kind != kind) refuse(index, given);
}

void ArgumentBinder::refuse(cl_uint index, std::string_view given) const {
  throw UsageError(fmt::format("{}: '{}' cannot take {}", to_string(signature_),
                               signature_.parameters[index].declared.name, given));
}

}  // namespace ndcl
