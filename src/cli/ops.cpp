#include <fmt/format.h>

#include <cmath>

#include "command.hpp"
#include "json.hpp"
#include "ndcl/process/registry.hpp"
#include "table.hpp"

namespace ndcl::cli {
namespace {

void describe(const StepInfo& step) {
  fmt::print("{}: {}\n", step.name, step.summary);
  for (const StepInfo::Parameter& one : step.parameters) {
    const std::string value = one.required                ? " (required)"
                              : one.default_value.empty() ? ""
                                                          : "=" + one.default_value;
    fmt::print("\n  {}{}\n      {}\n      Takes {}.\n", one.name, value, one.help, one.accepts);
  }
}

void print_reference(const Registry& registry) {
  fmt::print(
      "# Steps\n\n`ndcl ops --markdown` writes this page from the steps' declarations. "
      "[filters.md](filters.md) has what\nthey share: windows, borders, types and limits.\n");
  for (const StepInfo& step : registry.steps()) {
    fmt::print("\n## {}\n\n{}\n", step.name, step.summary);
    if (!step.parameters.empty())
      fmt::print("\n| Parameter | Default | Takes | Meaning |\n|---|---|---|---|\n");
    for (const StepInfo::Parameter& one : step.parameters) {
      fmt::print("| `{}` | {} | {} | {} |\n", one.name,
                 one.required ? "required" : one.default_value, one.accepts, one.help);
    }
  }
}

/// JSON has no infinity, so that turns into null.
Json number_json(double number) {
  const bool is_whole = number == std::trunc(number) && std::abs(number) < 0x1p53;
  return is_whole ? Json(static_cast<std::int64_t>(number)) : Json(number);
}

Json value_json(const ParameterValue& value) {
  if (const auto* const flag = value.get_if<bool>()) return *flag;
  if (const auto* const number = value.get_if<double>()) return number_json(*number);
  if (const auto* const list = value.get_if<ParameterValue::List>()) {
    Json items = Json::array();
    for (const ParameterValue& item : *list) items.push_back(value_json(item));
    return items;
  }
  return value.is_set() ? Json(to_string(value)) : Json();
}

Json step_json(const StepInfo& step) {
  Json parameters = Json::array();
  for (const StepInfo::Parameter& one : step.parameters) {
    parameters.push_back({{"name", one.name},
                          {"kind", name_of(one.kind)},
                          {"is_list", one.is_list},
                          {"required", one.required},
                          {"default", value_json(one.initial)},
                          {"min", number_json(one.limits.min)},
                          {"max", number_json(one.limits.max)},
                          {"choices", one.choices},
                          {"accepts", one.accepts},
                          {"help", one.help}});
  }
  return {{"name", step.name},
          {"summary", step.summary},
          {"takes_kspace", step.takes_kspace},
          {"parameters", parameters}};
}

ExitStatus show_steps(const Arguments& arguments) {
  const Registry registry = Registry::builtin();
  if (arguments.has("--markdown")) {
    print_reference(registry);
    return done;
  }
  if (arguments.has("STEP")) {
    const StepInfo& step = registry.find(arguments.text("STEP"));
    arguments.has("--json") ? print_json(step_json(step)) : describe(step);
    return done;
  }
  if (arguments.has("--json")) {
    Json steps = Json::array();
    for (const StepInfo& step : registry.steps()) steps.push_back(step_json(step));
    print_json(steps);
    return done;
  }
  Table table;
  for (const StepInfo& step : registry.steps()) table.push_back({step.name, step.summary});
  print_table(table);
  return done;
}

}  // namespace

Command ops_command() {
  return {"ops",
          "List the steps, or the parameters of one",
          {{"STEP", Option::optional, "A step's name"},
           {"--markdown", Option::flag, "Print the reference page for all steps"},
           json_option()},
          show_steps};
}

}  // namespace ndcl::cli
