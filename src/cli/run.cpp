#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>
#include <sstream>

#include "device.hpp"
#include "explain.hpp"
#include "file_options.hpp"
#include "jobs.hpp"
#include "messages.hpp"
#include "ndcl/core/path.hpp"
#include "ndcl/core/text.hpp"
#include "ndcl/slabs/slab_runner.hpp"
#include "outputs.hpp"
#include "overwriting.hpp"
#include "profile.hpp"
#include "progress.hpp"
#include "steps.hpp"

namespace ndcl::cli {
namespace {

/// Whether to show the shifts of `align`: not if they are saved, or an array is printed.
bool shows_shifts(const FileJob& job, const Outline& outline) {
  const auto shifts = outline.named.find("shifts");
  return shifts != outline.named.end() && !shifts->second.geometry.columns.empty() &&
         shifts->second.spec.shape.count() <= ArrayWriter::max_printed &&
         std::ranges::none_of(job.outputs(), [](const FileJob::Output& output) {
           return output.name == "shifts" || output.writer.location().path.empty();
         });
}

std::string describe_slabs(const std::vector<std::size_t>& slabs) {
  const bool is_whole = std::accumulate(slabs.begin(), slabs.end(), std::size_t{0}) <= 1;
  return is_whole ? "" : fmt::format(", in {} slabs", fmt::join(slabs, " + "));
}

void make_folder(const std::string& folder) {
  std::error_code error;
  std::filesystem::create_directories(path_of(folder), error);
  if (error) throw FileError(fmt::format("cannot write '{}': {}", folder, error.message()));
}

class Run {
 public:
  explicit Run(const Arguments& arguments)
      : arguments_(arguments),
        jobs_(arguments),
        steps_(jobs_.steps),
        load_options_(load_options(arguments, jobs_.inputs)),
        outputs_(arguments),
        overwriting_(arguments),
        profile_(arguments),
        sharing_(sharing_of(arguments)),
        team_(sharing_.team) {
    sharing_.progress = [this](const Progress& progress) { line_.show(progress); };
  }

  ExitStatus run() {
    for (const auto& [name, place] : outputs_.saved()) {
      if (jobs_.folder.empty() == is_folder(place)) {
        throw UsageError(fmt::format("--save {}={}: give a {}, as the output is", name, place,
                                     jobs_.folder.empty() ? "file" : "folder"));
      }
    }
    if (wants_explanation(arguments_)) return explain_first();
    if (arguments_.has("--trace")) check_trace(arguments_.text("--trace"));
    ExitStatus status = done;
    if (jobs_.folder.empty()) {
      process(0);
    } else {
      status = process_all();
    }
    std::vector<CLapp> all;
    for (const auto& [selector, apps] : apps_) all.insert(all.end(), apps.begin(), apps.end());
    if (team_.rank == 0) profile_.report(all);
    return status;
  }

 private:
  void check_trace(const std::string& trace) const {
    std::vector<std::string> files = jobs_.inputs;
    files.insert(files.end(), jobs_.outputs.begin(), jobs_.outputs.end());
    for (const auto& [name, location] : outputs_.saved()) files.push_back(location);
    for (const std::string& word : steps_.words) {
      if (word.find('.') != std::string::npos) files.push_back(word.substr(word.find('=') + 1));
    }
    for (const std::string& file : files) {
      if (share_a_file(parse_location(file).path, path_of(trace)))
        throw UsageError(fmt::format("--trace would replace '{}'; give it another name", file));
    }
    overwriting_.confirm({path_of(trace), ""}, {}, {});
  }

  /// Steps that cannot take the array say so before a device is opened.
  std::pair<FileJob, Outline> open_files(std::size_t index, const std::string& output,
                                         const Outputs& outputs) {
    protect_pairs(parse_location(output), jobs_.steps);
    FileJob job = outputs.job(ArrayReader(jobs_.inputs[index], load_options_), output, steps_);
    Outline outline = job.outline(steps_.pipeline);
    if (team_.rank == 0 && std::exchange(notes_, outline.notes) != outline.notes)
      print_notes(outline.notes);
    return {std::move(job), std::move(outline)};
  }

  SlabRunner& runner_for(const std::string& selector) {
    if (const auto open = runners_.find(selector); open != runners_.end()) return open->second;
    const std::vector<CLapp>& apps = apps_[selector] =
        open_devices(selector, team_, profile_.app_options());
    return runners_.try_emplace(selector, apps, steps_.pipeline, sharing_).first->second;
  }

  /// Gives `work(runner)`, on devices that have the precision for it.
  template <class Work>
  std::invoke_result_t<Work, SlabRunner&> with_runner(const Work& work) {
    return with_needed_precision(arguments_.text("--device"), [&](const std::string& selector) {
      return work(runner_for(selector_ = selector));
    });
  }

