#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>

#include "device.hpp"
#include "explain.hpp"
#include "file_options.hpp"
#include "jobs.hpp"
#include "messages.hpp"
#include "ndcl/core/text.hpp"
#include "ndcl/slabs/slab_runner.hpp"
#include "outputs.hpp"
#include "overwriting.hpp"
#include "profile.hpp"
#include "progress.hpp"
#include "steps.hpp"
#include "table.hpp"

namespace ndcl::cli {
namespace {

/// A line for each column of each report, such as a frame's shift along each axis. One that
/// is saved is left out, and all are if an array is printed.
void print_reports(const std::vector<Plan::Report>& reports, const FileJob& job) {
  for (const auto& [name, array] : reports) {
    const auto is_rival = [&name = name](const FileJob::Output& output) {
      return output.name == name || output.writer.location().path.empty();
    };
    if (std::ranges::any_of(job.outputs(), is_rival)) continue;
    fmt::print("{}:\n", name);
    Table table{{"frame"}};
    for (std::size_t axis = 0; axis < array->shape()[0]; ++axis)
      table.front().push_back(fmt::format("axis{}", axis));
    dispatch(array->dtype(), [&, &values = *array]<class T>(T /*unused*/) {
      std::size_t index = 0;
      for (const T value : values.template read<T>()) {
        if (index++ % values.shape()[0] == 0) table.push_back({std::to_string(table.size() - 1)});
        // Adding 0 turns -0 into 0.
        table.back().push_back(
            fmt::format("{: .3f}", std::round(std::real(value) * 1e3) / 1e3 + 0.0));
      }
    });
    print_table(table);
  }
}

std::string describe_slabs(const std::vector<std::size_t>& slabs) {
  const bool is_whole = std::accumulate(slabs.begin(), slabs.end(), std::size_t{0}) <= 1;
  return is_whole ? "" : fmt::format(", in {} slabs", fmt::join(slabs, " + "));
}

void make_folder(const std::string& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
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
    if (team_.rank == 0) profile_.report(apps_);
    return status;
  }

 private:
  void check_trace(const std::string& trace) const {
    std::vector<std::string> files = jobs_.inputs;
    files.insert(files.end(), jobs_.outputs.begin(), jobs_.outputs.end());
    for (const auto& [name, location] : outputs_.saved()) files.push_back(location);
    for (const auto& [name, location] : steps_.files) files.push_back(location);
    for (const std::string& file : files) {
      if (share_a_file(parse_location(file).path, trace))
        throw UsageError(fmt::format("--trace would replace '{}'; give it another name", file));
    }
    overwriting_.confirm({trace, ""}, {}, {});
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

  SlabRunner& runner() {
    if (runner_) return *runner_;
    apps_ = open_devices(arguments_, team_, profile_.app_options());
    return runner_.emplace(apps_, steps_.pipeline, sharing_);
  }

  ExitStatus explain_first() {
    // The folders need not exist yet.
    const std::filesystem::path output = jobs_.outputs.front();
    Arguments in_place = arguments_;
    for (std::string& word : in_place["--save"]) {
      if (!jobs_.folder.empty()) word = fmt::format("{0}={0}.npy", word.substr(0, word.find('=')));
    }
    const auto [job, outline] =
        open_files(0, jobs_.folder.empty() ? output : output.filename(), Outputs(in_place));
    runner().explain(job, [&](const SlabRound& round) {
      ProgressLine::show("");
      if (team_.rank > 0) return;
      if (round.slabs > 0) {
        fmt::print("{} slabs of {}, {} at a time:\n", round.slabs,
                   to_string(round.plan.input().shape), round.lanes);
      }
      explain(round.plan, arguments_);
    });
    return done;
  }

  void process(std::size_t index) {
    const auto [job, outline] = open_files(index, jobs_.outputs[index], outputs_);
    outputs_.confirm(job, outline, !jobs_.folder.empty());
    const auto start = std::chrono::steady_clock::now();
    SlabRunner& slabs = runner();
    line_.restart();
    const SlabSummary summary = slabs.run(job);
    ProgressLine::show("");
    if (sharing_.team.rank > 0) return;
    print_reports(summary.reports, job);
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    if (const std::string files = Outputs::describe(job, outline); !files.empty()) {
      fmt::print(stderr, "wrote {} in {:.2f} s on {}{}\n", files, elapsed.count(),
                 describe_workers(apps_, sharing_.team), describe_slabs(summary.slabs));
    }
  }

  /// Each rank takes whole files, so that a bad one concerns no other rank.
  ExitStatus process_all() {
    make_folder(jobs_.folder);
    for (const auto& [name, folder] : outputs_.saved()) make_folder(folder);
    sharing_.team = {.local_rank = team_.local_rank, .local_size = team_.local_size};
    runner();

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
  std::vector<CLapp> apps_;
  std::optional<SlabRunner> runner_;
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
