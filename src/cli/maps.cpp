#include <fmt/format.h>
#include "device.hpp"
#include "file_options.hpp"
#include "kspace.hpp"
#include "ndcl/io/array_writer.hpp"
#include "ndcl/mri/coils.hpp"
#include "outputs.hpp"
#include "overwriting.hpp"
#include "progress.hpp"

namespace ndcl::cli {
namespace {

ExitStatus write_maps(const Arguments& arguments) {
  MapOptions options;
  options.sets = arguments.get("--sets", options.sets, {1, 2});
  options.calibration = arguments.get("--calibration", options.calibration, {6, 64});
  options.crop = arguments.get("--crop", options.crop, {0, 1});
  options.centered = arguments.get("--centered", options.centered);
  const std::string out = output_named(arguments.text("OUT"), arguments.text("KSPACE"));
  const ArrayWriter writer(out, save_options(arguments));
  protect_kspace(arguments, out);
  Overwriting(arguments).confirm(writer.location(), writer.variables("", {}),
                                 arguments.list("KSPACE"));
  const auto start = std::chrono::steady_clock::now();
  const ProgressLine line;
  auto [device,
        maps] = with_needed_precision(arguments.text("--device"), [&](const std::string& selector) {
    KspaceFile kspace = open_kspace(arguments);
    const CLapp app = open_device(selector);
    return std::pair(app.device().name, estimate_maps(app, std::move(kspace).load(app), options));
  });
  apply_spacing(maps, arguments);
  ProgressLine::show("");
  writer.save(maps);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  fmt::print(stderr, "wrote {} in {:.2f} s on {}\n",
             describe_file(writer.location(), maps.array().spec()), elapsed.count(), device);
  return done;
}

}  // namespace

Command maps_command() {
  return {
      "maps", "Estimate coil maps from k-space by ESPIRiT",
      with_kspace_options(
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
