#include <fmt/format.h>

#include "file_options.hpp"
#include "ndcl/data/difference.hpp"

namespace ndcl::cli {
namespace {

ExitStatus compare_files(const Arguments& arguments) {
  const double tolerance = arguments.get("--tol", 0.0, {.min = 0});
  const LoadOptions options = load_options(arguments, {arguments.text("A"), arguments.text("B")});
  const XData first = load(arguments.text("A"), options);
  const XData second = load(arguments.text("B"), options);
  const NDArray& b = second.array();
  NDArray a;
  try {
    a = laid_out_like(first, {b.spec(), second.geometry()});
  } catch (const UsageError& cause) {
    fmt::print("differ: taking B as the data and A as its operand, {}\n", cause.what());
    return failed;
  }
  if (a.shape() != b.shape()) {
    fmt::print("differ: A is {} and B is {}\n", to_string(first.array().shape()),
               to_string(b.shape()));
    return failed;
  }

  const Difference difference(a, b, tolerance);
  if (difference.worst.empty()) {
    fmt::print("equal: {} elements\n", a.count());
    return done;
  }
  if (difference.count == 0) {
    fmt::print("equal within {}: {} elements\n", tolerance, a.count());
  } else {
    fmt::print("differ: {} of {} elements\n", difference.count, a.count());
  }
  fmt::print("{}\n", difference.worst);
  return difference.count == 0 ? done : failed;
}

}  // namespace

Command compare_command() {
  return {"compare", "Compare two arrays; exit with 1 if they differ",
          with_load_options(
              {{"A", Option::required, "PATH or PATH:NAME"},
               {"B", Option::required, "The reference, PATH or PATH:NAME"},
               {"--tol", Option::optional,
                "The difference allowed, as a share of B's largest magnitude; by default 0"}}),
          compare_files};
}

}  // namespace ndcl::cli
