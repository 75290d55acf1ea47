#include "io/mat/node.hpp"

#include <fmt/format.h>

#include "core/promotion.hpp"
#include "io/location.hpp"
#include "ndcl/core/error.hpp"

namespace ndcl {
namespace {

constexpr std::size_t max_nesting = 100;
constexpr std::size_t max_nodes = 4'000'000;

}  // namespace

VariableInfo describe_other(std::span<const std::size_t> lengths, std::string_view kind) {
  while (lengths.size() > Shape::max_rank && lengths.back() == 1)
    lengths = lengths.first(lengths.size() - 1);
  try {
    return {"", Shape(lengths), std::nullopt, std::string(kind)};
  } catch (const UsageError&) {
    return {"", {}, std::nullopt, "array beyond 16 axes or 2^56 elements"};
  }
}

VariableInfo describe_numeric(std::span<const std::size_t> lengths, DType component,
                              bool is_logical, bool is_complex) {
  VariableInfo info = describe_other(lengths, "numeric");
  if (info.kind != "numeric") return info;
  info.dtype = is_logical && size_of(component) == 1 ? DType::boolean : component;
  if (is_complex) info.dtype = complex_type(component);
  return info;
}

void MatLimits::admit(std::size_t nodes, std::size_t depth) {
  nodes_ += nodes;
  if (depth > max_nesting || nodes_ > max_nodes) {
    refuse_read(path_,
                fmt::format("its structs and cells nest deeper than {} or hold more than {} items",
                            max_nesting, max_nodes));
  }
}

}  // namespace ndcl
