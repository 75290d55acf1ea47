#include <fmt/format.h>

#include "cli/device.hpp"
#include "cli/kspace.hpp"
#include "cli/progress.hpp"
#include "cli/steps.hpp"
#include "core/text.hpp"
#include "ndcl/mri/methods.hpp"

namespace ndcl::cli {
namespace {

Pipeline method_and_steps(const Arguments& arguments) {
  const std::vector<std::string> methods{RssOptions::step, CombineOptions::step, SenseOptions::step,
                                         CsOptions::step};
  const std::string words = arguments.text("STEP");
  const std::string first = words.substr(0, words.find(' '));
  if (std::ranges::count(methods, first) == 0)
    throw UsageError(fmt::format("there is no method '{}'; {}", first, suggest(first, methods)));
  return parse_steps(arguments);
}

ExitStatus reconstruct(const Arguments& arguments) {
  const Pipeline pipeline = method_and_steps(arguments);
  const KspaceFiles files(arguments);
  KData kspace = files.load();
  const CLapp app = open_device(arguments);
  kspace = files.prepare(app, std::move(kspace), arguments.text("--maps"));

  Iteration last;
  XData image;
  {
    const ProgressLine line;
    image = pipeline.run(app, kspace, [&](const Iteration& iteration) {
      last = iteration;
      line.show(
          fmt::format("iteration {}/{}, residual {:.2e}", last.done, last.total, last.residual));
      return true;
    });
  }
  if (last.done > 0)
    fmt::print(stderr, "the residual is {:.2e} after {} iterations\n", last.residual, last.done);
  files.save(image, app);
  return done;
}

}  // namespace

Command recon_command() {
  return {"recon", "Reconstruct an image from Cartesian k-space",
          KspaceFiles::around(
              {{"STEP", Option::all_remaining,
                "The method (rss, combine, sense or cs) and its key=value parameters, and then any "
                "steps; see ndcl ops cs"},
               {"--maps", Option::optional, "Coil maps; by default they are estimated"}}),
          reconstruct};
}

}  // namespace ndcl::cli
