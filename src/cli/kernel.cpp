#include <fmt/format.h>
#include <fmt/ranges.h>

#include <thread>
#include "interruption.hpp"
#include "json.hpp"
#include "kernel_options.hpp"
#include "messages.hpp"
#include "ndcl/core/path.hpp"
#include "ndcl/io/array_writer.hpp"
#include "ndcl/io/files.hpp"
#include "overwriting.hpp"
#include "progress.hpp"
#include "show.hpp"

namespace ndcl::cli {
namespace {

class Session {
 public:
  Session(const Arguments& arguments, KernelCall call)
      : arguments_(arguments),
        call_(std::move(call)),
        overwriting_(arguments),
        options_(sandbox_options(arguments)),
        sandbox_(options_) {
    for (const auto& [option, ending] :
         {std::pair("--roofline", ".svg"), {"--csv", ".csv"}, {"--show", ".png"}}) {
      if (!arguments.has(option)) continue;
      const Location location{path_of(arguments.text(option)), ""};
      if (to_lower(text_of(location.path.extension())) != ending)
        throw UsageError(fmt::format("{} writes a file that ends with {}", option, ending));
      for (const auto& list : {arguments.list("ARG"), arguments.list("--expect")}) {
        for (const std::string& word : list) {
          if (share_a_file(parse_location(word.substr(word.find('=') + 1)).path, location.path))
            throw UsageError(fmt::format("{} would replace the file of '{}'; give it another name",
                                         option, word));
        }
      }
      check_replaceable(location.path);
      overwriting_.confirm(location, {}, {});
    }
  }

  /// `sources` is the call with its sources as they are now, for a later run to be compared with.
  ExitStatus run(const KernelCall* sources = nullptr) {
    Json json = Json::object();
    const std::optional<KernelCall> call = arguments_.has("--tune") ? tune(json) : call_;
    KernelReport report = call ? examine(*call) : KernelReport();
    if (!call) report.faults = {"every variant is rejected"};

    fmt::print(stderr, "{}", report.warnings);
    print_notes(report.notes);
    for (std::string& fault : report.faults) fault = in_command_terms(fault);
    json.update(Json::parse(to_json(report)));
    wants_json() ? print_json(json) : fmt::print("{}{}", to_string(report), changes_in(report));
    std::fflush(stdout);
    save_files(report);
    const ExitStatus status = report.passed() ? done : failed;
    report.outputs.clear();
    if (report.timing && sources != nullptr) last_.emplace(std::move(report), *sources);
    return status;
  }

