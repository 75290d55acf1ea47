#pragma once

#include <map>
#include <string>

#include "ndcl/engines/stencil.hpp"

#pragma GCC visibility push(default)
namespace ndcl {

struct StencilOptions {
  static constexpr auto step = "stencil";
  static constexpr auto summary = "Your own function of a window, in OpenCL C.";

  Lengths<int> size = 3;
  std::string code{};
  std::string file{};
  PerAxis<Border> border = Border::reflect;
  double cval = 0;
  Axes axes{};
  /// Further variables of the code.
  std::map<std::string, double> numbers{};

  void declare(Parameters& parameters);
};

/// See `WindowFunction` for the code.
class Stencil final : public WindowStep<StencilOptions, Stencil> {
 public:
  /// Reads a `file` now, and has its text as the `code` from then on. Throws FileError.
  explicit Stencil(Options options);

 private:
  [[nodiscard]] WindowFunction function(const ArraySpec& input) const override;
};

}  // namespace ndcl
#pragma GCC visibility pop
