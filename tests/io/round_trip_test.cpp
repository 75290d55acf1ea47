#include <future>

#include "ndcl/core/error.hpp"
#include "ndcl/io/files.hpp"
#include "support/arrays.hpp"
#include "support/catch.hpp"

using namespace ndcl;
using namespace ndcl::test;

namespace {

struct Form {
  std::string file;
  SaveOptions options{};
  std::size_t max_rank = Shape::max_rank;
  bool holds_empty = true;
  /// The type that comes back, if it is not refused.
  std::optional<DType> (*stored)(DType) = [](DType dtype) { return std::optional(dtype); };
};

std::optional<DType> without_bool(DType dtype) {
  return dtype == DType::boolean ? DType::uint8 : dtype;
}

std::optional<DType> as_complex64(DType dtype) {
  const bool fits = size_of(dtype) <= 2 || real_of(dtype) == DType::float32;
  return fits ? std::optional(DType::complex64) : std::nullopt;
}

std::vector<Form> forms() {
  return {{"a.mat"},
          {"a.Mat", {.compress = true}},
          {"a.mat", {.mat_version = MatVersion::v7_3}},
          {"a.mat", {.mat_version = MatVersion::v7_3, .compress = true}},
          {"a.NPY"},
          {"a.raw"},
          {"a.nii", {}, 7, false, without_bool},
          {"a.NII.GZ", {}, 7, false, without_bool},
          {"a.CFL", {}, Shape::max_rank, false, as_complex64},
          {"a.tif", {}, 5, false, without_bool},
          {"a.tiff", {.compress = true}, 5, false, without_bool}};
}

Shape squeezed(const Shape& shape) {
  std::vector lengths(shape.begin(), shape.end());
  std::erase(lengths, 1);
  return Shape(lengths);
}

}  // namespace

TEST_CASE("every type and awkward shape comes back from every format, or is refused") {
  const Form form = GENERATE(from_range(forms()));
  const ScratchFolder folder;
  const std::string path = folder / form.file;
  Random random(1);
  for (const DType dtype : all_types()) {
    for (const Shape& shape :
         {Shape{}, Shape{5}, Shape{0, 3}, Shape{2, 0, 3}, Shape{40000, 1, 2},
          Shape{2, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 1, 1, 2}, awkward_shape(random, 3, 999),
          awkward_shape(random, 4, 999), awkward_shape(random, 5, 999)}) {
      const NDArray array = random_array(random, shape, dtype);
      INFO(array.spec() << " in " << form.file << " " << name_of(form.options.mat_version));
      if (!form.stored(dtype) || squeezed(shape).rank() > form.max_rank ||
          (shape.count() == 0 && !form.holds_empty)) {
        CHECK_REFUSED(save(path, array, form.options), FileError, "holds", to_string(array.spec()));
        continue;
      }
      save(path, array, form.options);
      const XData loaded = load(path, {RawLayout{shape, dtype}});
      // v7.3 has no way to say that an empty array is complex.
      const bool turns_real = shape.count() == 0 && form.options.mat_version == MatVersion::v7_3;
      CHECK(loaded.array().dtype() == (turns_real ? real_of(dtype) : form.stored(dtype)));
      // A hyperstack of one channel has no axis for it.
      const bool loses_axis = form.file.starts_with("a.tif") && shape.rank() == 5 && shape[2] == 1;
      CHECK(loaded.array().shape() ==
            (loses_axis ? Shape{shape[0], shape[1], shape[3], shape[4]} : shape));
      CHECK((widened(loaded.array()) == widened(array)));
    }
  }
}

TEST_CASE("a picture comes back from PNG, and anything else is refused") {
  const ScratchFolder folder;
  const std::string path = folder / "a.PNG";
  Random random(2);
  for (const DType dtype : {DType::boolean, DType::uint8, DType::uint16}) {
    for (std::size_t channels = 1; channels <= (dtype == DType::boolean ? 1 : 4); ++channels) {
      const NDArray array =
          random_array(random, awkward_shape(random, 2, 999).with(2, channels), dtype);
      save(path, array);
      CHECK(identical(load(path).array(), array));
    }
  }
  CHECK_REFUSED(save(path, NDArray({4, 4}, DType::int16)), FileError, "uint16", "cast");
  CHECK_REFUSED(save(path, NDArray({4, 4, 5}, DType::uint8)), FileError, "one picture");
}

TEST_CASE("several variables are saved at once") {
  const SaveOptions options{.mat_version = GENERATE(MatVersion::v5, MatVersion::v7_3)};
  const ScratchFolder folder;
  const std::string path = folder / "a.mat";
  const NDArray x = vector_of<int>({1, 2});
  const NDArray y = vector_of<bool>({true});
  save(path, {{"x", x}, {"y", y}}, options);
  CHECK(identical(load(path + ":x").array(), x));
  CHECK(identical(load(path + ":y").array(), y));
  CHECK_REFUSED(save(path, {{"x", x}, {"x", y}}), UsageError, "two variables");
  CHECK_REFUSED(save(folder / "a.npy", {{"x", x}}), FileError, ".mat");
}

TEST_CASE("a save keeps the other variables, unless it is forced and has no name") {
  const SaveOptions options{.mat_version = GENERATE(MatVersion::v5, MatVersion::v7_3)};
  const ScratchFolder folder;
  const std::string path = folder / "a.mat";
  save(path + ":first", vector_of<int>({1}), options);
  save(path + ":second", vector_of<int>({2}));
  save(path + ":first", vector_of<float>({3, 4}));
  CHECK(inspect(path).format == (options.mat_version == MatVersion::v5 ? "MAT v5" : "MAT v7.3"));
  CHECK(std::ssize(inspect(path).variables) == 2);
  CHECK(load(path + ":first").array().to_vector<float>() == std::vector<float>{3, 4});
  CHECK(load(path + ":second").array().to_vector<int>() == std::vector{2});

  save(path, load(path + ":second"));
  save(path, {{"third", vector_of<int>({5})}});
  CHECK(std::ssize(inspect(path).variables) == 3);
  save(path, load(path + ":second"), {.force = true});
  REQUIRE(std::ssize(inspect(path).variables) == 1);
  CHECK(inspect(path).variables[0].name == "second");
}

TEST_CASE("any byte but 0 of a bool is saved as 1") {
  const std::string name = GENERATE("a.npy", "a.mat", "a.nii", "a.tif", "a.mrc", "a.cfl", "a.csv");
  const ScratchFolder folder;
  constexpr std::array<std::uint8_t, 3> bytes{255, 0, 2};
  const NDArray flags = NDArray::borrow({3, 1}, reinterpret_cast<const bool*>(bytes.data()));
  NDArray tidy = vector_of<bool>({true, false, true});
  tidy.reshape({3, 1});
  save(folder / name, flags);
  save(folder / ("tidy_" + name), tidy);
  CHECK(contents_of(folder / name) == contents_of(folder / ("tidy_" + name)));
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

TEST_CASE("threads load and save at once", "[threads]") {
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

TEST_CASE("threads add to one MAT file at once", "[threads]") {
  const ScratchFolder folder;
  const auto location = [&](int i) { return folder / "all.mat:v" + std::to_string(i); };
  std::vector<std::future<void>> threads;
  threads.reserve(6);
  for (int i = 0; i < 6; ++i)
    threads.push_back(
        std::async(std::launch::async, [&, i] { save(location(i), vector_of<int>({i})); }));
  for (auto& thread : threads) thread.get();
  for (int i = 0; i < 6; ++i) CHECK(load(location(i)).array().read<int>()[0] == i);
}
