#include <fmt/format.h>

#include "command.hpp"
#include "kernel_report.hpp"
#include "messages.hpp"
#include "ndcl/io/array_writer.hpp"
#include "ndcl/io/files.hpp"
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
    return std::isalnum(c) != 0 || c == '_';
  });
}

SandboxOptions sandbox_options(const Arguments& arguments) {
  SandboxOptions options{.device = arguments.text("--device")};
  options.tolerance = arguments.get("--tol", options.tolerance, {.min = 0});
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
                            .progress = tuning_progress()};
  options.budget_seconds = arguments.get("--budget", options.budget_seconds, {.min = 0});
  for (const auto& [name, list] : assignments<std::string>(arguments.list("--tune"))) {
    options.choices[name] = ParameterType<std::vector<std::string>>::parse(list, {});
  }
  return options;
}

class Session {
 public:
  Session(const Arguments& arguments, KernelCall call)
      : arguments_(arguments),
        call_(std::move(call)),
        overwriting_(arguments),
        options_(sandbox_options(arguments)),
        sandbox_(options_) {}

  ExitStatus run() {
    Json json = Json::object();
    const std::optional<KernelCall> call = arguments_.has("--tune") ? tune(json) : call_;
    KernelReport report = call ? check_and_run(*call) : KernelReport();
    if (!call) report.faults = {"every variant is rejected"};

    print_notes(report.notes);
    for (std::string& fault : report.faults) fault = in_command_terms(fault);
    json.update(to_json(report));
    wants_json() ? print_json(json) : print_report(report, last_ ? &*last_ : nullptr);
    std::fflush(stdout);
    for (const KernelOutput& output : report.outputs) confirm(output, report.outputs);
    for (const auto& [parameter, location, data] : std::exchange(report.outputs, {})) {
      if (location.empty()) continue;
      save(location, data, {.force = arguments_.has("--force")});
      fmt::print(stderr, "wrote {} ({})\n", location, to_string(data.array().spec()));
    }
    const ExitStatus status = report.passed() ? done : failed;
    if (report.timing) last_ = std::move(report);
    return status;
  }

  [[noreturn]] void watch() {
    SourceWatcher watcher(call_);
    for (bool is_first = true;; is_first = false) {
      try {
        run();
      } catch (const Error& error) {
        // No change to the source will bring a missing file.
        if (is_first && dynamic_cast<const FileError*>(&error) != nullptr) throw;
        fmt::print(stderr, "ndcl: {}\n", error.what());
      }
      fmt::print(stderr, "watching {}; Ctrl-C ends\n", call_.file);
      watcher.wait();
    }
  }

 private:
  [[nodiscard]] bool wants_json() const { return arguments_.has("--json"); }

  KernelReport check_and_run(const KernelCall& call) {
    const ProgressLine line;
    if (arguments_.has("--check")) {
      ProgressLine::show("checking " + call.file);
      KernelReport report = sandbox_.check(call);
      ProgressLine::show("");
      if (!report.faults.empty()) return report;
      if (!wants_json()) fmt::print("Oclgrind finds no error\n");
    }
    ProgressLine::show("compiling and running " + call.file);
    return sandbox_.run(call);
  }

  /// Only the kernel's signature tells which arguments are outputs, so this follows the run.
  void confirm(const KernelOutput& output, const std::vector<KernelOutput>& outputs) {
    if (output.location.empty() || confirmed_.contains(output.location)) return;
    const Location location = parse_location(output.location);
    protect_pairs(location, arguments_.list("ARG"));
    protect_pairs(location, arguments_.list("--expect"));
    const ArrayWriter writer(output.location, {.force = arguments_.has("--force")});
    protect_operands(writer, output.data.name(), arguments_.list("--expect"));
    std::vector<std::string> others;
    std::vector<std::string> read;
    for (const auto& [name, value] : call_.arguments) {
      if (name != output.parameter) others.push_back(value.text);
      if (std::ranges::count(outputs, name, &KernelOutput::parameter) == 0 &&
          !format_name(parse_location(value.text).path).empty())
        read.push_back(value.text);
    }
    // It works in place on the kernel's only file, or on the one that it starts from.
    if (read.size() > 1 && !call_.arguments.contains(output.parameter + ".from"))
      protect_operands(writer, output.data.name(), read);
    overwriting_.confirm(location, writer.variables(output.data.name(), {}), others);
    confirmed_.insert(output.location);
  }

