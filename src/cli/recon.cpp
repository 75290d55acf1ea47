#include <fmt/format.h>

#include <atomic>

#include "device.hpp"
#include "file_options.hpp"
#include "kspace.hpp"
#include "messages.hpp"
#include "ndcl/core/text.hpp"
#include "ndcl/mri/methods.hpp"
#include "ndcl/process/registry.hpp"
#include "ndcl/slabs/slab_runner.hpp"
#include "outputs.hpp"
#include "overwriting.hpp"
#include "progress.hpp"
#include "steps.hpp"

namespace ndcl::cli {
namespace {

bool saves_maps(const Outputs& outputs) {
  return std::ranges::any_of(outputs.saved(), [](const auto& one) { return one.first == "maps"; });
}

/// The maps are the method's result, and none of the steps'.
std::optional<ArrayWriter> take_maps_from(FileJob& job) {
  std::optional<ArrayWriter> maps;
  FileJob rest(job.input(), job.outputs().front().writer);
  for (const auto& [name, reader] : job.named_inputs()) rest.add_input(name, reader);
  for (const auto& [name, writer] : job.outputs()) {
    if (name == "maps") {
      maps = writer;
    } else if (!name.empty()) {
      rest.add_output(name, writer);
    }
  }
  job = std::move(rest);
  return maps;
}

Steps method_and_steps(const Arguments& arguments) {
  std::vector<std::string> methods;
  for (const Registry registry = Registry::builtin(); const StepInfo& step : registry.steps()) {
    if (step.takes_kspace) methods.push_back(step.name);
  }
  const std::string words = arguments.text("METHOD");
  const std::string first = words.substr(0, words.find(' '));
  if (std::ranges::count(methods, first) == 0)
    throw UsageError(fmt::format("there is no method '{}'; {}", first, suggest(first, methods)));
  if ((first == RssOptions::step || first == GrappaOptions::step) &&
      (arguments.has("--maps") || saves_maps(Outputs(arguments))))
    throw UsageError(first + " uses no maps; leave them out, or choose combine, sense or cs");
  const std::vector<std::string>& all = arguments.list("METHOD");
  for (const char* const name : {"maps", "mask", "trajectory"}) {
    if (all.size() > 1 && all[1].starts_with(fmt::format("{}=", name)))
      throw UsageError(fmt::format("write --{0} FILE, and not {0}=FILE", name));
  }
  return Steps(all);
}

/// The image has no shape yet, so a single element stands in for it.
void check_outputs(const Arguments& arguments, const Outputs& outputs, const Steps& steps) {
  const FileJob job = outputs.job(ArrayReader(XData(NDArray({1}, DType::complex64), {}, "image")),
                                  arguments.text("OUT"), steps);
  Outline outline;
  for (const auto& [name, writer] : job.outputs()) {
    outline.named[name] = {};
    if (writer.location().path.empty()) continue;
    protect_kspace(arguments, name.empty() ? arguments.text("OUT") : to_string(writer.location()));
    protect_pairs(writer.location(), arguments.list("METHOD"));
  }
  outputs.confirm(job, outline);
}

ExitStatus reconstruct(const Arguments& arguments) {
  Steps steps = method_and_steps(arguments);
  const Pipeline method = steps.pipeline.first(1);
  steps.pipeline = steps.pipeline.after(1);
  const Outputs outputs(arguments);
  check_outputs(arguments, outputs, steps);
  const auto start = std::chrono::steady_clock::now();
  Sharing sharing = sharing_of(arguments);
  const ProgressLine line;

  std::atomic<bool> is_in_batches = false;
  sharing.progress = [&](const Progress& progress) {
    is_in_batches = true;
    line.show(progress);
  };
  Iteration last;
  const auto monitor = [&](const Iteration& iteration) {
    const std::string advice = std::exchange(last, iteration).advice;
    if (last.advice.empty()) last.advice = advice;
    if (!is_in_batches)
      ProgressLine::show(
          fmt::format("iteration {}/{}, residual {:.2e}", last.done, last.total, last.residual));
    return true;
  };
  const std::string device = arguments.text("--device");
  std::vector<CLapp> apps;
  XData maps;
  XData image = with_needed_precision(device, [&](const std::string& selector) {
    KspaceFile kspace = open_kspace(arguments);
    if (sharing.team.rank == 0 && apps.empty()) print_notes(kspace.notes());
    apps = open_devices(selector, sharing.team);
    if (saves_maps(outputs) && sharing.team.rank == 0)
      maps = open_kspace(arguments).maps(apps.front(), method[0]);
    return std::move(kspace).reconstruct(apps, method[0], sharing, monitor);
  });
  ProgressLine::show("");
  if (sharing.team.rank > 0) return done;
  if (!last.advice.empty()) print_notes({last.advice});
  if (!last.weights.empty()) fmt::print(stderr, "the weights are {}\n", last.weights);
  if (last.done > 0) {
    fmt::print(stderr, "the residual is {:.2e} after {} iterations{}\n", last.residual, last.done,
               is_in_batches ? ", in the last batch of slices" : "");
  }
  apply_spacing(image, arguments);
  FileJob job = outputs.job(ArrayReader(std::move(image)), arguments.text("OUT"), steps);
  const std::optional<ArrayWriter> maps_writer = take_maps_from(job);
  const Outline outline = job.outline(steps.pipeline);
  print_notes(outline.notes);
  if (steps.pipeline.size() == 0 && job.outputs().size() == 1) {
    job.outputs().front().writer.save(job.input().load());
  } else {
    with_needed_precision(device, [&](const std::string& selector) {
      if (selector != device) apps = open_devices(selector, sharing.team);
      SlabRunner(apps, steps.pipeline, {.memory = sharing.memory}).run(job);
    });
  }
  ProgressLine::show("");
  if (maps_writer) {
    maps_writer->save(maps);
    fmt::print(stderr, "wrote {}\n", describe_file(maps_writer->location(), maps.array().spec()));
  }
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  if (const std::string files = Outputs::describe(job, outline); !files.empty()) {
    fmt::print(stderr, "wrote {} in {:.2f} s on {}\n", files, elapsed.count(),
               describe_workers(apps, sharing.team));
  }
  return done;
}

}  // namespace

Command recon_command() {
  return {
      "recon", "Reconstruct an image from k-space",
      with_kspace_options(with_sharing_options(
          {{"METHOD", Option::all_remaining,
            "rss, grappa, combine, sense or cs, with its key=value parameters, and then any "
            "steps; see "
            "ndcl ops cs"},
           {"--maps", Option::optional, "Coil maps; by default they are estimated"},
           {"--noise", Option::optional, "Samples of each coil's noise, to whiten the coils with"},
           save_option()})),
      reconstruct};
}

}  // namespace ndcl::cli
