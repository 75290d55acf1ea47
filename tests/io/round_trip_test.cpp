#include <future>

#include "ndcl/core/error.hpp"
#include "ndcl/io/files.hpp"
#include "support/arrays.hpp"
#include "support/catch.hpp"

using namespace ndcl;
using namespace ndcl::test;

TEST_CASE("every type and awkward shape comes back as it was saved") {
  const SaveOptions options{.mat_version = GENERATE(MatVersion::v5, MatVersion::v7_3)};
  const ScratchFolder folder;
  Random random(1);
  for (const DType dtype : all_types()) {
    for (const Shape& shape :
         {Shape{}, Shape{5}, Shape{0, 3}, Shape{2, 0, 3}, awkward_shape(random, 5, 999)}) {
      const NDArray array = random_array(random, shape, dtype);
      INFO(array.spec() << " in " << name_of(options.mat_version));
      save(folder / "a.mat", array, options);
      const XData loaded = load(folder / "a.mat");
      // v7.3 has no way to say that an empty array is complex.
      const bool turns_real = shape.count() == 0 && options.mat_version == MatVersion::v7_3;
      CHECK(loaded.array().spec() == ArraySpec{shape, turns_real ? real_of(dtype) : dtype});
      CHECK(widened(loaded.array()) == widened(array));
      CHECK(loaded.name() == "data");
    }
  }
}

TEST_CASE("a named save keeps the other variables, and an unnamed one replaces the file") {
  const SaveOptions options{.mat_version = GENERATE(MatVersion::v5, MatVersion::v7_3)};
  const ScratchFolder folder;
  const std::string path = folder / "a.mat";
  save(path + ":first", vector_of<int>({1}), options);
  save(path + ":second", vector_of<int>({2}));
  save(path + ":first", vector_of<float>({3, 4}));
  CHECK(inspect(path).format == (options.mat_version == MatVersion::v5 ? "MAT v5" : "MAT v7.3"));
  CHECK(inspect(path).variables.size() == 2);
  CHECK(values_of<float>(load(path + ":first").array()) == std::vector<float>{3, 4});
  CHECK(values_of<int>(load(path + ":second").array()) == std::vector{2});

  save(path, load(path + ":second"));
  REQUIRE(inspect(path).variables.size() == 1);
  CHECK(inspect(path).variables[0].name == "second");
}

TEST_CASE("a refused save leaves the old file and nothing else") {
  const ScratchFolder folder;
  const std::string path = folder.write("notes.mat", "my notes, which are not a MAT file");
  CHECK_REFUSED(save(path + ":x", vector_of<int>({1})), FileError, "not a MAT file");
  CHECK_REFUSED(save(path + ":2x", vector_of<int>({1})), UsageError, "'2x'");
  CHECK_REFUSED(save(path, NDArray({1 << 29}, DType::float32), {.mat_version = MatVersion::v5}),
                FileError, "2 GiB", "v7.3");
  CHECK(contents_of(path) == "my notes, which are not a MAT file");
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1);
}

TEST_CASE("threads load and save at once") {
  const ScratchFolder folder;
  std::vector<std::future<int>> threads;
  threads.reserve(6);
  for (int i = 0; i < 6; ++i) {
    threads.push_back(std::async(std::launch::async, [&, i] {
      const std::string path = folder / (std::to_string(i) + ".mat");
      save(path, vector_of<int>({i}), {.mat_version = MatVersion::v7_3});
      return load(path).array().read<int>()[0];
    }));
  }
  for (int i = 0; i < 6; ++i) CHECK(threads[i].get() == i);
}
