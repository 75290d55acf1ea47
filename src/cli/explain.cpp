#include "explain.hpp"

#include <fmt/format.h>

#include "ndcl/core/text.hpp"
#include "table.hpp"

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
  const auto total = [](const ArraySpec& first, const std::map<std::string, ArraySpec>& named) {
    std::size_t bytes = first.bytes();
    for (const auto& [name, spec] : named) bytes += spec.bytes();
    return bytes;
  };
  const std::size_t inputs = total(plan.input(), plan.named_inputs());
  const std::size_t outputs = total(plan.output(), plan.named_outputs());
  fmt::print("device memory: {} = input {} + output {} + scratch {}\n",
             format_bytes(inputs + outputs + plan.scratch_bytes()), format_bytes(inputs),
             format_bytes(outputs), format_bytes(plan.scratch_bytes()));
  for (std::size_t i = 0; arguments.has("--source") && i < plan.passes().size(); ++i) {
    fmt::print("\n// Pass {}: {}\n{}", i + 1, plan.passes()[i].description,
               plan.passes()[i].source);
  }
  return done;
}

}  // namespace ndcl::cli
