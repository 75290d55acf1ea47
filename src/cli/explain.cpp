#include "cli/explain.hpp"

#include <fmt/format.h>

#include "cli/table.hpp"
#include "core/text.hpp"

namespace ndcl::cli {

ExitStatus explain(const Plan& plan, const Arguments& arguments) {
  const auto array = [](const ArraySpec& spec) {
    return fmt::format("{} ({})", to_string(spec), format_bytes(spec.bytes()));
  };
  Table table{{"pass", "steps", "reads", "writes"}};
  for (const Plan::Pass& pass : plan.passes()) {
    table.push_back(
        {std::to_string(table.size()), pass.description, array(pass.input), array(pass.output)});
  }
  print_table(table);
  fmt::print("device memory: {} = input {} + output {} + scratch {}\n",
             format_bytes(plan.input().bytes() + plan.output().bytes() + plan.scratch_bytes()),
             format_bytes(plan.input().bytes()), format_bytes(plan.output().bytes()),
             format_bytes(plan.scratch_bytes()));

  for (std::size_t i = 0; arguments.has("--source") && i < plan.passes().size(); ++i) {
    fmt::print("\n// Pass {}: {}\n{}", i + 1, plan.passes()[i].description,
               plan.passes()[i].source);
  }
  return done;
}

}  // namespace ndcl::cli
