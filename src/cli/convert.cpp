#include <fmt/format.h>

#include "cli/in_out.hpp"

namespace ndcl::cli {
namespace {

ExitStatus convert_file(const Arguments& arguments) {
  InOut files(arguments);
  fmt::print(stderr, "wrote {}\n", files.save(files.load()));
  return done;
}

}  // namespace

Command convert_command() {
  return {"convert", "Copy an array into a file of another format", InOut::around({}),
          convert_file};
}

}  // namespace ndcl::cli