  ExitStatus explain_first() {
    // The folders need not exist yet.
    const std::filesystem::path output = path_of(jobs_.outputs.front());
    Arguments in_place = arguments_;
    for (std::string& word : in_place["--save"]) {
      if (!jobs_.folder.empty()) word = fmt::format("{0}={0}.npy", word.substr(0, word.find('=')));
    }
    const auto [job, outline] = open_files(
        0, text_of(jobs_.folder.empty() ? output : output.filename()), Outputs(in_place));
    const auto show = [&](const SlabRound& round) {
      ProgressLine::show("");
      if (team_.rank > 0) return;
      if (round.slabs > 0) {
        fmt::print("{} slabs of {}, {} at a time:\n", round.slabs,
                   to_string(round.plan.input().shape), round.lanes);
      }
      explain(round.plan, arguments_);
    };
    with_runner([&, &job = job](SlabRunner& slabs) { slabs.explain(job, show); });
    return done;
  }

  void process(std::size_t index) {
    auto [job, outline] = open_files(index, jobs_.outputs[index], outputs_);
    outputs_.confirm(job, outline, !jobs_.folder.empty());
    std::ostringstream shifts;
    if (shows_shifts(job, outline)) job.add_output("shifts", ArrayWriter(shifts));
    const auto start = std::chrono::steady_clock::now();
    const SlabSummary summary = with_runner([&, &job = job](SlabRunner& slabs) {
      line_.restart();
      return slabs.run(job);
    });
    ProgressLine::show("");
    if (sharing_.team.rank > 0) return;
    if (!shifts.str().empty()) fmt::print("shifts:\n{}", shifts.str());
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    if (const std::string files = Outputs::describe(job, outline); !files.empty()) {
      fmt::print(stderr, "wrote {} in {:.2f} s on {}{}\n", files, elapsed.count(),
                 describe_workers(apps_.at(selector_), sharing_.team),
                 describe_slabs(summary.slabs));
    }
  }

  /// Each rank takes whole files, so that a bad one concerns no other rank.
  ExitStatus process_all() {
    make_folder(jobs_.folder);
    for (const auto& [name, folder] : outputs_.saved()) make_folder(folder);
    sharing_.team = {.local_rank = team_.local_rank, .local_size = team_.local_size};
    runner_for(arguments_.text("--device"));

    std::string own_failures;
    std::string last_message;
    for (std::size_t index = team_.rank; index < jobs_.inputs.size(); index += team_.size) {
      try {
        process(index);
      } catch (const Error& failure) {
        ProgressLine::show("");
        // A compiler's log is long, and often holds for every file.
        const bool is_repeated = std::exchange(last_message, failure.what()) == failure.what();
        fmt::print(stderr, "ndcl: {}: {}\n", jobs_.inputs[index],
                   is_repeated ? "the same error" : in_command_terms(last_message));
        own_failures += fmt::format("{} ", index);
      }
    }
    std::vector<std::size_t> failures;
    for (const std::string& indices : team_.exchange(own_failures)) {
      for (const std::string& index : split_words(indices)) failures.push_back(std::stoul(index));
    }
    std::ranges::sort(failures);
    if (team_.rank > 0) return done;
    fmt::print(stderr, "wrote {} of {} files to {}\n", jobs_.inputs.size() - failures.size(),
               jobs_.inputs.size(), jobs_.folder);
    for (const std::size_t index : failures)
      fmt::print(stderr, "failed: {}\n", jobs_.inputs[index]);
    return failures.empty() ? done : failed;
  }

  const Arguments& arguments_;
  Jobs jobs_;
  Steps steps_;
  LoadOptions load_options_;
  Outputs outputs_;
  Overwriting overwriting_;
  Profile profile_;
  /// Its team shares each array, and `team_` the command.
  Sharing sharing_;
  Team team_;
  ProgressLine line_;
  /// By the selector of their devices, and the one that was used last.
  std::map<std::string, std::vector<CLapp>> apps_;
  std::map<std::string, SlabRunner> runners_;
  std::string selector_;
  std::vector<std::string> notes_;
};

}  // namespace

Command run_command() {
  std::vector<Option> options = with_in_and_out(Profile::with_options(
      with_sharing_options({steps_option(), save_option(), explain_option(), source_option()})));
  options[0].help += "; or several, before a folder";
  options[1].help += ". A folder, such as out/, gets the inputs' names";
  return {"run", "Apply steps to an array in a file, of any size", options,
          [](const Arguments& arguments) { return Run(arguments).run(); }};
}

}  // namespace ndcl::cli
