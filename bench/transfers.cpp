// Times ndcl's transfers and launches beside raw OpenCL calls, on the host's clock. Prints JSON.

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <nlohmann/json.hpp>

#include "ndcl/ndcl.hpp"
#include "runtime/check.hpp"
#include "runtime/runtime.hpp"

namespace {

using namespace ndcl;
using Json = nlohmann::ordered_json;
using Work = std::function<void()>;

constexpr std::size_t frames = 64;
const Shape stack_shape{256, 256, 64, frames};
const std::size_t stack_bytes = stack_shape.count() * sizeof(float);

double median_seconds(const CLapp& app, const Work& prepare, const Work& work, bool waits = true) {
  std::array<double, 9> times{};
  for (double& time : times) {
    prepare();
    app.finish();
    const auto start = std::chrono::steady_clock::now();
    work();
    if (waits) app.finish();
    time = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  app.finish();
  std::ranges::sort(times);
  return times[times.size() / 2];
}

void nothing() {}

Work written_on_host(NDArray& array) {
  return [&array] { static_cast<void>(array.overwrite<float>()); };
}

Work written_on_device(const CLapp& app, NDArray& array) {
  return [&] { static_cast<void>(array.buffer(app, Access::overwrite)); };
}

Json time_transfers(const CLapp& app, NDArray array, void* raw_memory) {
  const cl::Buffer raw(app.context(), CL_MEM_READ_WRITE, stack_bytes);
  const cl::CommandQueue& queue = app.stream().queue();
  const auto raw_upload = [&] {
    check(queue.enqueueWriteBuffer(raw, CL_TRUE, 0, stack_bytes, raw_memory), "upload");
  };
  const auto raw_download = [&] {
    check(queue.enqueueReadBuffer(raw, CL_TRUE, 0, stack_bytes, raw_memory), "download");
  };
  array.fill(1.0F);
  return {{"raw_upload", median_seconds(app, nothing, raw_upload)},
          {"upload", median_seconds(app, written_on_host(array), [&] { array.upload(app); })},
          {"raw_download", median_seconds(app, nothing, raw_download)},
          {"download",
           median_seconds(app, written_on_device(app, array), [&] { array.download(app); })}};
}

Json time_streamed_stack(const CLapp& app) {
  NDArray input = NDArray::pinned(app, stack_shape, DType::float32);
  NDArray output = NDArray::pinned(app, stack_shape, DType::float32);
  input.fill(1.0F);
  Plan plan = Mean().plan(app, input.frame(0).spec());
  const Stream up = app.new_stream();
  const Stream down = app.new_stream();
  const auto stages = [&](bool uploads, bool computes, bool downloads) {
    return [&, uploads, computes, downloads] {
      for (std::size_t i = 0; i < frames; ++i) {
        if (uploads) input.frame(i).upload(up);
        if (computes) plan.run(app, input.frame(i), output.frame(i));
        if (downloads) output.frame(i).download(down);
      }
    };
  };
  const auto both_ways = [&] {
    written_on_host(input)();
    written_on_device(app, output)();
  };
  return {
      {"upload", median_seconds(app, written_on_host(input), stages(true, false, false))},
      {"compute", median_seconds(app, nothing, stages(false, true, false))},
      {"download", median_seconds(app, written_on_device(app, output), stages(false, false, true))},
      {"both_transfers", median_seconds(app, both_ways, stages(true, false, true))},
      {"streamed", median_seconds(app, written_on_host(input), stages(true, true, true))}};
}

/// The host's time for one call, which returns before the kernel runs.
Json time_launches(const CLapp& app) {
  constexpr int launches = 500;
  const NDArray input({16, 4, 4, 4}, DType::float32);
  NDArray output = NDArray::like(input);
  Plan plan = Mean().plan(app, input.spec());
  cl::Kernel raw =
      app.compile("kernel void copy(global const float* a, global float* b) { *b = *a; }")
          .kernel("copy")
          .handle();
  const cl::Buffer from = input.buffer(app);
  const cl::Buffer to = output.buffer(app, Access::overwrite);
  const auto raw_launch = [&] {
    raw.setArg(0, from);
    raw.setArg(1, to);
    check(app.stream().queue().enqueueNDRangeKernel(raw, cl::NullRange, {1}, {1}), "launch");
  };
  const auto each = [&](const Work& launch) {
    const auto many = [&] {
      for (int i = 0; i < launches; ++i) launch();
    };
    return median_seconds(app, nothing, many, false) / launches;
  };
  return {{"raw", each(raw_launch)}, {"plan", each([&] { plan.run(app, input, output); })}};
}

/// From a vector to a vector, by `Process::run` and by a Plan that is kept.
Json time_calls(const CLapp& app, const Process& step) {
  constexpr int calls = 100;
  const std::vector<float> values(256 * 256, 1.0F);
  Plan plan = step.plan(app, {{256, 256}, DType::float32});
  const auto each = [&](const std::function<NDArray(const NDArray&)>& call) {
    const auto many = [&] {
      for (int i = 0; i < calls; ++i)
        static_cast<void>(call(NDArray::borrow({256, 256}, values.data())).read<std::byte>());
    };
    many();
    return median_seconds(app, nothing, many) / calls;
  };
  const auto by_plan = [&](const NDArray& input) {
    NDArray output(plan.output());
    plan.run(app, input, output);
    return output;
  };
  return {{"run", each([&](const NDArray& input) { return step.run(app, input); })},
          {"plan", each(by_plan)}};
}

}  // namespace

int main() try {
  const CLapp app;
  const auto pinned =
      detail::allocate_pinned(app.context(), *detail::Runtime::queue_of(app), stack_bytes);
  std::vector<float> ordinary(stack_shape.count(), 1.0F);
  const Json report{
      {"device", app.device().name},
      {"bytes", stack_bytes},
      {"pinned",
       time_transfers(app, NDArray::pinned(app, stack_shape, DType::float32), pinned.get())},
      {"vector", time_transfers(app, NDArray(stack_shape, ordinary), ordinary.data())},
      {"stack", time_streamed_stack(app)},
      {"launch", time_launches(app)},
      {"calls", {{"mean", time_calls(app, Mean())}, {"fft", time_calls(app, Fft())}}}};
  fmt::print("{}\n", report.dump(2));
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
