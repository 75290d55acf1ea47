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

ExitStatus show_steps(const Arguments& arguments) {
  const Registry registry = Registry::builtin();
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
          {{"STEP", Option::optional, "A step's name"}},
          show_steps};
}

}  // namespace ndcl::cli
