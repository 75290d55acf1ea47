#include <fmt/format.h>

#include <atomic>

#include "cli/device.hpp"
#include "cli/kspace.hpp"
#include "cli/kspace_notes.hpp"
#include "cli/overwriting.hpp"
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
  const std::string words = arguments.text("METHOD");
  const std::string first = words.substr(0, words.find(' '));
  if (std::ranges::count(methods, first) == 0)
    throw UsageError(fmt::format("there is no method '{}'; {}", first, suggest(first, methods)));
  if (first == RssOptions::step && arguments.has("--maps"))
    throw UsageError("rss uses no maps; leave out --maps, or choose combine, sense or cs");
  const std::vector<std::string>& all = arguments.list("METHOD");
  for (const char* const name : {"maps", "mask"}) {
    if (all.size() > 1 && all[1].starts_with(fmt::format("{}=", name)))
      throw UsageError(fmt::format("write --{0} FILE, and not {0}=FILE", name));
  }
  return parse_steps(all);
}

XData filtered(XData image, const Pipeline& steps, const std::vector<CLapp>& apps,
               std::size_t memory) {
  if (steps.size() == 0) return image;
  const ArraySpec& spec = image.array().spec();
  note_absent_axes(steps, spec);
  XData result(NDArray(steps.output(spec)), steps.geometry(spec, image.geometry()), image.name());
  SlabRunner(apps, steps, {.memory = memory}).run(image.array(), result.array());
  return result;
}

ExitStatus reconstruct(const Arguments& arguments) {
  const Pipeline steps = method_and_steps(arguments);
  KspaceFiles files(arguments);
  files.protect("--maps", "maps");
  protect_pairs(parse_location(arguments.text("OUT")), arguments.list("METHOD"));
  files.confirm();
  Sharing sharing = sharing_of(arguments);
  PartReader samples;
  KData kspace = files.load(&samples);
  if (sharing.team.rank == 0) note_odd_kspace(kspace, steps[0], !samples);
  const std::vector<CLapp> apps = open_devices(arguments, sharing.team);
  const ProgressLine line;
  kspace = files.prepare(apps.front(), std::move(kspace), arguments.text("--maps"));

  std::atomic<bool> is_in_batches = false;
  sharing.progress = [&](const Progress& progress) {
    is_in_batches = true;
    line.show(progress);
  };
  Iteration last;
  const auto monitor = [&](const Iteration& iteration) {
    last = iteration;
    if (!is_in_batches)
      ProgressLine::show(
          fmt::format("iteration {}/{}, residual {:.2e}", last.done, last.total, last.residual));
    return true;
  };
  XData image = detail::reconstruct(apps, steps[0], kspace, samples, sharing, monitor);
  ProgressLine::show("");
  if (sharing.team.rank > 0) return done;
  if (last.done > 0) {
    fmt::print(stderr, "the residual is {:.2e} after {} iterations{}\n", last.residual, last.done,
               is_in_batches ? ", in the last batch of slices" : "");
  }
  files.save(filtered(std::move(image), steps.after(1), apps, sharing.memory),
             describe_workers(apps, sharing.team));
  return done;
}

}  // namespace

Command recon_command() {
  return {"recon", "Reconstruct an image from Cartesian k-space",
          KspaceFiles::around(with_sharing_options(
              {{"METHOD", Option::all_remaining,
                "rss, combine, sense or cs, with its key=value parameters, and then any steps; see "
                "ndcl ops cs"},
               {"--maps", Option::optional, "Coil maps; by default they are estimated"}})),
          reconstruct};
}

}  // namespace ndcl::cli
