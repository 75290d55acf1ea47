#include <fmt/format.h>

#include <chrono>
#include <thread>

#include "command.hpp"
#include "common_work.hpp"
#include "device.hpp"
#include "side_by_side.hpp"
#include "steps.hpp"
#include "system/machine.hpp"

namespace ndcl::cli {
namespace {

std::vector<Work> work_from(const Arguments& arguments) {
  const auto dtypes =
      arguments.get<std::vector<DType>>("--dtype", {DType::float32, DType::uint16, DType::uint8});
  std::vector<Shape> shapes{{512, 512}, {96, 96, 48}, {64, 64, 24, 12}};
  if (arguments.has("--shape"))
    shapes = {Shape(arguments.get<std::vector<std::size_t>>("--shape", {}, {.min = 1}))};
  if (!arguments.has("STEP")) return common_work(shapes, dtypes);
  return work_of_steps({parse_steps(arguments.list("STEP")).text()}, shapes, dtypes);
}

ExitStatus precompile(const Arguments& arguments) {
  const std::vector<Work> work = work_from(arguments);
  // Each process loads the compiler, which takes half a second and 250 MB.
  const std::size_t processes = arguments.get<std::size_t>(
      "--processes", std::clamp(std::thread::hardware_concurrency(), 1U, 8U), {1, 64});
  const auto start = std::chrono::steady_clock::now();
  system::set_environment("NDCL_DRAFTS", "0");
  std::optional<CLapp> app;
  const std::size_t compiled =
      side_by_side(work.size(), processes, arguments.typed, [&](std::size_t number) {
        if (!app) app = open_device(arguments.text("--device"), {});
        const std::size_t before = app->counters().compilations;
        work[number](*app);
        app->finish();
        return app->counters().compilations - before;
      });
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  fmt::print(stderr, "compiled {} programs in {:.1f} s\n", compiled, elapsed.count());
  return done;
}

}  // namespace

Command precompile_command() {
  return {"precompile",
          "Compile the common kernels now, so that later runs find them in the cache",
          {{"STEP", Option::any_remaining, "A pipeline to compile instead"},
           {"--shape", Option::optional, "Its array; by default an image, a volume and a series"},
           {"--dtype", Option::optional, "The types; by default float32,uint16,uint8"},
           {"--processes", Option::optional,
            "How many compile side by side; by default one for each core, up to 8"},
           device_option()},
          precompile};
}

}  // namespace ndcl::cli
