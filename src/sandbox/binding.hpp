#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sandbox/inputs.hpp"
#include "sandbox/interface.hpp"
#include "sandbox/values.hpp"

namespace ndcl::detail {

struct BoundArray {
  std::string name;
  ArraySpec spec;
  /// The size of what the kernel's pointer points to.
  std::size_t unit_bytes = 1;
  bool is_image = false;
  bool is_output = false;
  /// It starts as the array of the pipeline that the kernel is a step of.
  bool is_piped = false;
  /// Null if it is piped, or an output that starts undefined.
  SharedData initial{};
  /// Where an output is to be saved.
  std::string location{};

  [[nodiscard]] bool has_values() const { return is_piped || initial; }
};

/// A call matched with its kernel's signature.
struct BoundCall {
  /// Those that start with values come first.
  std::vector<BoundArray> arrays;
  /// One for each parameter.
  std::vector<BoundValue> values;
  Shape global;
  std::optional<Shape> local;
  std::vector<std::string> notes;

  /// The place in `arrays` of the first output in the signature.
  [[nodiscard]] std::optional<std::size_t> first_output() const;
};

/// `piped` is the input of a step. Throws FileError, or UsageError with the signature.
BoundCall bind_call(const KernelCall& call, const KernelSource& source,
                    const KernelInterface& interface, Inputs& inputs,
                    const std::optional<ArraySpec>& piped = {});

}  // namespace ndcl::detail