  [[noreturn]] void watch() {
    SourceWatcher watcher(call_);
    for (bool is_first = true;; is_first = false) {
      try {
        const KernelCall sources = watcher.snapshot();
        run(&sources);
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

  KernelReport examine(const KernelCall& call) {
    const ProgressLine line;
    const bool profiles = arguments_.has("--profile") || arguments_.has("--roofline");
    if (arguments_.has("--check")) {
      ProgressLine::show("checking " + call.file);
      KernelReport report = sandbox_.check(call);
      ProgressLine::show("");
      if (report.faults.empty() && !wants_json()) fmt::print("Oclgrind finds no error\n");
      if (!profiles || !report.passed()) return report;
    }
    ProgressLine::show("compiling and running " + call.file);
    return profiles ? sandbox_.profile(call, arguments_.text("--target")) : sandbox_.run(call);
  }

  /// A machine's speed drifts, so a change counts only if both versions show it once more.
  bool has_new_time(const KernelTiming& now, const KernelTiming& then, const KernelCall& earlier) {
    if (!differ(then, now)) return false;
    if (arguments_.has("--tune")) return true;
    const auto old_again = sandbox_.run(earlier).timing;
    const auto new_again = sandbox_.run(call_).timing;
    if (!old_again || !new_again) return false;
    const auto beyond = [&](const KernelTiming& a, const KernelTiming& b) {
      return differ(a, b) && (b.seconds > a.seconds) == (now.seconds > then.seconds);
    };
    return beyond(*old_again, *new_again) && beyond(*old_again, now) && beyond(then, *new_again);
  }

  std::string changes_in(const KernelReport& report) {
    if (!last_ || !report.timing) return "";
    const KernelReport& earlier = last_->first;
    const KernelTiming& then = earlier.timing.value();
    std::string text =
        has_new_time(*report.timing, then, last_->second)
            ? fmt::format("change: {:+.1f}% in time, from {:.4g} ms\n",
                          100 * (report.timing->seconds / then.seconds - 1), 1e3 * then.seconds)
            : "change: none in time, beyond the noise\n";
    for (const KernelComparison& now : report.comparisons) {
      const auto old =
          std::ranges::find(earlier.comparisons, now.parameter, &KernelComparison::parameter);
      if (old != earlier.comparisons.end() && old->error != now.error)
        text += fmt::format("change: the error of {} from {:.3g} to {:.3g}\n", now.parameter,
                            old->error, now.error);
    }
    return text;
  }

  void save_files(const KernelReport& report) {
    for (const KernelOutput& output : report.outputs) confirm(output, report.outputs);
    for (const auto& [parameter, location, data] : report.outputs) {
      if (location.empty()) continue;
      save(location, data, {.force = arguments_.has("--force")});
      fmt::print(stderr, "wrote {} ({})\n", location, to_string(data.array().spec()));
    }
    if (arguments_.has("--show") && !report.outputs.empty())
      show_array(report.outputs.front().data, arguments_.text("--show"));
    if (arguments_.has("--roofline") && report.timing && report.launches.front().profile)
      write(arguments_.text("--roofline"), roofline_svg(report));
  }

  static void write(const std::string& path, const std::string& text) {
    save_text(path, text);
    fmt::print(stderr, "wrote {}\n", path);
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
    std::multimap<std::string, KernelValue> given(call_.arguments.begin(), call_.arguments.end());
    for (const KernelCall& next : call_.then)
      given.insert(next.arguments.begin(), next.arguments.end());
    for (const auto& [name, value] : given) {
      if (name != output.parameter) others.push_back(value.text);
      if (std::ranges::count(outputs, name, &KernelOutput::parameter) == 0 &&
          !format_name(parse_location(value.text).path).empty())
        read.push_back(value.text);
    }
    // It works in place on the kernel's only file, or on the one that it starts from.
    if (read.size() > 1 && !given.contains(output.parameter + ".from"))
      protect_operands(writer, output.data.name(), read);
    overwriting_.confirm(location, writer.variables(output.data.name(), {}), others);
    confirmed_.insert(output.location);
  }

  std::optional<KernelCall> tune(Json& json) const {
    std::optional<Interruption> interruption(std::in_place);
    SandboxOptions options = options_;
    options.is_interrupted = Interruption::has_come;
    const KernelTuning tuning = tune_kernel(call_, tune_options(arguments_), options);
    json = Json::parse(to_json(tuning));
    if (!wants_json()) fmt::print("{}\n", to_string(tuning));
    if (arguments_.has("--csv")) write(arguments_.text("--csv"), to_csv(tuning));
    if (Interruption::has_come()) {
      if (wants_json()) print_json(json);
      std::fflush(stdout);
      interruption.reset();
      // The signal's thread ends the process, as a shell expects.
      for (;;) std::this_thread::sleep_for(std::chrono::seconds(1));
    }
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
  std::optional<std::pair<KernelReport, KernelCall>> last_;
};

ExitStatus start_kernel(std::string file) {
  if (!file.ends_with(".cl")) file += ".cl";
  write_starter_kernel(file);
  fmt::print(stderr, "wrote {}; its first lines say how to run it\n", file);
  return done;
}

ExitStatus list_resources(const KernelCall& call, const Arguments& arguments) {
  Json json = Json::array();
  for (const KernelResources& resources : compile_offline(call, arguments.text("--target"))) {
    if (!call.name.empty() && resources.kernel != call.name) continue;
    json.push_back(Json::parse(to_json(resources)));
    if (!arguments.has("--json")) fmt::print("{}\n", to_string(resources));
  }
  if (json.empty()) throw UsageError(fmt::format("the file has no kernel {}", call.name));
  if (arguments.has("--json")) print_json(json);
  return done;
}

ExitStatus run_kernel(const Arguments& arguments) {
  if (arguments.has("--new") == arguments.has("FILE"))
    throw UsageError(
        "give a .cl file, or --new NAME for one to start from; see ndcl kernel --help");
  if (arguments.has("--new")) return start_kernel(arguments.text("--new"));
  for (const char* const option :
       {"--where", "--budget", "--trials", "--seed", "--jobs", "--log", "--csv"}) {
    if (arguments.has(option) && !arguments.has("--tune"))
      throw UsageError(fmt::format("{} goes with --tune", option));
  }
  KernelCall call = kernel_call(arguments);
  if (arguments.has("--target") && !arguments.has("--profile") && !arguments.has("--roofline"))
    return list_resources(call, arguments);
  Session session(arguments, std::move(call));
  if (arguments.has("--watch")) session.watch();
  return session.run();
}

}  // namespace

Command kernel_command() {
  return {"kernel", "Run, check, profile and tune a kernel in a .cl file", kernel_options(),
          run_kernel};
}

}  // namespace ndcl::cli
