#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <new>

#include "command.hpp"
#include "interruption.hpp"
#include "messages.hpp"
#include "mpi.hpp"
#include "ndcl/core/text.hpp"
#include "ndcl/io/files.hpp"
#include "system/console.hpp"
#include "system/machine.hpp"

namespace ndcl::cli {
namespace {

CLI::Option* declare(CLI::App& parser, const Option& option, std::vector<std::string>& words) {
  if (option.kind == Option::flag) {
    return parser.add_flag_callback(
        option.name, [&words] { words.emplace_back(); }, option.help);
  }
  if (option.kind == Option::repeated)
    return parser.add_option(option.name, words, option.help)->allow_extra_args(false);
  if (option.kind == Option::all_remaining || option.kind == Option::any_remaining) {
    return parser.add_option(option.name, words, option.help)
        ->required(option.kind == Option::all_remaining);
  }
  return parser
      .add_option_function<std::string>(
          option.name, [&words](const std::string& word) { words = {word}; }, option.help)
      ->required(option.kind == Option::required);
}

int dispatch_command(int count, char** words) {
  const std::vector<Command> commands = all_commands();
  CLI::App parser(std::string(ndcl_summary), "ndcl");
  // A path may start with a slash there too.
  parser.allow_windows_style_options(false);
  parser.set_version_flag("--version", "ndcl " NDCL_VERSION);
  parser.footer(
      "An array in a file is PATH or PATH:NAME. Example:\n  ndcl run scan.mat:bold out.mat mean "
      "size=3");
  parser.require_subcommand(1);

  std::vector<std::string> names;
  std::map<std::string, Arguments> arguments;
  for (const Command& command : commands) {
    names.push_back(command.name);
    CLI::App& own = *parser.add_subcommand(command.name, command.summary)->footer("");
    for (const Option& option : command.options) {
      declare(own, option, arguments[command.name][option.name])
          ->type_name(option.name.starts_with('-') && option.kind != Option::flag ? "VALUE" : "");
    }
  }

  if (count == 1) {
    fmt::print(stderr, "{}", parser.help());
    return wrong_usage;
  }
  const std::string first = words[1];
  const auto command = std::ranges::find(commands, first, &Command::name);
  if (command == commands.end() && !first.starts_with('-')) {
    throw UsageError(fmt::format("there is no command '{}'; {}", first, suggest(first, names)));
  }
  try {
    parser.parse(count, words);
  } catch (const CLI::Success& help) {
    return parser.exit(help);
  } catch (const CLI::ParseError& error) {
    throw UsageError(fmt::format("{}; see ndcl {}--help", error.what(),
                                 command == commands.end() ? "" : first + " "));
  }
  if (command == commands.end()) throw UsageError("the command comes first; see ndcl --help");
  // A step may need a device before it is given one, as `kernel` does to read its source.
  if (const std::vector<std::string>& device = arguments[first]["--device"]; !device.empty())
    system::set_environment("NDCL_DEVICE", device.front());
  arguments[first].typed.assign(words + 1, words + count);
  for (const CLI::Option* const option : parser.get_subcommand(first)->parse_order())
    arguments[first].order.push_back(option->get_name());
  return command->run(arguments[first]);
}

int report(const char* message, ExitStatus status) {
  std::fprintf(stderr, "ndcl: %s\n", in_command_terms(message).c_str());
  abandon_team(status);
  return status;
}

}  // namespace

std::vector<Command> all_commands() {
  return {run_command(),        recon_command(), maps_command(),    info_command(),
          convert_command(),    show_command(),  compare_command(), ops_command(),
          devices_command(),    bench_command(), kernel_command(),  tune_command(),
          precompile_command(), manual_command()};
}

}  // namespace ndcl::cli

int main(int count, char** words) {
  using namespace ndcl::cli;
  try {
    ndcl::system::prepare_program();
    ndcl::system::call_before_ending([] {
      Interruption::raise();
      ndcl::abandon_unfinished_files();
    });
    const int status = dispatch_command(count, words);
    if (std::fflush(stdout) != 0) return report("cannot write to standard output", failed);
    leave_team();
    return status;
  } catch (const ndcl::UsageError& error) {
    return report(error.what(), wrong_usage);
  } catch (const std::bad_alloc&) {
    return report("out of host memory", failed);
  } catch (const std::exception& error) {
    return report(error.what(), failed);
  }
}
