#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ndcl/core/dtype.hpp"
#include "ndcl/runtime/argument.hpp"

namespace ndcl {

/// The OpenCL C type that holds an element: "uchar" for bool, "float2" for complex64.
std::string opencl_type(DType dtype);

namespace detail {

/// A kernel's parameter as the driver reports it.
struct ParameterDeclaration {
  std::string name;
  std::string type_name;
  cl_uint address_space = 0;
  bool is_read_only = false;
};

/// A kernel's parameter with its type worked out.
struct KernelParameter {
  enum class Kind { value, shape, sampler, buffer, image, local };

  explicit KernelParameter(ParameterDeclaration declaration);

  ParameterDeclaration declared;
  Kind kind = Kind::value;
  /// The component of a built-in value or pointee. Unset for structs and typedefs.
  std::optional<DType> component;
  std::size_t lanes = 1;
  ImageType image_type = ImageType::image2d;
};

struct Signature {
  std::string name;
  std::vector<KernelParameter> parameters;
};

/// The kernels of a program built from source with -cl-kernel-arg-info.
std::vector<Signature> read_signatures(const cl::Program& program);

/// "scale(global const float* src, global float* dst, float gain)".
std::string to_string(const Signature& signature);

}  // namespace detail
}  // namespace ndcl
