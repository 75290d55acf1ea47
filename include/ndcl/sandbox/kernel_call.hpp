#pragma once

#include <concepts>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ndcl/core/parameters.hpp"
#include "ndcl/data/xdata.hpp"
#include "ndcl/runtime/clapp.hpp"

#pragma GCC visibility push(default)
namespace ndcl {

/// What a kernel's parameter is given: text as on the command line, or an array in memory.
struct KernelValue {
  KernelValue() = default;
  KernelValue(std::string words) : text(std::move(words)) {}
  KernelValue(const char* words) : text(words) {}
  template <std::integral T>
  KernelValue(T number) : text(std::to_string(number)) {}
  template <std::floating_point T>
  KernelValue(T number) : text(detail::format_number(number)) {}
  KernelValue(XData array) : data(std::make_shared<const XData>(std::move(array))) {}
  KernelValue(NDArray array) : KernelValue(XData(std::move(array))) {}

  std::string text;
  /// Null if it is text.
  std::shared_ptr<const XData> data;
};

template <>
struct ParameterType<KernelValue> {
  static KernelValue parse(std::string_view text, Limits /*unused*/) { return std::string(text); }
  static std::string format(const KernelValue& value);
  static std::string describe(Limits /*unused*/) { return "numbers, expressions or an array"; }
};

/// A kernel in a .cl file, and all that a launch of it needs. docs/sandbox.md says what each kind
/// of parameter takes.
struct KernelCall {
  static constexpr auto step = "kernel";
  static constexpr auto summary = "Your own kernel, from a .cl file or from its source.";

  std::string file{};
  /// Needed if the file has several kernels.
  std::string name{};
  /// By the parameter's name. An array may also have NAME.shape, NAME.dtype, NAME.from and
  /// NAME.seed.
  std::map<std::string, KernelValue> arguments{};
  Defines defines{};
  /// Folders in which to look for an #include.
  std::vector<std::string> include{};
  /// Up to three expressions each, with commas between them.
  std::string global{};
  std::string local{};
  /// In place of the file.
  std::string source{};
  /// They follow the file in one program.
  std::vector<std::string> more_files{};
  /// For the compiler, as in "-cl-fast-relaxed-math -DN=4".
  std::string build_options{};
  /// Whether the kernel has an array's last axis varying fastest, as C and NumPy do.
  bool row_major = false;

  /// An expression for the number of launches, in which `pass` counts from 0.
  std::string repeat{};
  /// Two arrays, as in "src,dst", that change places after each of those but the last.
  std::string swap{};
  /// The kernels that a Sandbox runs next. An argument @NAME is an earlier one's. Each has this
  /// call's macros, options and order too, and its files unless it names others.
  std::vector<KernelCall> then{};

  void declare(Parameters& parameters);
};

/// Writes a kernel that works, to start from, and names it after the file. Throws FileError rather
/// than replace a file.
void write_starter_kernel(const std::string& file);

}  // namespace ndcl
#pragma GCC visibility pop
