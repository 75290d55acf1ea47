#include <fmt/format.h>

#include "file_options.hpp"
#include "ndcl/data/difference.hpp"

namespace ndcl::cli {
namespace {

/// Formats whose axes have fixed meanings add axes of length 1 in between.
bool have_one_shape(const XData& a, const XData& b) {
  const bool are_named = !a.geometry().axes.empty() && !b.geometry().axes.empty();
  return are_named ? agree_when_squeezed(a.array().shape(), b.array().shape())
                   : a.array().shape() == b.array().shape();
}

ExitStatus compare_files(const Arguments& arguments) {
  const double tolerance = arguments.get("--tol", 0.0, {.min = 0});
  const LoadOptions options = load_options(arguments, {arguments.text("A"), arguments.text("B")});
  const XData first = load(arguments.text("A"), options);
  const XData second = load(arguments.text("B"), options);
  const NDArray& a = first.array();
  const NDArray& b = second.array();
  if (!have_one_shape(first, second)) {
    fmt::print("differ: A is {} and B is {}\n", to_string(a.shape()), to_string(b.shape()));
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
