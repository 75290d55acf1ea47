#include "ndcl/core/error.hpp"
#include "runtime/source.hpp"
#include "support/arrays.hpp"
#include "support/catch.hpp"
#include "support/devices.hpp"

using namespace ndcl;
using namespace ndcl::test;
using Floats = std::vector<float>;

namespace {

constexpr auto scale_source = R"(
kernel void scale(global const float* src, global float* dst, float gain, uchar shift) {
  dst[get_global_id(0)] = gain * src[get_global_id(0)] + shift;
})";

}  // namespace

TEST_CASE("a file loads and launches in one line") {
  const ScratchFolder folder;
  const std::string file = folder.write("scale.cl", scale_source);
  const CLapp& app = test_app(Treat::as_gpu);
  const NDArray input = vector_of<float>({1, 2, 3});
  NDArray output = vector_of<float>({7, 7, 7});

  const Counters before = app.counters();
  app.load(file).launch("scale", 3, input, overwrite(output), 2, 1);
  CHECK(output.to_vector<float>() == Floats{3, 5, 7});
  CHECK(input.to_vector<float>() == Floats{1, 2, 3});
  CHECK(app.counters().uploads == before.uploads + 1);
  CHECK(app.counters().downloads == before.downloads + 1);

  app.load(file).launch("scale", 2, output, output, 0.5, 0);
  CHECK(output.to_vector<float>() == Floats{1.5, 2.5, 7});
}

TEST_CASE("unfit arguments get the signature and change nothing") {
  const Program program = test_app().compile(scale_source);
  const NDArray input = vector_of<float>({1, 2});
  NDArray output = vector_of<float>({7, 8});
  NDArray whole({2}, DType::int32);
  const auto launch = [&](auto&&... arguments) { program.launch("scale", 2, arguments...); };
  CHECK_REFUSED(launch(input, output, 1), UsageError,
                "scale(global const float* src, global float* dst", "4 arguments, not 3");
  CHECK_REFUSED(launch(whole, overwrite(output), 1, 1), UsageError, "'src'", "array of int32");
  CHECK_REFUSED(launch(input, input, 1, 1), UsageError, "'dst'", "const array");
  CHECK_REFUSED(launch(input, overwrite(output), input, 1), UsageError, "'gain'", "an array");
  CHECK_REFUSED(launch(1, output, 1, 1), UsageError, "'src'", "a number");
  CHECK_REFUSED(launch(input, output, 1, 256), UsageError, "'shift'", "256");
  CHECK_REFUSED(launch(input, output, 1, 0.5), UsageError, "'shift'", "0.5");
  CHECK_REFUSED(program.launch("scale", {Shape{3}, Shape{2}}, input, output, 1, 1), UsageError,
                "must divide");
  CHECK_REFUSED(program.kernel("scael"), UsageError, "did you mean 'scale'");
  CHECK(output.to_vector<float>() == Floats{7, 8});
}

TEST_CASE("vectors, local memory and constants are arguments too") {
  NDArray output({2}, DType::float32);
  test_app()
      .compile(
          R"(kernel void swap(constant float* src, global float* dst, float2 offset, local float* shared) {
        const int i = get_local_id(0);
        shared[i] = src[i] + (i == 0 ? offset.x : offset.y);
        barrier(CLK_LOCAL_MEM_FENCE);
        dst[i] = shared[1 - i];
      })")
      .launch("swap", {Shape{2}, Shape{2}}, vector_of<float>({1, 2}), output, cl_float2{{10, 20}},
              cl::Local(8));
  CHECK(output.to_vector<float>() == Floats{22, 11});
}

TEST_CASE("the shape header works for any rank, without an allocation") {
  const CLapp& app = test_app();
  Kernel kernel = app.compile(R"(#include <ndcl/core/shape.cl>
    kernel void next(global long* dst, ndcl_shape shape, int axis) {
      long position[NDCL_MAX_RANK];
      ndcl_position(&shape, get_global_id(0), position);
      position[axis] = ndcl_coordinate(&shape, get_global_id(0), axis) + 1;
      dst[get_global_id(0)] = ndcl_contains(&shape, position) ? ndcl_index(&shape, position) : -1;
    })")
                      .kernel("next");
  for (const Shape& shape :
       {Shape{5}, Shape{3, 4, 2}, Shape{2, 1, 1, 3, 1, 1, 1, 2, 1, 1, 1, 1, 2, 1, 1, 3}}) {
    NDArray output(shape, DType::int64);
    output.upload(app);
    const std::size_t allocations = app.counters().allocations;
    const std::size_t axis = shape.rank() - 1;
    kernel.launch(app, {Shape{shape.count()}, Shape{1}}, output, shape, axis);
    CHECK(app.counters().allocations == allocations);
    const auto next = output.to_vector<cl_long>();
    for (std::size_t i = 0; i < next.size(); ++i) {
      CHECK(next[i] == (i + shape.stride(axis) < next.size()
                            ? static_cast<cl_long>(i + shape.stride(axis))
                            : -1));
    }
  }
}

TEST_CASE("a folder is one program, however its files were saved") {
  const ScratchFolder folder;
  folder.write("my kernels/parts/twice.h",
               "#pragma once\r\nfloat twice(float x) { return 2 * x; }");
  folder.write("my kernels/a.cl",
               "\xEF\xBB\xBF#include \"parts/twice.h\"\r\nkernel void a(global float* x) { *x = "
               "twice(*x); }\r\n");
  folder.write("my kernels/B.CL",
               "#include \"parts/twice.h\" // caf\xE9\nkernel void b(global float* x) { *x = "
               "twice(STEP); }");
  folder.write("my kernels/._a.cl", "not OpenCL");
  const Program program = test_app().load(folder / "my kernels", {{"STEP", "3"}});
  NDArray value({1}, DType::float32);
  program.launch("b", 1, value);
  program.launch("a", 1, value);
  CHECK(value.to_vector<float>() == Floats{12});
}

TEST_CASE("a build error names the user's file and line") {
  const ScratchFolder folder;
  folder.write("helper.h", "\nfloat helper() { return first_unknown; }\n");
  const std::string file =
      folder.write("broken.cl",
                   "#include <ndcl/core/shape.cl>\n#include \"helper.h\"\n\nkernel void k(global "
                   "float* x) { *x = second_unknown; }\n");
  CHECK_REFUSED(test_app().load(file, {{"A", "1"}}), BuildError, "helper.h:2", "first_unknown",
                "broken.cl:4", "second_unknown");
  CHECK_REFUSED(test_app().load(folder / "absent.cl"), FileError, "absent.cl");
}

TEST_CASE("a log that counts lines in the expanded source is put right") {
  const std::string source = expand_source("#include <ndcl/core/shape.cl>\n\nwrong", {{"A", "1"}});
  const std::string line = std::to_string(std::ranges::count(source, '\n'));
  CHECK(locate_errors("<kernel>:" + line + ":1: error: x\nwrong\n", source) ==
        "<source>:3:1: error: x\nwrong");
}
