#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/program_cache.hpp"
#include "sandbox/code/kernel_source.hpp"
#include "sandbox/code/usage.hpp"

namespace ndcl::detail {

/// A built-in scalar or vector.
struct NumberType {
  /// It is float32 for half precision.
  DType component;
  std::size_t lanes = 1;
  bool is_half = false;

  /// Unset for any other type.
  static std::optional<NumberType> named(const std::string& type);
  [[nodiscard]] std::size_t lane_bytes() const { return is_half ? 2 : size_of(component); }
  /// A vector of three takes the room of four.
  [[nodiscard]] std::size_t bytes() const { return lane_bytes() * (lanes == 3 ? 4 : lanes); }
};

/// A struct's field that holds numbers, such as "weights" or "origin.x".
struct StructField {
  std::string path;
  NumberType type;
  bool is_array = false;
  /// These two are known only if the call gives a field.
  std::size_t offset = 0;
  std::size_t count = 1;
};

/// A parameter with all that the compiler and the source tell about it.
struct UserParameter : KernelParameter {
  using KernelParameter::KernelParameter;

  [[nodiscard]] const std::string& name() const { return declared.name; }
  [[nodiscard]] bool is_array() const { return kind == Kind::buffer || kind == Kind::image; }
  /// Declared so, or never written.
  [[nodiscard]] bool is_input() const { return declared.is_read_only || !usage.writes; }

  /// That of its value, or of what it points to, behind any typedefs.
  std::optional<NumberType> number;
  std::size_t unit_bytes = 1;
  std::vector<StructField> fields;
  bool is_given_by_field = false;
  ArrayUsage usage;
};

/// One kernel of a sequence, built.
struct UserKernel {
  /// Takes a source and options for the compiler, and throws BuildError.
  using Build =
      std::function<std::shared_ptr<const BuiltProgram>(const std::string&, const std::string&)>;

  /// `own` is one of `sequence_of`. Throws BuildError, FileError or UsageError.
  UserKernel(const CLapp& app, KernelCall own, const Build& build);

  /// It takes any argument that the binding has let pass, and only reads the inputs.
  [[nodiscard]] Kernel instance(const CLapp& app, const BuiltProgram& built) const;

  /// With the language among its options, if OpenCL C 1.2 would not do.
  KernelCall call;
  KernelSource source;
  std::shared_ptr<const BuiltProgram> program;
  Signature signature;
  std::vector<UserParameter> parameters;
  /// From reqd_work_group_size.
  std::optional<Shape> required_group;
  /// See `grid_axes`.
  std::size_t axes = 1;
  std::vector<std::string> notes;
};

}  // namespace ndcl::detail
