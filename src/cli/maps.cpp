#include "cli/device.hpp"
#include "cli/kspace.hpp"
#include "cli/progress.hpp"
#include "ndcl/mri/coils.hpp"

namespace ndcl::cli {
namespace {

ExitStatus write_maps(const Arguments& arguments) {
  MapOptions options;
  options.sets = arguments.get("--sets", options.sets, {1, 2});
  options.calibration = arguments.get("--calibration", options.calibration, {6, 64});
  options.crop = arguments.get("--crop", options.crop, {0, 1});
  options.centered = arguments.get("--centered", options.centered);
  KspaceFiles files(arguments);
  files.confirm();
  KData kspace = files.load();
  const CLapp app = open_device(arguments);
  const ProgressLine line;
  files.save(estimate_maps(app, files.prepare(app, std::move(kspace)), options), app.device().name);
  return done;
}

}  // namespace

Command maps_command() {
  return {
      "maps", "Estimate coil maps from k-space by ESPIRiT",
      KspaceFiles::around(
          {{"--sets", Option::optional,
            "2 for an object that is larger than the field of view; by default 1"},
           {"--calibration", Option::optional,
            "The most samples along an axis to take from the centre; by default 24"},
           {"--crop", Option::optional, "The eigenvalue below which a map is 0; by default 0.8"},
           {"--centered", Option::optional, "false if frequency 0 is the first sample"},
           device_option()}),
      write_maps};
}

}  // namespace ndcl::cli
