// The functions here take the place of OpenCL's for the whole test program, and pass each call on
// unless a test has armed them.

#include <dlfcn.h>
#include <malloc.h>

#include <atomic>

#include "support/steps.hpp"

using namespace ndcl;
using namespace ndcl::test;

namespace {

enum class Fault { none, allocation, build, launch, upload, download };
std::atomic<Fault> armed = Fault::none;
/// Calls of the armed kind that still succeed.
std::atomic<int> spared = 0;
/// Builds that are still to fail with nothing in their log.
std::atomic<int> collisions = 0;

bool strikes(Fault fault) {
  return armed == fault && spared-- <= 0;
}

template <class Function>
Function* drivers(Function* /*own*/, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

struct Armed {
  Armed(Fault fault, int successes) {
    spared = successes;
    armed = fault;
  }
  ~Armed() { armed = Fault::none; }
};

}  // namespace

#define PASS_ON(function, ...) drivers(function, #function)(__VA_ARGS__)

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void* host,
                      cl_int* code) {
  if (!strikes(Fault::allocation))
    return PASS_ON(clCreateBuffer, context, flags, bytes, host, code);
  *code = CL_MEM_OBJECT_ALLOCATION_FAILURE;
  return nullptr;
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices,
                      const char* options, void (*notify)(cl_program, void*), void* data) {
  if (strikes(Fault::build)) return CL_OUT_OF_HOST_MEMORY;
  const cl_int code = PASS_ON(clBuildProgram, program, count, devices, options, notify, data);
  if (collisions == 0) return code;
  --collisions;
  return CL_BUILD_PROGRAM_FAILURE;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint axes,
                              const size_t* offset, const size_t* global, const size_t* local,
                              cl_uint count, const cl_event* waits, cl_event* done) {
  if (strikes(Fault::launch)) return CL_OUT_OF_RESOURCES;
  return PASS_ON(clEnqueueNDRangeKernel, queue, kernel, axes, offset, global, local, count, waits,
                 done);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                            size_t bytes, const void* host, cl_uint count, const cl_event* waits,
                            cl_event* done) {
  if (strikes(Fault::upload)) return CL_OUT_OF_RESOURCES;
  return PASS_ON(clEnqueueWriteBuffer, queue, buffer, blocks, offset, bytes, host, count, waits,
                 done);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                           size_t bytes, void* host, cl_uint count, const cl_event* waits,
                           cl_event* done) {
  if (strikes(Fault::download)) return CL_OUT_OF_RESOURCES;
  return PASS_ON(clEnqueueReadBuffer, queue, buffer, blocks, offset, bytes, host, count, waits,
                 done);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

TEST_CASE("a failed OpenCL call is an error, and leaves the CLapp and the input usable") {
  const Fault fault =
      GENERATE(Fault::allocation, Fault::build, Fault::launch, Fault::upload, Fault::download);
  const int successes = GENERATE(0, 1);
  const bool is_in_slabs = GENERATE(false, true);
  if (successes > 0 && !is_in_slabs && (fault == Fault::upload || fault == Fault::download)) return;
  CAPTURE(fault, successes, is_in_slabs);

  const CLapp app(test_device(Treat::as_gpu), {.cache_folder = ""});
  std::vector<float> values(std::size_t{64} * 64);
  std::iota(values.begin(), values.end(), 0.0F);
  const NDArray input({64, 64}, values);
  NDArray output = NDArray::like(input);
  SlabRunner runner({app}, Pipeline::parse("flip axes=0 abs flip axes=0"),
                    {.memory = is_in_slabs ? input.bytes() : 0});
  const auto run = [&] {
    runner.run(input, output);
    return output.to_vector<float>();
  };
  {
    const Armed failing(fault, successes);
    CHECK_THROWS_AS(run(), Error);
  }
  CHECK(run() == values);
}

TEST_CASE("a build that fails with no error in its log is tried three times") {
  const CLapp app(test_device(), {.cache_folder = ""});
  const NDArray input({2}, std::vector{-1.0F, 2.0F});
  const auto run = [&] { return Pipeline::parse("abs").run(app, input).to_vector<float>(); };
  collisions = 3;
  CHECK_THROWS_AS(run(), BuildError);
  collisions = 2;
  CHECK(run() == std::vector{1.0F, 2.0F});
  CHECK(collisions.exchange(0) == 0);
}

TEST_CASE("ten thousand runs of a plan take no memory") {
  const CLapp app(test_device(GENERATE(Treat::natively, Treat::as_gpu)), {.cache_folder = ""});
  NDArray input({64, 64}, DType::float32);
  NDArray output = NDArray::like(input);
  Plan plan = Pipeline::parse("flip axes=0 abs flip axes=0").plan(app, input.spec());
  const auto run = [&](int times) {
    for (int i = 0; i < times; ++i) {
      input.update<float>()[0] = static_cast<float>(-i);
      plan.run(app, input, output);
      if (output.read<float>()[0] != static_cast<float>(i)) FAIL("run " << i << " is wrong");
    }
    app.finish();
  };
  run(500);
  const Counters before = app.counters();
  const std::size_t heap = mallinfo2().uordblks;
  run(10'000);
  CHECK(app.counters().allocations == before.allocations);
  CHECK(app.counters().held_bytes == before.held_bytes);
  // The smallest leak would be 32 bytes a run.
  CHECK(mallinfo2().uordblks < heap + 100'000);
}
