#include "ndcl/data/ndarray.hpp"

#include <numeric>
#include <sstream>

#include "ndcl/core/error.hpp"
#include "support/arrays.hpp"
#include "support/catch.hpp"
#include "support/devices.hpp"

using namespace ndcl;
using namespace ndcl::test;
using Ints = std::vector<int>;

namespace {

NDArray counting(const Shape& shape) {
  Ints values(shape.count());
  std::iota(values.begin(), values.end(), 0);
  return {shape, std::move(values)};
}

void increment(const CLapp& app, NDArray& array) {
  app.compile("kernel void increment(global int* a) { a[get_global_id(0)] += 1; }")
      .launch("increment", array.count(), array);
}

std::string printed(const NDArray& array) {
  std::ostringstream out;
  out << array;
  return out.str();
}

}  // namespace

TEST_CASE("a new array is zeros, and a vector moves in without a copy") {
  CHECK(NDArray({2, 2}, DType::int32).to_vector<int>() == Ints{0, 0, 0, 0});
  CHECK(NDArray::like(counting({3})).to_vector<int>() == Ints{0, 0, 0});

  Ints values{1, 2, 3, 4, 5, 6};
  const int* const memory = values.data();
  const NDArray array({3, 2}, std::move(values));
  CHECK(array.read<int>().data() == memory);
  CHECK(array.bytes() == 24);
  CHECK(array.bit_depth() == 32);
  CHECK(NDArray({2}, std::vector{false, true}).to_vector<bool>() == std::vector{false, true});
  CHECK_REFUSED(NDArray({4, 2}, Ints(7)), UsageError, "8 elements, not 7");
}

TEST_CASE("views index by position and work with the standard algorithms") {
  static_assert(std::ranges::contiguous_range<HostView<int>>);
  NDArray array = counting({4, 3, 2});
  CHECK(array.read<int>()(1, 2, 1) == 21);
  CHECK(array.read<int>().at({3, 0, 1}) == 15);
  std::ranges::sort(array.update<int>(), std::greater{});
  CHECK(array.read<int>().at(0, 0, 0) == 23);
  CHECK_REFUSED(array.read<int>().at(4, 0, 0), UsageError, "outside", "axis 0");
  CHECK_REFUSED(array.read<int>().at(0, -1), UsageError, "outside", "axis 1");
  CHECK_REFUSED(array.read<float>(), UsageError, "int32, not float32");
  CHECK_REFUSED(array.fill(1.0), UsageError, "int32, not float64");
}

TEST_CASE("a view keeps its values alive, and keeps the device from changing them") {
  const auto view = counting({3}).read<int>();
  CHECK(view[2] == 2);

  NDArray array = counting({3});
  const auto open = array.read<int>();
  CHECK_REFUSED(increment(test_app(), array), UsageError, "host view");
}

TEST_CASE("printing abridges") {
  CHECK(printed(counting({5, 4})) == "5x4 int32 [0, 1, 2, 3, ..., 16, 17, 18, 19]");
  CHECK(printed(vector_of<std::int8_t>({65, -1})) == "2 int8 [65, -1]");
  CHECK(printed(vector_of<std::complex<float>>({{1.5, -2}})) == "1 complex64 [1.5-2i]");
  CHECK(printed(NDArray()) == "0 float32 []");
}

TEST_CASE("reshape keeps the order and resize keeps the positions") {
  NDArray array = counting({3, 2});
  increment(test_app(Treat::as_gpu), array);
  array.resize({2, 3});
  CHECK(array.shape() == Shape{2, 3});
  CHECK(array.to_vector<int>() == Ints{1, 2, 4, 5, 0, 0});
  array.reshape({6});
  CHECK(array.read<int>().at(3) == 5);
  CHECK_REFUSED(array.reshape({4}), UsageError, "6 to 4", "resize");
  array.resize({0, 2});
  array.resize({2});
  CHECK(array.to_vector<int>() == Ints{0, 0});
}

TEST_CASE("clone and fill stay on the side where the values are") {
  const CLapp& app = test_app(Treat::as_gpu);
  NDArray array = counting({3});
  increment(app, array);
  const Counters before = app.counters();
  const NDArray copy = array.clone();
  array.fill(9);
  CHECK(app.counters().downloads == before.downloads);
  CHECK(app.counters().uploads == before.uploads);
  CHECK(copy.to_vector<int>() == Ints{1, 2, 3});
  CHECK(array.to_vector<int>() == Ints{9, 9, 9});
}

