#include "kernel_options.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "overwriting.hpp"
#include "progress.hpp"

namespace ndcl::cli {
namespace {

/// NAME=VALUE words. One without `=` gets the value `bare`, if there is such.
template <class Value>
std::map<std::string, Value> assignments(const std::vector<std::string>& words,
                                         const char* bare = nullptr) {
  std::map<std::string, Value> values;
  for (const std::string& word : words) {
    const std::size_t equals = word.find('=');
    const bool is_bare = equals == std::string::npos;
    if (equals == 0 || (bare == nullptr && (is_bare || equals + 1 == word.size())))
      throw UsageError(fmt::format("'{}' is incomplete; write NAME=VALUE without spaces", word));
    if (!values.emplace(word.substr(0, equals), is_bare ? bare : word.substr(equals + 1)).second)
      throw UsageError(fmt::format("{} is given twice", word.substr(0, equals)));
  }
  return values;
}

bool is_word(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '.';
  });
}

/// What was typed for one kernel of a sequence, by the option.
using KernelWords = std::map<std::string, std::vector<std::string>>;

KernelCall call_from(KernelWords words) {
  const auto one = [&](const std::string& option) {
    if (words[option].size() > 1)
      throw UsageError(
          fmt::format("{} is given twice for one kernel; --then NAME begins the next", option));
    return words[option].empty() ? "" : words[option].front();
  };
  KernelCall call{.name = words["--then"].empty() ? one("--name") : one("--then"),
                  .global = one("--global"),
                  .local = one("--local"),
                  .repeat = one("--repeat"),
                  .swap = one("--swap")};
  if (!words["--then"].empty() && !words["--name"].empty())
    throw UsageError("--then has the kernel's name already");
  std::vector<std::string> given;
  for (const std::string& word : words["FILE"]) call.file = word;
  for (const std::string& word : words["ARG"]) {
    const bool is_file =
        given.empty() && word.find('=') == std::string::npos && word.find('.') != std::string::npos;
    (!is_file            ? given.emplace_back()
     : call.file.empty() ? call.file
                         : call.more_files.emplace_back()) = word;
  }
  call.arguments = assignments<KernelValue>(given);
  call.defines = assignments<std::string>(words["-D"], "1");
  call.include = words["-I"];
  call.build_options = one("--options");
  return call;
}

}  // namespace

KernelCall kernel_call(const Arguments& arguments) {
  std::vector<KernelWords> kernels(1);
  std::map<std::string, std::size_t> taken;
  for (const std::string& option : arguments.order) {
    if (option == "--then") kernels.emplace_back();
    if (const std::size_t next = taken[option]++; next < arguments.list(option).size())
      kernels.back()[option].push_back(arguments.list(option)[next]);
  }
  KernelCall call = call_from(kernels.front());
  call.row_major = arguments.has("--row-major");
  for (std::size_t i = 1; i < kernels.size(); ++i) call.then.push_back(call_from(kernels[i]));
  // Wherever they stand, these hold for each kernel that has no other value.
  for (const KernelCall& next : call.then) {
    call.defines.insert(next.defines.begin(), next.defines.end());
    call.include.insert(call.include.end(), next.include.begin(), next.include.end());
    if (call.build_options.empty()) call.build_options = next.build_options;
  }
  return call;
}

SandboxOptions sandbox_options(const Arguments& arguments) {
  SandboxOptions options{.device = arguments.text("--device")};
  options.tolerance = arguments.get("--tol", options.tolerance, {.min = 0});
  options.absolute_tolerance = arguments.get("--atol", options.absolute_tolerance, {.min = 0});
  options.timeout_seconds = arguments.get("--timeout", options.timeout_seconds, {.min = 0});
  for (const std::string& word : arguments.list("--expect")) {
    const std::size_t equals = word.find('=');
    const bool is_named = equals != std::string::npos && is_word(word.substr(0, equals));
    if (!options.expect
             .emplace(is_named ? word.substr(0, equals) : "",
                      word.substr(is_named ? equals + 1 : 0))
             .second)
      throw UsageError("--expect is given twice for one output; write --expect OUTPUT=FILE");
  }
  return options;
}

