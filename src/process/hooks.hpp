#pragma once

#include <initializer_list>
#include <string>
#include <vector>

#include "ndcl/process/plan_builder.hpp"

namespace ndcl::detail {

/// The pointwise functions folded into one pass, as OpenCL C. They give its kernel
///
///     loaded_t load_hook(input_t x, ulong index HOOK_PARAMETERS)
///     output_t store_hook(result_t x, ulong index HOOK_PARAMETERS)
///
/// The kernel's parameters end in HOOK_PARAMETERS, and it hands them on as HOOK_ARGUMENTS.
class Hooks {
 public:
  Hooks(const ArraySpec& input, std::vector<Pointwise> load, const ArraySpec& result,
        std::vector<Pointwise> store);

  /// The arrays in memory.
  [[nodiscard]] const ArraySpec& input() const { return input_; }
  [[nodiscard]] const ArraySpec& output() const { return output_; }

  /// The size of the larger of the two element types in memory.
  [[nodiscard]] std::size_t widest_element() const;

  [[nodiscard]] std::string source() const;
  [[nodiscard]] std::vector<Argument> arguments() const;

 private:
  ArraySpec input_;
  ArraySpec output_;
  DType result_;
  std::vector<Pointwise> load_;
  std::vector<Pointwise> store_;
};

/// One of ndcl's kernels, built with a pass's hooks. Each work item moves `elements` elements at a
/// time through kernels/process/pack.cl.
class HookedKernel {
 public:
  /// `path` is under kernels/, and the kernel is named like the file.
  HookedKernel(const CLapp& app, const Hooks& hooks, std::string_view path, std::size_t elements,
               Defines defines);

  /// `arguments` are the kernel's own; those of the hooks follow.
  void launch(const Stream& stream, const Grid& grid, std::initializer_list<Argument> arguments);

  [[nodiscard]] std::size_t max_work_group_size() const { return kernel_.max_work_group_size(); }

 private:
  Kernel kernel_;
  std::vector<Argument> hook_arguments_;
  std::vector<Argument> arguments_;
};

/// A number as an argument of exactly the real type `dtype`, rounded and saturated to fit.
Argument typed_number(DType dtype, double value);

}  // namespace ndcl::detail
