#include <fmt/format.h>

#include "cli/file_options.hpp"
#include "cli/in_out.hpp"

namespace ndcl::cli {
namespace {

ExitStatus convert_file(const Arguments& arguments) {
  const InOut files(arguments.text("IN"), arguments.text("OUT"),
                    load_options(arguments, arguments.list("IN")), save_options(arguments));
  files.confirm(Overwriting(arguments));
  files.save(files.input().load_with_geometry());
  fmt::print(stderr, "wrote {}\n", files.describe(files.input().spec));
  return done;
}

}  // namespace

Command convert_command() {
  return {"convert", "Copy an array into a file of another format", InOut::around({}),
          convert_file};
}

}  // namespace ndcl::cli
