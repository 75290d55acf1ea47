#include "engines/window_formula.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/axis_list.hpp"
#include "engines/axis_window.hpp"
#include "engines/code/translation.hpp"
#include "process/step_builder.hpp"
#include "runtime/signature.hpp"

namespace ndcl {
namespace {

/// As many as a sweep takes well.
constexpr std::size_t most_neighbours = 27;
constexpr std::ptrdiff_t most_window_axes = 3;

using Distances = std::vector<std::int64_t>;

/// Those of the call whose bracket is that token, if they are single digits with or without a sign.
/// The call's other tokens are left empty.
std::optional<Distances> take_distances(std::vector<Token>::iterator token) {
  Distances distances;
  while (std::exchange(token->text, "") != ")") {
    const bool is_negative = (++token)->text == "-";
    if (is_negative) (token++)->text.clear();
    if (token->kind != Token::whole || token->text.size() != 1) return {};
    distances.push_back(std::stol(std::exchange(token->text, "")) * (is_negative ? -1 : 1));
    if ((++token)->text != "," && token->text != ")") return {};
  }
  return distances;
}

/// Puts a name in the place of each call of `at`, and gives the shift along each axis for it.
std::optional<std::map<std::string, Distances>> name_neighbours(std::vector<Token>& tokens,
                                                                const Windows& windows,
                                                                const Axes& listed) {
  const std::vector<std::size_t> axes = listed_axes(listed);
  std::map<Distances, std::string> names{{Distances(windows.size()), "x"}};
  for (auto token = tokens.begin(); token + 1 != tokens.end(); ++token) {
    if (token->text == "tap" || token->text == "taps") return {};
    if (token->text != "at" || token[1].text != "(") continue;
    const std::optional<Distances> distances = take_distances(token + 1);
    if (!distances) return {};
    Distances shifts(windows.size());
    for (std::size_t i = 0; const std::int64_t distance : *distances) {
      const std::size_t axis = axes.empty() ? i++ : axes[i++];
      const std::size_t reach = distance < 0 ? windows[axis].before : windows[axis].after;
      if (std::cmp_greater(std::abs(distance), reach)) return {};
      shifts[axis] = distance;
    }
    token->text = names.try_emplace(shifts, fmt::format("ndcl_tap{}", names.size())).first->second;
  }
  if (names.size() > most_neighbours) return {};
  std::map<std::string, Distances> neighbours;
  for (const auto& [shifts, name] : names) neighbours[name] = shifts;
  return neighbours;
}

}  // namespace

bool add_as_formula(PlanBuilder& builder, const WindowFunction& function, const Windows& windows) {
  const auto [shape, dtype] = builder.spec();
  std::vector<Token> tokens = tokens_for(function.description, function.code, dtype);
  for (const auto& [name, value] : function.numbers)
    replace_variable(tokens, name, "number_" + name);
  const bool has_constant = std::ranges::count(windows, Border::constant, &AxisWindow::border) > 0;
  if (is_complex(dtype) || std::ranges::count(tokens, "return", &Token::text) > 0 ||
      std::ranges::count_if(windows, &AxisWindow::filters) > most_window_axes ||
      (shrinks(windows) && has_constant) || shape.count() == 0)
    return false;
  const auto neighbours = name_neighbours(tokens, windows, function.axes);
  if (!neighbours) return false;
  std::erase_if(tokens, [](const Token& token) { return token.text.empty() || token.text == ";"; });
  tokens.push_back({Token::sign, "", ""});

  detail::StepBuilder& step = detail::StepBuilder::of(builder);
  detail::Planner& planner = step.planner();
  const std::string expression = translate_code(function.description, tokens, dtype).expression;
  fusion::Formula formula{.description = function.description,
                          .output = dtype,
                          .expression = fmt::format("(\n#line 1 \"stencil\"\n{}\n)", expression),
                          .statements = fmt::format("typedef {} real;", opencl_type(dtype))};
  std::vector<fusion::Value> inputs;
  for (const auto& [name, shifts] : *neighbours) {
    std::vector<fusion::ViewAxis> axes;
    for (std::size_t axis = 0; axis < windows.size(); ++axis) {
      const Border border = windows[axis].border;
      axes.push_back({shape[axis], shape[axis], shape.stride(axis), shifts[axis], 1,
                      border == Border::shrink ? Border::constant : border});
    }
    std::vector shown{step.value()};
    if (has_constant || shrinks(windows))
      shown.push_back(
          planner.number(fusion::rounded_to(dtype, has_constant ? function.cval : NAN)));
    formula.parameters.push_back({name, dtype});
    inputs.push_back(planner.view("", std::move(axes), shape, std::move(shown)));
  }
  for (const auto& [name, value] : function.numbers) {
    formula.parameters.push_back({"number_" + name, dtype});
    inputs.push_back(planner.number(fusion::rounded_to(dtype, value)));
  }
  step.go_on_from(
      planner.function(std::make_shared<fusion::Formula>(std::move(formula)), std::move(inputs)));
  return true;
}

}  // namespace ndcl
