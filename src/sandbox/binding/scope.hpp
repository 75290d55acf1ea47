#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sandbox/code/kernel_source.hpp"
#include "sandbox/expression.hpp"

namespace ndcl::detail {

/// Evaluates the expressions of a call. They may name its macros, the file's macros, its numeric
/// arguments, and lengths such as src.0, src.count, src.rank and local.0.
class Scope {
 public:
  using ShapeOf = std::function<std::optional<Shape>(const std::string& name)>;

  /// A name that means nothing here is looked up in the `earlier` kernel's scope.
  Scope(const KernelCall& call, const KernelSource& source, ShapeOf shape_of,
        Scope* earlier = nullptr)
      : call_(call), source_(source), shape_of_(std::move(shape_of)), earlier_(earlier) {}

  /// Sets `pass`, and forgets what was worked out for another.
  void begin_pass(std::size_t pass);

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
  Number defined(const std::string& name);
  Scope& earlier_with(const std::string& what, const std::string& name);

  const KernelCall& call_;
  const KernelSource& source_;
  ShapeOf shape_of_;
  Scope* earlier_;
  /// Unset while the name is being worked out.
  std::map<std::string, std::optional<Number>> known_;
};

}  // namespace ndcl::detail
