#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sandbox/expression.hpp"
#include "sandbox/kernel_source.hpp"

namespace ndcl::detail {

/// Evaluates the expressions of a call. They may name its macros, the file's macros, its numeric
/// arguments, and lengths such as src.0, src.count, src.rank and local.0.
class Scope {
 public:
  using ShapeOf = std::function<std::optional<Shape>(const std::string& name)>;

  Scope(const KernelCall& call, const KernelSource& source, ShapeOf shape_of)
      : call_(call), source_(source), shape_of_(std::move(shape_of)) {}

  /// Each throws UsageError, saying that the text was given for `what`. Numbers for a floating
  /// type keep the fraction of a division.
  std::vector<Number> numbers(const std::string& what, const std::string& text,
                              DType dtype = DType::int64);
  Number number(const std::string& what, const std::string& text);
  /// Lengths, or the name of an array.
  Shape shape(const std::string& what, const std::string& text);

 private:
  Number look_up(const std::string& name);
  Number length(const std::string& array, const std::string& part);
  [[nodiscard]] std::string definition(const std::string& name) const;

  const KernelCall& call_;
  const KernelSource& source_;
  ShapeOf shape_of_;
  /// Unset while the name is being worked out.
  std::map<std::string, std::optional<Number>> known_;
};

}  // namespace ndcl::detail
