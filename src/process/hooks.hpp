#pragma once

#include <string>
#include <vector>

#include <map>
#include "ndcl/process/pointwise.hpp"

namespace ndcl::detail {

/// The pointwise functions folded into one pass, as OpenCL C. They give its kernel
///
///     loaded_t load_hook(input_t x, ulong index HOOK_PARAMETERS)
///     output_t store_hook(result_t x, ulong index HOOK_PARAMETERS)
///
/// The kernel's parameters end in HOOK_PARAMETERS, and it hands them on as HOOK_ARGUMENTS.
class Hooks {
 public:
  Hooks(const ArraySpec& input, const std::vector<Pointwise>& load, const ArraySpec& result,
        const std::vector<Pointwise>& store);

  /// The arrays in memory.
  [[nodiscard]] const ArraySpec& input() const { return input_; }
  [[nodiscard]] const ArraySpec& output() const { return output_; }

  /// The size of the largest element type that the kernel moves or works in.
  [[nodiscard]] std::size_t widest_element() const { return widest_element_; }

  /// After how many elements the largest array that is broadcast repeats; 0 if none does.
  [[nodiscard]] std::size_t period() const { return period_; }

  [[nodiscard]] const std::string& source() const { return source_; }

  /// They refer to `arrays`.
  [[nodiscard]] const std::vector<Argument>& arguments() const { return arguments_; }
  [[nodiscard]] const std::vector<std::shared_ptr<const NDArray>>& arrays() const {
    return arrays_;
  }

 private:
  std::string add_chain(std::string_view hook, ArraySpec spec, const std::vector<Pointwise>& chain,
                        std::string call);
  std::string add_array(const std::string& name, const std::shared_ptr<const NDArray>& array,
                        const Shape& shape);
  std::string add_parameter(const std::string& type, const std::string& name,
                            const Argument& argument);

  ArraySpec input_;
  ArraySpec output_;
  std::size_t widest_element_;
  std::size_t period_ = 0;
  std::map<std::string, std::vector<std::string>> numbers_;
  std::string source_;
  std::string parameter_list_;
  std::string argument_list_;
  std::vector<Argument> arguments_;
  std::vector<std::shared_ptr<const NDArray>> arrays_;
};

/// The most kernel arguments that a function needs on an array of this shape.
std::size_t argument_count(const Pointwise& function, const Shape& shape);

/// A number as an argument of exactly the real type `dtype`, rounded and saturated to fit.
Argument typed_number(DType dtype, double value);

}  // namespace ndcl::detail
