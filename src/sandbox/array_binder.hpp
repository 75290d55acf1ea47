#pragma once

#include "sandbox/binding.hpp"

namespace ndcl::detail {

/// Works out the shape, type and values of each array of a call, and adds them to `bound`.
class ArrayBinder {
 public:
  ArrayBinder(const KernelCall& call, const KernelSource& source, const KernelInterface& interface,
              Inputs& inputs, Scope& scope, BoundCall& bound)
      : call_(call),
        source_(source),
        interface_(interface),
        inputs_(inputs),
        scope_(scope),
        bound_(bound) {}

  void bind_all(const std::optional<ArraySpec>& piped);

 private:
  [[nodiscard]] const KernelValue* initial_value(const KernelParameter& parameter) const;
  [[nodiscard]] std::size_t piped_parameter() const;
  [[nodiscard]] DType element_type(const KernelParameter& parameter, std::optional<DType> asked,
                                   std::optional<DType> given) const;
  void add_input(std::size_t index, const std::optional<ArraySpec>& piped);
  void add_output(std::size_t index);
  BoundArray& add(std::size_t index, const ArraySpec& spec);
  void set_location(BoundArray& output) const;

  const KernelCall& call_;
  const KernelSource& source_;
  const KernelInterface& interface_;
  Inputs& inputs_;
  Scope& scope_;
  BoundCall& bound_;
};

}  // namespace ndcl::detail
