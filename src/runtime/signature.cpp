#include "runtime/signature.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "runtime/check.hpp"

namespace ndcl {

std::string opencl_type(DType dtype) {
  constexpr std::array names{"uchar", "char",  "short", "int",    "long",   "uchar",  "ushort",
                             "uint",  "ulong", "float", "double", "float2", "double2"};
  return names.at(static_cast<std::size_t>(dtype));
}

namespace detail {
namespace {

constexpr std::array image_type_names{"image1d_t", "image2d_t", "image3d_t", "image2d_array_t"};

ParameterDeclaration read_declaration(cl_kernel kernel, cl_uint index) {
  const auto space =
      query<cl_uint>(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER);
  const auto access =
      query<cl_uint>(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER);
  const auto qualifiers =
      query<cl_bitfield>(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER);
  const std::string name = query_text(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_NAME);
  // PoCL's macros rename whatever is called like a built-in function.
  return {.name = name.starts_with("_cl_") ? name.substr(4) : name,
          .type_name = query_text(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_NAME),
          .address_space = space,
          .is_read_only = space == CL_KERNEL_ARG_ADDRESS_CONSTANT ||
                          access == CL_KERNEL_ARG_ACCESS_READ_ONLY ||
                          (qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0};
}

std::string_view qualifiers_of(const KernelParameter& parameter) {
  const bool is_read_only = parameter.declared.is_read_only;
  switch (parameter.kind) {
    case KernelParameter::Kind::image:
      return is_read_only ? "read_only " : "write_only ";
    case KernelParameter::Kind::local:
      return "local ";
    case KernelParameter::Kind::buffer:
      if (parameter.declared.address_space == CL_KERNEL_ARG_ADDRESS_CONSTANT) return "constant ";
      return is_read_only ? "global const " : "global ";
    default:
      return "";
  }
}

}  // namespace

KernelParameter::KernelParameter(ParameterDeclaration declaration)
    : declared(std::move(declaration)) {
  std::string_view type = declared.type_name;
  if (type.ends_with('*')) {
    kind = declared.address_space == CL_KERNEL_ARG_ADDRESS_LOCAL ? Kind::local : Kind::buffer;
    type = type.substr(0, type.find_last_not_of("* ") + 1);
  } else if (type == "ndcl_shape") {
    kind = Kind::shape;
  } else if (type == "sampler_t") {
    kind = Kind::sampler;
  }
  for (std::size_t i = 0; i < image_type_names.size(); ++i) {
    if (!type.ends_with(image_type_names.at(i))) continue;
    kind = Kind::image;
    image_type = static_cast<ImageType>(i);
  }

  const std::string_view base = type.substr(0, type.find_last_not_of("0123456789") + 1);
  const std::string_view suffix = type.substr(base.size());
  const auto is_vector = [&](std::string_view width) { return suffix == width; };
  if (!suffix.empty() && std::ranges::none_of(std::array{"2", "3", "4", "8", "16"}, is_vector))
    return;
  for (auto i = static_cast<int>(DType::int8); i <= static_cast<int>(DType::float64); ++i) {
    if (base != opencl_type(static_cast<DType>(i))) continue;
    component = static_cast<DType>(i);
    // A vector of three takes the room of four.
    if (!suffix.empty()) lanes = suffix == "3" ? 4 : std::stoul(std::string(suffix));
  }
}

std::vector<Signature> read_signatures(const cl::Program& program) {
  std::vector<Signature> signatures;
  const std::string names = query_text(clGetProgramInfo, program(), CL_PROGRAM_KERNEL_NAMES);
  for (const std::string_view name : split(names, ';')) {
    if (name.empty()) continue;
    Signature& signature = signatures.emplace_back(Signature{std::string(name), {}});
    const cl::Kernel kernel(clCreateKernel(program(), signature.name.c_str(), nullptr));
    // A simulator may lack what one kernel calls. `Program::kernel` fails for that one alone.
    if (kernel() == nullptr) continue;
    const auto count = query<cl_uint>(clGetKernelInfo, kernel(), CL_KERNEL_NUM_ARGS);
    for (cl_uint index = 0; index < count; ++index) {
      signature.parameters.emplace_back(read_declaration(kernel(), index));
    }
  }
  return signatures;
}

std::string to_string(const Signature& signature) {
  std::vector<std::string> parameters;
  parameters.reserve(signature.parameters.size());
  for (const KernelParameter& parameter : signature.parameters) {
    parameters.push_back(fmt::format("{}{} {}", qualifiers_of(parameter),
                                     parameter.declared.type_name, parameter.declared.name));
  }
  return fmt::format("{}({})", signature.name, fmt::join(parameters, ", "));
}

}  // namespace detail
}  // namespace ndcl
