#include "support/arrays.hpp"
#include "support/catch.hpp"
#include "support/devices.hpp"

using namespace ndcl;
using namespace ndcl::test;

namespace {

constexpr auto source = R"(
#define AT (int2)(get_global_id(0), get_global_id(1))
#define INDEX (get_global_id(1) * get_global_size(0) + get_global_id(0))
kernel void add(global int* a, int value) { a[INDEX] += value; }
kernel void set(global int* a, int value) { a[INDEX] = value; }
kernel void copy(global const int* from, global int* to) { to[INDEX] = from[INDEX]; }
kernel void paint(write_only image2d_t a, int value) { write_imagei(a, AT, (int4)value); }
kernel void sample(read_only image2d_t from, global int* to) { to[INDEX] = read_imagei(from, AT).x; }
)";

/// An array and a plain vector that undergo the same accesses.
class Twins {
 public:
  Twins(const CLapp& app, NDArray array, Random& random)
      : random_(random),
        streams_{app.stream(), app.new_stream(), app.new_stream()},
        program_(app.compile(source)),
        array_(std::move(array)),
        model_(array_.count()) {}

  void access() {
    const std::size_t frames = array_.shape()[1];
    const std::size_t first = pick(random_, 0, 2) == 0 ? 0 : pick(random_, 0, frames - 1);
    const std::size_t count =
        pick(random_, 0, 2) == 0 ? frames - first : pick(random_, 1, frames - first);
    NDArray view = array_.frames(first, count);
    const std::span part = std::span(model_).subspan(first * view.shape()[0], view.count());
    pick(random_, 0, 1) == 0 ? write(view, part) : read(view, part);
  }

  void compare() {
    for (const auto& [copy, expected] : copies_) REQUIRE(copy.to_vector<int>() == expected);
    REQUIRE(array_.to_vector<int>() == model_);
  }

 private:
  const Stream& stream() { return streams_[pick(random_, 0, 2)]; }

  template <class... Arguments>
  void launch(const char* name, const Shape& grid, Arguments&&... arguments) {
    // One size of work group spares PoCL a compilation for each.
    program_.kernel(name).launch(stream(), {grid, {1, 1}}, std::forward<Arguments>(arguments)...);
  }

  void write(NDArray& view, std::span<int> part) {
    const int value = static_cast<int>(pick(random_, 1, 1000));
    switch (pick(random_, 0, 6)) {
      case 0:
        view.update<int>()[0] += value;
        part[0] += value;
        return;
      case 1:
        launch("add", view.shape(), view, value);
        for (int& element : part) element += value;
        return;
      case 2:
        launch("paint", {1, 1}, view, value);
        part[0] = value;
        return;
      case 3:
        std::ranges::fill(view.overwrite<int>(), value);
        break;
      case 4:
        launch("set", view.shape(), overwrite(view), value);
        break;
      case 5:
        launch("paint", view.shape(), overwrite(view), value);
        break;
      default:
        view.fill(value);
    }
    std::ranges::fill(part, value);
  }

  /// Copies are compared only at the end, so that their kernels race with later writes if they can.
  void read(const NDArray& view, std::span<int> part) {
    NDArray copy = NDArray::like(view);
    const std::vector<int> expected(part.begin(), part.end());
    switch (pick(random_, 0, 5)) {
      case 0:
        REQUIRE(view.to_vector<int>() == expected);
        return;
      case 1:
        return view.upload(stream());
      case 2:
        return view.download(stream());
      case 3:
        launch("copy", view.shape(), view, overwrite(copy));
        break;
      case 4:
        launch("sample", view.shape(), view, overwrite(copy));
        break;
      default:
        copy.copy_from(view);
    }
    copies_.emplace_back(std::move(copy), expected);
  }

  Random& random_;
  std::vector<Stream> streams_;
  Program program_;
  NDArray array_;
  std::vector<int> model_;
  std::vector<std::pair<NDArray, std::vector<int>>> copies_;
};

}  // namespace

TEST_CASE("any order of host, buffer, image and frame accesses agrees with a vector") {
  const Treat treat = GENERATE(Treat::natively, Treat::as_gpu);
  const CLapp& app = test_app(treat);
  for (int seed = 0; seed < 120; ++seed) {
    INFO("seed " << seed << ", " << treat);
    Random random(seed);
    // Frames of 128 can be sub-buffers, and frames of 5 cannot.
    const Shape shape{seed % 2 == 0 ? 128 : 5, 6};
    Twins twins(app,
                seed % 3 == 0   ? NDArray(shape, DType::int32)
                : seed % 3 == 1 ? NDArray(shape, std::vector<int>(shape.count()))
                                : NDArray::pinned(app, shape, DType::int32),
                random);
    for (int step = 0; step < 40; ++step) twins.access();
    twins.compare();
  }
}
