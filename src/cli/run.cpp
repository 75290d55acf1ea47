#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>

#include "cli/device.hpp"
#include "cli/explain.hpp"
#include "cli/file_options.hpp"
#include "cli/in_out.hpp"
#include "cli/jobs.hpp"
#include "cli/profile.hpp"
#include "cli/progress.hpp"
#include "cli/steps.hpp"
#include "cli/table.hpp"
#include "core/teamwork.hpp"
#include "stream/runner.hpp"

namespace ndcl::cli {
namespace {

/// A line for each column of each report, such as a frame's shift along each axis.
void print_reports(const std::vector<Plan::Report>& reports) {
  for (const auto& [name, array] : reports) {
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

class Run {
 public:
  explicit Run(const Arguments& arguments)
      : arguments_(arguments),
        jobs_(arguments),
        steps_(parse_steps(jobs_.steps)),
        load_options_(load_options(arguments, jobs_.inputs)),
        save_options_(save_options(arguments)),
        overwriting_(arguments),
        profile_(arguments),
        sharing_(sharing_of(arguments)),
        team_(sharing_.team) {
    sharing_.progress = [this](const Progress& progress) { line_.show(progress); };
  }

  ExitStatus run() {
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
    for (const auto* const files : {&jobs_.inputs, &jobs_.outputs}) {
      for (const std::string& file : *files) {
        if (share_a_file(parse_location(file).path, trace))
          throw UsageError(fmt::format("--trace would replace '{}'; give it another name", file));
      }
    }
    overwriting_.confirm({trace, ""}, {}, {});
  }

  /// Steps that cannot take the array say so before a device is opened.
  InOut open_files(std::size_t index, const std::string& output) {
    InOut files(jobs_.inputs[index], output, load_options_, save_options_);
    protect_pairs(files.output(), jobs_.steps);
    static_cast<void>(steps_.output(files.input().spec));
    if (index == 0 && team_.rank == 0) note_absent_axes(steps_, files.input().spec);
    return files;
  }

  void open_runner() {
    apps_ = open_devices(arguments_, team_, profile_.app_options());
    runner_ = std::make_unique<detail::Runner>(apps_, steps_, sharing_);
  }

  ExitStatus explain_first() {
    const std::filesystem::path output = jobs_.outputs.front();
    const InOut files = open_files(0, jobs_.folder.empty() ? output : output.filename());
    open_runner();
    runner_->explain(files.input(), [&](const detail::Cut* cut, const Plan& plan) {
      ProgressLine::show("");
      if (team_.rank > 0) return;
      if (cut != nullptr) {
        fmt::print("{} slabs of {}, {} at a time:\n", cut->grid().count(), to_string(cut->window()),
                   cut->lanes);
      }
      explain(plan, arguments_);
    });
    return done;
  }

  void process(std::size_t index) {
    const InOut files = open_files(index, jobs_.outputs[index]);
    files.confirm(overwriting_, !jobs_.folder.empty());
    const auto start = std::chrono::steady_clock::now();
    if (!runner_) open_runner();
    line_.restart();
    const SlabSummary summary = runner_->run(
        files.input(), {files.output(), save_options_, std::bind_front(&InOut::save, &files)});
    ProgressLine::show("");
    if (sharing_.team.rank > 0) return;
    print_reports(summary.reports);
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    fmt::print(stderr, "wrote {} in {:.2f} s on {}{}\n", files.describe(summary.output),
               elapsed.count(), describe_workers(apps_, sharing_.team),
               describe_slabs(summary.slabs));
  }

  /// Each rank takes whole files, so that a bad one concerns no other rank.
  ExitStatus process_all() {
    std::error_code error;
    std::filesystem::create_directories(jobs_.folder, error);
    if (error) refuse_write(jobs_.folder, error.message());
    sharing_.team = {.local_rank = team_.local_rank, .local_size = team_.local_size};
    open_runner();

    std::vector<std::size_t> failures;
    std::string last_message;
    for (std::size_t index = team_.rank; index < jobs_.inputs.size(); index += team_.size) {
      try {
        process(index);
      } catch (const Error& failure) {
        ProgressLine::show("");
        // A compiler's log is long, and often holds for every file.
        const bool is_repeated = std::exchange(last_message, failure.what()) == failure.what();
        fmt::print(stderr, "ndcl: {}: {}\n", jobs_.inputs[index],
                   is_repeated ? "the same error" : last_message);
        failures.push_back(index);
      }
    }
    failures = gather(team_, failures);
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
  Pipeline steps_;
  LoadOptions load_options_;
  SaveOptions save_options_;
  Overwriting overwriting_;
  Profile profile_;
  /// Its team shares each array, and `team_` the command.
  Sharing sharing_;
  Team team_;
  ProgressLine line_;
  std::vector<CLapp> apps_;
  std::unique_ptr<detail::Runner> runner_;
};

}  // namespace

Command run_command() {
  std::vector<Option> options = InOut::around(Profile::with_options(
      with_sharing_options({steps_option(), explain_option(), source_option()})));
  options[0].help += "; or several, before a folder";
  options[1].help += ". A folder, such as out/, gets the inputs' names";
  return {"run", "Apply steps to an array in a file, of any size", options,
          [](const Arguments& arguments) { return Run(arguments).run(); }};
}

}  // namespace ndcl::cli