KernelTuneOptions tune_options(const Arguments& arguments) {
  KernelTuneOptions options{.constraints = arguments.list("--where"),
                            .progress = tuning_progress(),
                            .log = arguments.text("--log")};
  if (arguments.has("--trials")) options.trials = arguments.get("--trials", 0, {.min = 1});
  options.jobs = arguments.get("--jobs", 0, {1, 256});
  options.seed = arguments.get("--seed", 0, {.min = 0});
  options.budget_seconds = arguments.get("--budget", options.budget_seconds, {.min = 0});
  for (const auto& [name, list] : assignments<std::string>(arguments.list("--tune"))) {
    options.choices[name] = ParameterType<std::vector<std::string>>::parse(list, {});
  }
  return options;
}

std::vector<Option> kernel_options() {
  return Overwriting::with_options(
      {{"FILE", Option::optional, "The .cl file; more may follow it"},
       {"ARG", Option::any_remaining,
        "NAME=VALUE for each parameter: src=scan.mat:bold or src=random:64,64, dst=out.mat, "
        "gain=2.5, p.alpha=0.5. An array also takes NAME.shape=, NAME.dtype=, NAME.seed=, and "
        "NAME.from= to "
        "change it in place"},
       {"--new", Option::optional, "Write NAME.cl, a kernel to start from"},
       {"--name", Option::repeated, "The kernel, if the file has several"},
       {"-D", Option::repeated, "A macro, as NAME=VALUE or NAME"},
       {"-I", Option::repeated, "A folder in which to look for an #include"},
       {"--options", Option::repeated,
        "For the compiler, as in '-cl-fast-relaxed-math -cl-std=CL2.0'"},
       {"--row-major", Option::flag,
        "The kernels have an array's last axis varying fastest, as in C"},
       {"--global", Option::repeated,
        "The work items, as in 'src.0/4,src.1'; by default one for each output element"},
       {"--local", Option::repeated,
        "The work group, as in TILE,TILE; by default the driver's choice"},
       {"--then", Option::repeated,
        "The next kernel's name. The arguments and grid that follow are its own, and NAME=@OTHER "
        "shares an earlier one's"},
       {"--repeat", Option::repeated,
        "Launch the kernel this often; its expressions may use `pass`"},
       {"--swap", Option::repeated,
        "Two arrays that change places between those launches, as in src,dst"},
       {"--expect", Option::repeated,
        "What an output should hold: [OUTPUT=]PATH[:NAME], or steps in quotes on the first input, "
        "with others as @NAME"},
       {"--tol", Option::optional,
        "The difference allowed, as a share of each value; by default 1e-5 for float, 1e-12 for "
        "double and 0 for integers"},
       {"--atol", Option::optional,
        "A difference that any value may have; by default it follows the reference's small values"},
       {"--check", Option::flag,
        "First look for bad accesses, races, divergence and unset memory with Oclgrind"},
       {"--profile", Option::flag, "Say why it takes its time, line by line, with Oclgrind"},
       {"--roofline", Option::optional,
        "Profile it, and draw it below the device's limits in this .svg file"},
       {"--target", Option::optional,
        "A GPU to compile for offline, such as gfx1030 or dg2; without --profile, only list each "
        "kernel's registers there"},
       {"--tune", Option::repeated,
        "Values to try for a macro, an argument or the group: TILE=8,16,32, N=1..8, G=32..1024x2 "
        "or local=16x16,32x8"},
       {"--where", Option::repeated, "What a variant must meet, as in 'X*Y<=256'"},
       {"--budget", Option::optional, "Start no variant after this many seconds"},
       {"--trials", Option::optional, "Try at most this many variants"},
       {"--seed", Option::optional, "For the search's random choices"},
       {"--jobs", Option::optional,
        "The variants to build at once; by default one for each core, up to 12"},
       {"--log", Option::optional,
        "A file that keeps each tried variant, and from which a later search goes on"},
       {"--csv", Option::optional, "Write the ranking to this file"},
       {"--timeout", Option::optional,
        "The seconds that a build or a launch may take; by default 30"},
       {"--watch", Option::flag, "Run again whenever the source is saved"},
       {"--show", Option::optional, "Draw the first output in this .png file, as ndcl show does"},
       device_option(),
       json_option()});
}

}  // namespace ndcl::cli
