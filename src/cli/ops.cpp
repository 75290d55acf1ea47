#include <fmt/format.h>

#include "cli/command.hpp"
#include "cli/table.hpp"
#include "ndcl/ops/registry.hpp"

namespace ndcl::cli {
namespace {

void describe(const StepInfo& step) {
  fmt::print("{}: {}\n", step.name, step.summary);
  for (const auto& [name, default_value, accepts, help, required] : step.parameters) {
    const std::string value = required                ? " (required)"
                              : default_value.empty() ? ""
                                                      : "=" + default_value;
    fmt::print("\n  {}{}\n      {}\n      Takes {}.\n", name, value, help, accepts);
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
    for (const auto& [name, default_value, accepts, help, required] : step.parameters) {
      fmt::print("| `{}` | {} | {} | {} |\n", name, required ? "required" : default_value, accepts,
                 help);
    }
  }
}

ExitStatus show_steps(const Arguments& arguments) {
  const Registry registry = Registry::builtin();
  if (arguments.has("--markdown")) {
    print_reference(registry);
    return done;
  }
  if (arguments.has("STEP")) {
    describe(registry.find(arguments.text("STEP")));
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
           {"--markdown", Option::flag, "Print the reference page for all steps"}},
          show_steps};
}

}  // namespace ndcl::cli
