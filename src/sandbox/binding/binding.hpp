#pragma once

#include <optional>
#include <string>
#include <vector>

#include "data/axis_order.hpp"
#include "sandbox/binding/inputs.hpp"
#include "sandbox/binding/interface.hpp"
#include "sandbox/binding/values.hpp"

namespace ndcl::detail {

/// How an array lies in a kernel's memory.
struct ArrayLayout {
  /// Empty if axis 0 varies fastest.
  AxisOrder order{};
  /// A buffer is `half` too if the kernel has float32 values in half precision.
  ImageValues values = ImageValues::plain;

  [[nodiscard]] ArraySpec stored(const ArraySpec& spec) const;
  /// From what the user has to what the kernel gets, and back.
  [[nodiscard]] NDArray encoded(const NDArray& array) const;
  [[nodiscard]] NDArray decoded(NDArray array, const Shape& shape) const;
  /// The order that undoes this one.
  [[nodiscard]] AxisOrder back() const;
};

struct BoundArray {
  std::string name;
  /// As the user has it.
  ArraySpec spec;
  ArrayLayout layout{};
  /// The size of what the first kernel's pointer points to.
  std::size_t unit_bytes = 1;
  std::optional<ImageType> image{};
  /// Whether any kernel writes it.
  bool is_output = false;
  /// An output that the last kernel to use it writes, or that is saved, and that is no scratch.
  bool is_result = false;
  bool is_scratch = false;
  /// It counts as an input only because the source seems never to write it.
  bool lacks_const = false;
  /// It starts as the array of the pipeline that the kernel is a step of.
  bool is_piped = false;
  /// Null if it is piped, or an output that starts undefined.
  SharedData initial{};
  /// The file that those values come from, and where an output is to be saved.
  std::string origin{};
  std::string location{};

  [[nodiscard]] bool has_values() const { return is_piped || initial; }
  [[nodiscard]] ArraySpec stored() const { return layout.stored(spec); }
};

struct BoundLaunch {
  /// Its place in the sequence. The passes of a kernel follow each other.
  std::size_t kernel = 0;
  /// One for each parameter.
  std::vector<BoundValue> values;
  Shape global;
  std::optional<Shape> local;
};

/// A sequence matched with its kernels' signatures.
struct BoundCall {
  /// Of each kernel's own, those that start with values come first.
  std::vector<BoundArray> arrays;
  /// For each kernel, the places in `arrays` of its parameters, as they are in its last pass.
  std::vector<std::map<std::string, std::size_t>> names;
  std::vector<BoundLaunch> launches;
  /// The place of the first output in the signature of the last kernel that has one.
  std::optional<std::size_t> first_output;
  std::vector<std::string> notes;

  /// The array that the last of the first `kernels` to have that name gives it.
  [[nodiscard]] std::optional<std::size_t> find(const std::string& name, std::size_t kernels) const;
};

struct BindingOptions {
  /// The input of a step.
  std::optional<ArraySpec> piped{};
  /// Whether a float2* holds pairs of real values unless it is given complex ones.
  bool prefers_pairs = false;
};

/// Throws FileError, or UsageError with the signature.
BoundCall bind_call(std::span<const UserKernel> kernels, Inputs& inputs,
                    const BindingOptions& options = {});

}  // namespace ndcl::detail
