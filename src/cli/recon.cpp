#include <fmt/format.h>

#include <atomic>

#include "cli/device.hpp"
#include "cli/kspace.hpp"
#include "cli/progress.hpp"
#include "cli/steps.hpp"
#include "core/text.hpp"
#include "mri/batches.hpp"
#include "ndcl/mri/methods.hpp"
#include "ndcl/stream/slab_runner.hpp"

namespace ndcl::cli {
namespace {

Pipeline method_and_steps(const Arguments& arguments) {
  const std::vector<std::string> methods{RssOptions::step, CombineOptions::step, SenseOptions::step,
                                         CsOptions::step};
  const std::string words = arguments.text("STEP");
  const std::string first = words.substr(0, words.find(' '));
  if (std::ranges::count(methods, first) == 0)
    throw UsageError(fmt::format("there is no method '{}'; {}", first, suggest(first, methods)));
  return parse_steps(arguments.list("STEP"));
}

XData filtered(XData image, const Pipeline& steps, const std::vector<CLapp>& apps,
               std::size_t memory) {
  if (steps.steps().empty()) return image;
  const ArraySpec& spec = image.array().spec();
  XData result(NDArray(steps.output(spec)), steps.geometry(spec, image.geometry()), image.name());
  SlabRunner(apps, steps, {.memory = memory}).run(image.array(), result.array());
  return result;
}

ExitStatus reconstruct(const Arguments& arguments) {
  const Pipeline::Steps steps = method_and_steps(arguments).steps();
  const KspaceFiles files(arguments);
  Sharing sharing = sharing_of(arguments);
  PartReader samples;
  KData kspace = files.load(&samples);
  const std::vector<CLapp> apps = open_devices(arguments, sharing.team);
  kspace = files.prepare(apps.front(), std::move(kspace), arguments.text("--maps"));

  const ProgressLine line;
  std::atomic<bool> is_in_batches = false;
  sharing.progress = [&](const Progress& progress) {
    is_in_batches = true;
    line.show(progress);
  };
  Iteration last;
  const auto monitor = [&](const Iteration& iteration) {
    last = iteration;
    if (!is_in_batches)
      line.show(
          fmt::format("iteration {}/{}, residual {:.2e}", last.done, last.total, last.residual));
    return true;
  };
  XData image = detail::reconstruct(apps, *steps.front(), kspace, samples, sharing, monitor);
  line.show("");
  if (sharing.team.rank > 0) return done;
  if (last.done > 0) {
    fmt::print(stderr, "the residual is {:.2e} after {} iterations{}\n", last.residual, last.done,
               is_in_batches ? ", in the last batch of slices" : "");
  }
  const Pipeline rest(Pipeline::Steps(steps.begin() + 1, steps.end()));
  files.save(filtered(std::move(image), rest, apps, sharing.memory),
             describe_workers(apps, sharing.team));
  return done;
}

}  // namespace

Command recon_command() {
  return {"recon", "Reconstruct an image from Cartesian k-space",
          KspaceFiles::around(with_sharing_options(
              {{"STEP", Option::all_remaining,
                "The method (rss, combine, sense or cs) and its key=value parameters, and then any "
                "steps; see ndcl ops cs"},
               {"--maps", Option::optional, "Coil maps; by default they are estimated"}})),
          reconstruct};
}

}  // namespace ndcl::cli
