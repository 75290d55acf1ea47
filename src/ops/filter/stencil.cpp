#include "ndcl/ops/filter/stencil.hpp"

#include <fmt/format.h>

#include <fstream>

#include "engines/code/translation.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/core/path.hpp"
#include "ops/declarations.hpp"

namespace ndcl {
namespace {

const Builtin<Stencil> stencil_step(Subject::sandbox);

StencilOptions with_code(StencilOptions options) {
  if (options.code.empty() == options.file.empty())
    throw UsageError("stencil needs either code=... or file=...");
  if (options.file.empty()) return options;

  // One byte more than is allowed is enough to refuse it.
  std::ifstream file(path_of(options.file), std::ios::binary);
  options.code.resize(max_code_bytes + 1);
  file.read(options.code.data(), std::ssize(options.code));
  options.code.resize(static_cast<std::size_t>(file.gcount()));
  if (options.code.empty())
    throw FileError(fmt::format("cannot read '{}': it is absent or empty", options.file));
  if (options.code.starts_with("\xef\xbb\xbf")) options.code.replace(0, 3, "   ");
  options.file.clear();
  return options;
}

}  // namespace

void StencilOptions::declare(Parameters& parameters) {
  declare_size(parameters, size);
  parameters.add(
      "code", code,
      "An expression, or statements with a return, in x, at(i, j, ...), tap(n) and taps.");
  parameters.add("file", file, "A file with that code.");
  declare_border(parameters, border, cval);
  // The numbers of taps follow the order of the axes.
  declare_axes(parameters, axes).is_all_about_axes = code.find("tap") == std::string::npos;
  parameters.add_family("", numbers, "A variable of the code.");
}

Stencil::Stencil(Options options) : WindowStep(with_code(std::move(options))) {}

WindowFunction Stencil::function(const ArraySpec& input) const {
  const auto& [size, code, file, border, cval, axes, numbers] = options();
  return {Options::step, box_windows(input.shape, size, border, axes), code, axes, numbers, cval};
}

}  // namespace ndcl
