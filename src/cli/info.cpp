#include "cli/command.hpp"
#include "cli/json.hpp"
#include "cli/table.hpp"
#include "core/text.hpp"
#include "io/location.hpp"
#include "io/variable_choice.hpp"
#include "ndcl/io/files.hpp"

namespace ndcl::cli {
namespace {

/// Keeps the variable `name` and whatever it holds.
void narrow(FileInfo& info, const Location& location) {
  const std::string& name = location.name;
  const std::vector<VariableInfo> all = info.variables;
  std::erase_if(info.variables, [&](const VariableInfo& variable) {
    const bool is_inside = variable.name.starts_with(name) &&
                           variable.name.find_first_of(".({", name.size()) == name.size();
    return variable.name != name && !is_inside;
  });
  if (info.variables.empty())
    refuse_variable(location.path, fmt::format("it has no variable '{}'", name), all);
}

ExitStatus show_info(const Arguments& arguments) {
  const Location location = parse_location(arguments.text("FILE"));
  FileInfo info = inspect(location.path);
  if (!location.name.empty()) narrow(info, location);

  Json variables = Json::array();
  Table table;
  for (const auto& [name, shape, dtype, kind] : info.variables) {
    variables.push_back({{"name", name},
                         {"kind", kind},
                         {"shape", std::vector(shape.begin(), shape.end())},
                         {"dtype", dtype ? Json(name_of(*dtype)) : Json()}});
    table.push_back({"", name, to_string(shape), dtype ? std::string(name_of(*dtype)) : kind,
                     dtype ? format_bytes(ArraySpec{shape, *dtype}.bytes()) : ""});
  }
  if (arguments.has("--json")) {
    print_json(
        {{"path", location.path.string()}, {"format", info.format}, {"variables", variables}});
  } else {
    fmt::print("{}: {}\n", location.path.string(), info.format);
    print_table(table);
  }
  return done;
}

}  // namespace

Command info_command() {
  return {"info",
          "List what a file holds",
          {{"FILE", Option::required, "PATH, or PATH:NAME for one variable"}, json_option()},
          show_info};
}

}  // namespace ndcl::cli
