// What a C++ programmer gets wrong by accident must work, throw or not compile.

#include <type_traits>
#include <utility>

#include "ndcl/ndcl.hpp"
#include "support/arrays.hpp"
#include "support/catch.hpp"
#include "support/devices.hpp"

using namespace ndcl;
using namespace ndcl::test;
using Floats = std::vector<float>;

namespace {

template <class T>
T& moved_from(T& handle) {
  const T taker = std::move(handle);
  return handle;  // NOLINT(bugprone-use-after-move)
}

struct LineOptions {
  static constexpr auto step = "line";
  static constexpr auto summary = "A straight line, whose offset is no parameter.";
  struct Coefficients {
    double gain = 1;
    double offset = 0;
  } line{};

  void declare(Parameters& parameters) { parameters.add("gain", line.gain, "The slope."); }
};

/// Its pass assigns to its output.
class AssignedLine final : public Step<LineOptions, AssignedLine> {
 public:
  using Step::Step;

 private:
  void build(PlanBuilder& builder) const override {
    const Scale scale({.by = options().line.gain, .offset = options().line.offset});
    builder.add_pass(text(), builder.spec(),
                     [scale](const Stream& stream, const NDArray& input, NDArray& output) {
                       output = scale.run(stream.app(), input);
                     });
  }
};

}  // namespace

TEST_CASE("a handle that has been moved from throws") {
  CLapp app = test_app();
  NDArray input = vector_of<float>({1, 2});
  NDArray output = NDArray::like(input);
  Program program = app.compile(
      "kernel void copy(global const float* a, global float* b) {"
      "  b[get_global_id(0)] = a[get_global_id(0)]; }");
  Kernel kernel = program.kernel("copy");
  Kernel whole = program.kernel("copy");
  Plan plan = Negate().plan(app, input.spec());
  Stream stream = app.new_stream();
  Scale scale({.by = 2});
  SlabRunner runner({app}, Negate());
  ProcessOperator map(app, input.spec(), Negate(), Negate());
  ArrayReader reader(XData(input.clone()));

  CHECK_REFUSED(moved_from(kernel).launch(app, 2, input, output), UsageError, "moved");
  CHECK_REFUSED(moved_from(program).kernel("copy"), UsageError, "moved");
  CHECK_REFUSED(moved_from(plan).run(app, input, output), UsageError, "moved");
  CHECK_REFUSED(moved_from(stream).finish(), UsageError, "moved");
  CHECK_REFUSED(moved_from(scale).run(app, input), UsageError, "moved");
  CHECK_REFUSED(moved_from(runner).run(input, output), UsageError, "moved");
  CHECK_REFUSED(moved_from(map).forward(input, output), UsageError, "moved");
  CHECK_REFUSED(moved_from(reader).load(), UsageError, "moved");
  CHECK_REFUSED(whole.launch(app, 2, moved_from(input), output), UsageError, "moved");
  CHECK_REFUSED(Negate().run(app, input), UsageError, "moved");
  CHECK_REFUSED(Negate().run(moved_from(app), output), UsageError, "moved");

  input = vector_of<float>({3, 4});
  Pipeline steps = Negate();
  CHECK(moved_from(steps).run(test_app(), input).to_vector<float>() == Floats{-3, -4});
  auto view = input.read<float>();
  CHECK(moved_from(view).size() == 0);
}

TEST_CASE("a temporary gives values, to which a reference may be bound") {
  const auto made = [] { return XData(vector_of<float>({1, 2}), {.axes = {Axis::z}}); };
  const NDArray& array = made().array();
  const Geometry& geometry = made().geometry();
  const Shape& shape = made().array().shape();
  CHECK(array.to_vector<float>() == Floats{1, 2});
  CHECK(geometry.axes == std::vector{Axis::z});
  CHECK(shape == Shape{2});
  static_assert(!std::is_reference_v<decltype(Results().output.array())>);
  static_assert(!std::is_reference_v<decltype(std::declval<KData>().maps())>);
  static_assert(!std::is_reference_v<decltype(std::declval<Plan>().passes())>);
  static_assert(!std::is_reference_v<decltype(CLapp().device())>);
}

TEST_CASE("a vector must have the lanes that the kernel declares") {
  const Program program =
      test_app().compile("kernel void sum(global float* a, float2 v) { *a = v.x + v.y; }");
  NDArray sum({1}, DType::float32);
  CHECK_REFUSED(program.launch("sum", 1, sum, cl_int2{{1, 2}}), UsageError, "'v'", "of int32");
  CHECK_REFUSED(program.launch("sum", 1, sum, std::array{1, 2}), UsageError, "of int32");
  CHECK_REFUSED(program.launch("sum", 1, sum, cl_short4{}), UsageError, "of int16");
  program.launch("sum", 1, sum, std::complex<float>(1, 2));
  CHECK(sum.to_vector<float>() == Floats{3});
}

TEST_CASE("a pass may assign its output, and an option need not be declared") {
  const NDArray input = vector_of<float>({1, 2});
  for (const float offset : {0.0F, 100.0F}) {
    const Pipeline steps = AssignedLine(LineOptions{{2, offset}}) | Negate();
    CHECK(steps.run(test_app(), input).to_vector<float>() == Floats{-2 - offset, -4 - offset});
  }
}

TEST_CASE("borrowed memory may be refilled by its owner") {
  const CLapp& app = test_app(GENERATE(Treat::natively, Treat::as_gpu));
  Floats memory(8);
  const cl::Buffer buffer(app.context(), CL_MEM_READ_WRITE, 8 * sizeof(float));
  const NDArray on_host = NDArray::borrow({8}, memory.data());
  const NDArray on_device = NDArray::borrow(app, {8}, DType::float32, buffer);
  for (const float frame : {1.0F, 2.0F, 3.0F}) {
    std::ranges::fill(memory, frame);
    app.stream().queue().enqueueFillBuffer(buffer, frame, 0, on_device.bytes());
    for (const NDArray* const array : {&on_host, &on_device}) {
      CHECK(array->to_vector<float>() == Floats(8, frame));
      CHECK(Negate().run(app, *array).to_vector<float>() == Floats(8, -frame));
      CHECK(Negate().run(app, array->frames(1, 3)).to_vector<float>() == Floats(3, -frame));
    }
  }
}

TEST_CASE("any byte but 0 is true, wherever it was written") {
  const CLapp& app = test_app();
  NDArray mask({3}, DType::boolean);
  app.compile("kernel void fill(global uchar* a) { a[get_global_id(0)] = 127 * get_global_id(0); }")
      .launch("fill", 3, overwrite(mask));
  CHECK(Reduce({Reduction::sum}).run(app, mask).to_vector<std::int64_t>().front() == 2);
  const NDArray masked =
      Multiply({Operand::named("mask")}).run(app, vector_of<float>({5, 6, 7}), {{"mask", mask}});
  CHECK(masked.to_vector<float>() == Floats{0, 6, 7});
  mask.update<std::byte>()[0] = std::byte{255};
  CHECK(mask.read<std::byte>()[0] == std::byte{1});
}