TEST_CASE("a caller's host memory is borrowed or copied") {
  const CLapp& app = test_app(GENERATE(Treat::natively, Treat::as_gpu));
  // From an odd address too, which a device cannot share.
  const std::size_t skip = GENERATE(0, 1);
  Ints values{1, 1, 1, 1};
  {
    NDArray borrowed = NDArray::borrow({3}, values.data() + skip);
    NDArray copied = borrowed.clone();
    increment(app, borrowed);
    increment(app, copied);
    increment(app, copied);
  }
  CHECK(values == (skip == 0 ? Ints{2, 2, 2, 1} : Ints{1, 2, 2, 2}));

  NDArray constant = NDArray::borrow({4}, std::as_const(values).data());
  CHECK_REFUSED(constant.update<int>(), UsageError, "const");
  CHECK_REFUSED(increment(app, constant), UsageError, "const");
}

TEST_CASE("a caller's buffer is borrowed or copied") {
  const CLapp& app = test_app(GENERATE(Treat::natively, Treat::as_gpu));
  Ints values{1, 2, 3};
  const cl::Buffer buffer(app.stream().queue(), values.begin(), values.end(), false);
  {
    NDArray borrowed = NDArray::borrow(app, {3}, DType::int32, buffer);
    NDArray copied = borrowed.clone();
    increment(app, copied);
    CHECK(copied.to_vector<int>() == Ints{2, 3, 4});
    borrowed.update<int>()[0] = 7;
  }
  cl::copy(app.stream().queue(), buffer, values.begin(), values.end());
  CHECK(values == Ints{7, 2, 3});
  CHECK_REFUSED(NDArray::borrow(app, {4}, DType::int32, buffer), UsageError, "16 bytes", "has 12");
  CHECK_REFUSED(NDArray::borrow(CLapp(test_device()), {3}, DType::int32, buffer), UsageError,
                "another context");
}

TEST_CASE("an array follows whichever CLapp uses it, and outlives them") {
  NDArray array = counting({3});
  increment(test_app(), array);
  increment(test_app(Treat::as_gpu), array);
  increment(CLapp(test_device(), {.cache_folder = ""}), array);
  CHECK(array.to_vector<int>() == Ints{3, 4, 5});
}

TEST_CASE("frames share their stack's storage") {
  NDArray stack = counting({2, 4});
  CHECK(stack.frame(1).shape().rank() == 1);
  CHECK(stack.frames(1, 2).to_vector<int>() == Ints{2, 3, 4, 5});
  stack.frame(0).copy_from(vector_of<int>({8, 9}));
  stack.frames(2, 2).copy_from(stack.frames(1, 2));
  CHECK(stack.to_vector<int>() == Ints{8, 9, 2, 3, 2, 3, 4, 5});
  CHECK_REFUSED(stack.frame(4), UsageError, "index 4", "has 4");
  CHECK_REFUSED(stack.frame(0).copy_from(stack), UsageError, "2x4 int32", "2 int32");
  CHECK_REFUSED(std::as_const(stack).frame(0).fill(1), UsageError, "const");
}

TEST_CASE("only the frames in use travel") {
  const CLapp& app = test_app(Treat::as_gpu);
  NDArray stack = counting({5, 8});
  const Counters before = app.counters();
  NDArray frame = stack.frame(3);
  frame.upload(app);
  increment(app, frame);
  CHECK(stack.read<int>()(0, 3) == 16);
  CHECK(app.counters().uploaded_bytes - before.uploaded_bytes == frame.bytes());
  CHECK(app.counters().downloaded_bytes - before.downloaded_bytes == frame.bytes());
}

TEST_CASE("replicating takes one upload") {
  const CLapp& app = test_app(Treat::as_gpu);
  const NDArray image = counting({3, 2});
  const Counters before = app.counters();
  const NDArray stack = image.replicate(app, 7);
  CHECK(app.counters().uploads == before.uploads + 1);
  CHECK(app.counters().uploaded_bytes == before.uploaded_bytes + image.bytes());
  REQUIRE(stack.shape() == Shape{3, 2, 7});
  for (std::size_t i = 0; i < 7; ++i) CHECK(identical(stack.frame(i), image));
}

TEST_CASE("nothing is copied where the device shares the host's memory") {
  const CLapp& app = test_app();
  NDArray array = counting({1000});
  const Counters before = app.counters();
  increment(app, array);
  CHECK(array.read<int>()[999] == 1000);
  const std::size_t transfers =
      app.counters().uploads + app.counters().downloads - before.uploads - before.downloads;
  CHECK(transfers == (app.device().shares_host_memory ? 0 : 2));
}

// These would compile, and do something other than what they seem to.
static_assert(!std::is_assignable_v<decltype(NDArray().frame(0)), NDArray>);
static_assert(!std::is_constructible_v<Grid, int, int>);
