#pragma once

#include "command.hpp"
#include "ndcl/process/plan.hpp"

namespace ndcl::cli {

inline Option explain_option() {
  return {"--explain", Option::flag, "Show the passes and their memory, and run nothing"};
}

inline Option source_option() {
  return {"--source", Option::flag, "The same, with the OpenCL C generated for each pass"};
}

inline bool wants_explanation(const Arguments& arguments) {
  return arguments.has("--explain") || arguments.has("--source");
}

ExitStatus explain(const Plan& plan, const Arguments& arguments);

}  // namespace ndcl::cli