  std::optional<KernelCall> tune(Json& json) const {
    const KernelTuning tuning = tune_kernel(call_, tune_options(arguments_), options_);
    json = to_json(tuning);
    if (!wants_json()) print_ranking(tuning);
    const bool stands_alone = tuning.variants.size() > 1 && !tuning.variants[1].timing;
    if (tuning.best && stands_alone && options_.expect.empty())
      fmt::print(stderr,
                 "note: no other variant confirms the winner's result; check it with --expect\n");
    return tuning.best;
  }

  const Arguments& arguments_;
  KernelCall call_;
  Overwriting overwriting_;
  /// The outputs that --watch need not ask about again.
  std::set<std::string> confirmed_;
  SandboxOptions options_;
  Sandbox sandbox_;
  std::optional<KernelReport> last_;
};

ExitStatus start_kernel(std::string file) {
  if (!file.ends_with(".cl")) file += ".cl";
  write_starter_kernel(file);
  fmt::print(stderr, "wrote {}; its first lines say how to run it\n", file);
  return done;
}

ExitStatus run_kernel(const Arguments& arguments) {
  if (arguments.has("--new") == arguments.has("FILE"))
    throw UsageError(
        "give a .cl file, or --new NAME for one to start from; see ndcl kernel --help");
  if (arguments.has("--new")) return start_kernel(arguments.text("--new"));
  if (!arguments.has("--tune") && (arguments.has("--where") || arguments.has("--budget")))
    throw UsageError("--where and --budget go with --tune");

  Session session(arguments, {.file = arguments.text("FILE"),
                              .name = arguments.text("--name"),
                              .arguments = assignments<KernelValue>(arguments.list("ARG")),
                              .defines = assignments<std::string>(arguments.list("-D"), "1"),
                              .include = arguments.list("-I"),
                              .global = arguments.text("--global"),
                              .local = arguments.text("--local")});
  if (arguments.has("--watch")) session.watch();
  return session.run();
}

}  // namespace

Command kernel_command() {
  return {
      "kernel", "Run, check, time and tune a kernel in a .cl file",
      Overwriting::with_options(
          {{"FILE", Option::optional, "The .cl file"},
           {"ARG", Option::any_remaining,
            "NAME=VALUE for each parameter: src=scan.mat:bold or src=random:64,64, dst=out.mat, "
            "gain=2.5. An array also takes NAME.shape=, NAME.dtype=, NAME.seed=, and NAME.from= to "
            "change it in place"},
           {"--new", Option::optional, "Write NAME.cl, a kernel to start from"},
           {"--name", Option::optional, "The kernel, if the file has several"},
           {"-D", Option::repeated, "A macro, as NAME=VALUE or NAME"},
           {"-I", Option::repeated, "A folder in which to look for an #include"},
           {"--global", Option::optional,
            "The work items, as in 'src.0/4,src.1'; by default one for each output element"},
           {"--local", Option::optional,
            "The work group, as in TILE,TILE; by default the driver's choice"},
           {"--expect", Option::repeated,
            "What an output should hold: [OUTPUT=]PATH[:NAME], or steps on the first input in "
            "quotes"},
           {"--tol", Option::optional,
            "The difference allowed, as a share of the largest magnitude; by default 1e-5 for "
            "float, "
            "1e-12 for double and 0 for integers"},
           {"--check", Option::flag,
            "First look for bad accesses, races and divergence with Oclgrind"},
           {"--tune", Option::repeated,
            "Values to try for a macro, an argument or the group: TILE=8,16,32 or "
            "local=16x16,32x8"},
           {"--where", Option::repeated, "What a variant must meet, as in 'X*Y<=256'"},
           {"--budget", Option::optional, "Start no variant after this many seconds"},
           {"--timeout", Option::optional,
            "The seconds that a build or a launch may take; by default 30"},
           {"--watch", Option::flag, "Run again whenever the source is saved"},
           device_option(),
           json_option()}),
      run_kernel};
}

}  // namespace ndcl::cli
