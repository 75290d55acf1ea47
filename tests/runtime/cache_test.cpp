#include <cstdlib>
#include <fstream>

#include "support/arrays.hpp"
#include "support/catch.hpp"
#include "support/devices.hpp"
#include "system/files.hpp"
#include "system/machine.hpp"

using namespace ndcl;
using namespace ndcl::test;

namespace {

/// What a new CLapp's kernel wrote, and how often it compiled.
using Outcome = std::pair<int, std::size_t>;

Outcome run(const std::filesystem::path& cache, const std::string& file) {
  std::vector<bool> told;
  const CLapp app(test_device(), {.cache_folder = cache, .on_compile = [&](bool has_begun) {
                                    told.push_back(has_begun);
                                  }});
  NDArray value({1}, DType::int32);
  app.load(file).launch("set", 1, value);
  CHECK(told == (app.counters().compilations > 0 ? std::vector{true, false} : std::vector<bool>()));
  return {value.read<int>()[0], app.counters().compilations};
}

constexpr auto set_value = "kernel void set(global int* x) { *x = VALUE; }\n";

}  // namespace

TEST_CASE("a program is compiled once, and again when it changes or its entry is damaged") {
  const ScratchFolder folder;
  const std::string cache = folder / "cache";
  const std::string file =
      folder.write("set.cl", std::string("#include \"value.h\"\n") + set_value);
  folder.write("value.h", "#define VALUE 1");
  CHECK(run(cache, file) == Outcome{1, 1});
  CHECK(run(cache, file) == Outcome{1, 0});

  const std::filesystem::path entry = std::filesystem::directory_iterator(cache)->path();
  std::string flipped = contents_of(entry);
  flipped[flipped.size() / 2] ^= 1;
  for (const std::string& damaged : {flipped, flipped.substr(0, 100), std::string()}) {
    std::ofstream(entry, std::ios::binary) << damaged;
    CHECK(run(cache, file) == Outcome{1, 1});
    CHECK(run(cache, file) == Outcome{1, 0});
  }

  folder.write("value.h", "#define VALUE 2");
  CHECK(run(cache, file) == Outcome{2, 1});
  // A cache that cannot be written stops nothing.
  CHECK(run(file + "/cache", file) == Outcome{2, 1});
}

TEST_CASE("NDCL_KERNEL_PATH overrides ndcl's own kernels") {
  const ScratchFolder folder;
  folder.write("mine/core/shape.cl", "#define VALUE 5");
  const std::string file =
      folder.write("set.cl", std::string("#include <ndcl/core/shape.cl>\n") + set_value);
  system::set_environment("NDCL_KERNEL_PATH",
                          folder / "absent" + system::list_separator() + folder / "mine");
  CHECK(run("", file).first == 5);
  system::set_environment("NDCL_KERNEL_PATH", "");
}
