#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "runtime/signature.hpp"

namespace ndcl {

/// Checks the arguments of one launch and sets them. Keep it until the kernel is enqueued: a kernel
/// does not hold on to its memory objects before that.
class ArgumentBinder {
 public:
  ArgumentBinder(cl_kernel kernel, const detail::Signature& signature, const Stream& stream,
                 std::span<const Argument> arguments);

 private:
  using Parameter = detail::KernelParameter;

  void bind(cl_uint index, const Argument::Number& number) const;
  void bind(cl_uint index, const Argument::Bytes& bytes) const;
  void bind(cl_uint index, const Shape* shape) const;
  void bind(cl_uint index, const cl::Memory* memory) const;
  void bind(cl_uint index, const cl::Sampler* sampler) const;
  void bind(cl_uint index, cl::LocalSpaceArg local) const;
  /// Only checks; `acquire` does the rest.
  void bind(cl_uint index, const detail::ArrayArgument& array) const;
  void acquire(cl_uint index, const detail::ArrayArgument& array, const Stream& stream);

  void set(cl_uint index, std::size_t size, const void* value) const;
  void expect(cl_uint index, Parameter::Kind kind, std::string_view given) const;
  [[noreturn]] void refuse(cl_uint index, std::string_view given) const;

  cl_kernel kernel_;
  const detail::Signature& signature_;
  std::vector<cl::Memory> held_;
};

}  // namespace ndcl
