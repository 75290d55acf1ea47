#pragma once

#include "sandbox/binding/binding.hpp"

namespace ndcl::detail {

/// From its fields, or from an array of that size. Throws UsageError.
std::vector<std::byte> struct_bytes(const KernelCall& call, const UserParameter& parameter,
                                    Inputs& inputs, Scope& scope);

/// Works out the shape, type, layout and values of each array of one kernel, and adds them to
/// `bound` and its last names.
class ArrayBinder {
 public:
  ArrayBinder(const UserKernel& kernel, Inputs& inputs, Scope& scope, const BindingOptions& options,
              BoundCall& bound)
      : kernel_(kernel),
        call_(kernel.call),
        inputs_(inputs),
        scope_(scope),
        options_(options),
        bound_(bound) {}

  /// Returns the place of its first array with values, or else of its first.
  std::optional<std::size_t> bind_all();

 private:
  struct Element {
    DType dtype;
    ImageValues values = ImageValues::plain;
  };

  [[nodiscard]] const KernelValue* initial_value(const UserParameter& parameter) const;
  [[nodiscard]] const UserParameter* piped_parameter() const;
  /// `given` describes its values, or else the first input's.
  [[nodiscard]] Element element_for(const UserParameter& parameter, const ArrayRequest& request,
                                    const std::optional<ArraySpec>& given) const;
  [[nodiscard]] Element pixel_for(const UserParameter& parameter, const ArrayRequest& request,
                                  const std::optional<ArraySpec>& given) const;
  [[nodiscard]] bool is_complex_by_default(const UserParameter& parameter) const;
  [[nodiscard]] AxisOrder order_for(const UserParameter& parameter, const Shape& shape,
                                    const SharedData& data);
  void add_struct(const UserParameter& parameter);
  void share(const UserParameter& parameter, const std::string& name);
  void add_input(const UserParameter& parameter, const std::optional<ArraySpec>& piped);
  void add_output(const UserParameter& parameter);
  BoundArray& add(const UserParameter& parameter, const ArraySpec& spec, ArrayLayout layout);
  void take(const UserParameter& parameter, std::size_t index);
  void set_location(const UserParameter& parameter);

  const UserKernel& kernel_;
  const KernelCall& call_;
  Inputs& inputs_;
  Scope& scope_;
  const BindingOptions& options_;
  BoundCall& bound_;
  std::optional<std::size_t> first_;
};

}  // namespace ndcl::detail
