// The man page and the shell's completion follow from the commands' and the steps' declarations.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "command.hpp"
#include "ndcl/process/registry.hpp"

namespace ndcl::cli {
namespace {

bool is_positional(const Option& option) {
  return !option.name.starts_with('-');
}

std::string roff(std::string_view text) {
  // The first of these keeps a dot from starting a request.
  std::string escaped = "\\&";
  for (const char letter : text)
    escaped += letter == '\\' ? "\\e" : letter == '-' ? "\\-" : std::string(1, letter);
  return escaped;
}

void print_entry(std::string_view term, std::string_view text) {
  fmt::print(".TP\n\\fB{}\\fR\n{}\n", roff(term), roff(text));
}

void print_man_page() {
  fmt::print(".TH NDCL 1 \"\" \"ndcl " NDCL_VERSION "\"\n.SH NAME\nndcl \\- {}\n", ndcl_summary);
  fmt::print(".SH SYNOPSIS\n.B ndcl\nCOMMAND [ARGUMENT...]\n.SH COMMANDS\n");
  for (const Command& command : all_commands()) {
    std::string usage = "ndcl " + command.name;
    for (const Option& option : command.options) {
      const bool repeats =
          option.kind == Option::all_remaining || option.kind == Option::any_remaining;
      if (is_positional(option)) usage += fmt::format(" {}{}", option.name, repeats ? "..." : "");
    }
    fmt::print(".SS {}\n{}.\n", roff(usage), roff(command.summary));
    for (const Option& option : command.options) {
      const bool has_value = !is_positional(option) && option.kind != Option::flag;
      print_entry(option.name + (has_value ? " VALUE" : ""), option.help);
    }
  }
  fmt::print(".SH STEPS\n\\fBndcl ops STEP\\fR lists a step's parameters.\n");
  const Registry registry = Registry::builtin();
  for (const StepInfo& step : registry.steps()) print_entry(step.name, step.summary);
  fmt::print(".SH ENVIRONMENT\n");
  print_entry("NDCL_DEVICE", "The device, unless --device names one.");
  print_entry("NDCL_CACHE_DIR", "Where compiled kernels are kept.");
  print_entry("NDCL_DRAFTS", "0 optimises each kernel at once, even for small work.");
  print_entry("NDCL_TUNING_FILE", "The table that ndcl tune writes and plans consult.");
  print_entry("NDCL_KERNEL_PATH", "Folders whose .cl files replace the built-in ones.");
  fmt::print(".SH EXIT STATUS\n0 when done, 1 on a failure, and 2 for wrong usage.\n");
}

void print_completion() {
  std::vector<std::string> names;
  std::string options;
  for (const Command& command : all_commands()) {
    names.push_back(command.name);
    options += fmt::format("      {}) words='--help", command.name);
    for (const Option& option : command.options) {
      if (!is_positional(option)) options += " " + option.name;
    }
    options += "' ;;\n";
  }
  std::vector<std::string> steps;
  std::string parameters;
  const Registry registry = Registry::builtin();
  for (const StepInfo& step : registry.steps()) {
    steps.push_back(step.name);
    parameters += fmt::format("        {}) keys='", step.name);
    for (const StepInfo::Parameter& parameter : step.parameters)
      parameters += parameter.name + "= ";
    parameters += "' ;;\n";
  }
  fmt::print(R"(_ndcl() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} command=${{COMP_WORDS[1]}} words= keys= earlier
  if ((COMP_CWORD == 1)); then
    words='{}'
  elif [[ $word == -* ]]; then
    case $command in
{}    esac
  elif [[ $command =~ ^(ops|bench|tune|precompile)$ || ($command =~ ^(run|recon)$ && $COMP_CWORD -gt 3) ]]; then
    for earlier in "${{COMP_WORDS[@]:2:COMP_CWORD-2}}"; do
      case $earlier in
{}      esac
    done
    words="$keys {}"
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
  [[ ${{COMPREPLY[0]}} != *= ]] || compopt -o nospace 2>/dev/null || true
}}
complete -o default -F _ndcl ndcl
)",
             fmt::join(names, " "), options, parameters, fmt::join(steps, " "));
}

ExitStatus print_manual(const Arguments& arguments) {
  arguments.has("--completion") ? print_completion() : print_man_page();
  return done;
}

}  // namespace

Command manual_command() {
  return {"manual",
          "Print the man page",
          {{"--completion", Option::flag, "Print the completion script for bash instead"}},
          print_manual};
}

}  // namespace ndcl::cli
