#include "io/variable_choice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "io/location.hpp"
#include "ndcl/core/path.hpp"

namespace ndcl {
namespace {

constexpr std::size_t most_listed = 30;

bool is_top_level(const VariableInfo& variable) {
  return variable.name.find_first_of(".({") == std::string::npos;
}

/// 0 for a scalar or an empty array, 1 for a vector, 2 for anything larger.
std::ptrdiff_t extent_of(const VariableInfo& variable) {
  if (variable.shape.count() == 0) return 0;
  return std::min<std::ptrdiff_t>(
      2, std::ranges::count_if(variable.shape, [](std::size_t n) { return n > 1; }));
}

/// Lower is likelier to be the data. A scalar beside a struct is a setting, not the data.
int rank_as_default(const VariableInfo& variable) {
  if (is_top_level(variable)) return extent_of(variable) == 2 ? 0 : 2;
  return extent_of(variable) == 2 ? 1 : 3;
}

/// A vector at the top may well be the data, and so may an array in a struct unless it is smaller
/// than one at the top, as a header's matrix is.
bool competes(const VariableInfo& variable, const VariableInfo& best) {
  const int rank = rank_as_default(variable);
  if (rank == rank_as_default(best)) return true;
  if (rank == 1) return variable.shape.count() >= best.shape.count();
  return rank_as_default(best) == 1 && is_top_level(variable) && extent_of(variable) == 1;
}

}  // namespace

std::string default_variable(const std::filesystem::path& path,
                             const std::vector<VariableInfo>& variables) {
  std::vector<VariableInfo> numeric;
  std::ranges::copy_if(variables, std::back_inserter(numeric),
                       [](const auto& variable) { return variable.dtype.has_value(); });
  if (numeric.empty()) refuse_variable(path, "it holds no numeric array", variables);

  const VariableInfo best = *std::ranges::min_element(numeric, {}, rank_as_default);
  std::erase_if(numeric, [&](const VariableInfo& variable) { return !competes(variable, best); });
  if (numeric.size() > 1) refuse_variable(path, "it holds several arrays", numeric);
  return numeric.front().name;
}

void refuse_variable(const std::filesystem::path& path, const std::string& cause,
                     const std::vector<VariableInfo>& variables) {
  if (variables.empty()) refuse_read(path, "it holds no variables");
  const bool has_choice = std::ranges::any_of(
      variables, [](const auto& variable) { return variable.dtype.has_value(); });
  std::string message =
      has_choice ? fmt::format("{}. Name a numeric one as {}:NAME:", cause, text_of(path))
                 : cause + ". It holds:";
  for (std::size_t i = 0; i < std::min(variables.size(), most_listed); ++i) {
    const VariableInfo& variable = variables[i];
    message += fmt::format("\n  {}  {} {}", variable.name, to_string(variable.shape),
                           variable.dtype ? name_of(*variable.dtype) : variable.kind);
  }
  if (variables.size() > most_listed)
    message += fmt::format("\n  and {} more", variables.size() - most_listed);
  refuse_read(path, message);
}

}  // namespace ndcl
