// VkFFT is a header that calls OpenCL itself. Three of those calls are turned to ndcl's runtime, so
// that its kernels are cached on disk, counted and profiled like any other, and it prints nothing.
// Its own way to save kernels takes them for text, which only NVIDIA's are.

#include "ops/vkfft.hpp"

#include <fmt/format.h>

#include <cstdint>
#include <exception>

#include "ndcl/core/error.hpp"
#include "runtime/runtime.hpp"

namespace {

using ndcl::detail::Runtime;

/// The call into VkFFT that this thread is in.
struct Call {
  const ndcl::Stream& stream;
  std::exception_ptr failure{};
};
thread_local Call* current = nullptr;

/// VkFFT cleans up only after an error code.
cl_int guarded(const auto& work) {
  try {
    work(*Runtime::of(current->stream));
    return CL_SUCCESS;
  } catch (...) {
    current->failure = std::current_exception();
    return CL_INVALID_OPERATION;
  }
}

cl_program built_program(cl_context /*context*/, cl_uint /*count*/, const char** source,
                         const std::size_t* /*length*/, cl_int* code) {
  cl_program program = nullptr;
  *code = guarded([&](Runtime& runtime) {
    program = runtime.programs.get(*source)->handle();
    clRetainProgram(program);
  });
  return program;
}

cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint axes, const std::size_t* offset,
              const std::size_t* global, const std::size_t* local) {
  // While it plans, VkFFT works on a queue of its own.
  const ndcl::detail::Queue& own = *Runtime::queue_of(current->stream);
  if (queue != own.handle())
    return clEnqueueNDRangeKernel(queue, kernel, axes, offset, global, local, 0, nullptr, nullptr);
  return guarded([&](Runtime& runtime) {
    runtime.recorder.issue({ndcl::Activity::kernel, "fft"}, own, nullptr, clEnqueueNDRangeKernel,
                           kernel, axes, offset, global, local);
  });
}

}  // namespace

#define VKFFT_BACKEND 3
#define clCreateProgramWithSource built_program
#define clBuildProgram(...) CL_SUCCESS
#define clEnqueueNDRangeKernel(queue, kernel, axes, offset, global, local, ...) \
  launch(queue, kernel, axes, offset, global, local)
// VkFFT takes this for the most work groups, and casts it to a double and back, which overflows.
#undef UINT64_MAX
#define UINT64_MAX (1ULL << 62)
#include <vkFFT.h>

namespace ndcl {
namespace {

void call_vkfft(const Stream& stream, const auto& function) {
  Call call{stream};
  current = &call;
  const VkFFTResult result = function();
  current = nullptr;
  if (call.failure) std::rethrow_exception(call.failure);
  if (result != VKFFT_SUCCESS) {
    throw DeviceError(
        fmt::format("VkFFT cannot do this transform on {} (its error {}); try another device",
                    Runtime::of(stream)->device.name, static_cast<int>(result)));
  }
}

}  // namespace

ArraySpec Transform::spec() const {
  Shape shape{inner};
  for (const std::size_t length : lengths) shape = shape.with(shape.rank(), length);
  return {shape.with(shape.rank(), outer), dtype};
}

/// VkFFT keeps pointers to all of these.
struct VkFft::State {
  State(const CLapp& owner, const Transform& transform)
      : app(owner),
        device(app.device().handle()),
        context(app.context()()),
        bytes(transform.spec().bytes()),
        direction(transform.is_inverse ? 1 : -1) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() {
    if (is_ready) deleteVkFFT(&application);
  }

  CLapp app;
  cl_device_id device;
  cl_context context;
  std::uint64_t bytes;
  int direction;
  cl_mem input = nullptr;
  cl_mem output = nullptr;
  VkFFTApplication application{};
  bool is_ready = false;
};

VkFft::VkFft(const CLapp& app, const Transform& transform)
    : state_(std::make_shared<State>(app, transform)) {
  VkFFTConfiguration settings{};
  if (transform.inner > 1) {
    settings.size[settings.FFTdim++] = transform.inner;
    settings.omitDimension[0] = 1;
  }
  for (const std::size_t length : transform.lengths) settings.size[settings.FFTdim++] = length;
  settings.numberBatches = transform.outer;
  settings.doublePrecision = transform.dtype == DType::complex128 ? 1 : 0;
  settings.normalize = transform.normalizes ? 1 : 0;
  (transform.is_inverse ? settings.makeInversePlanOnly : settings.makeForwardPlanOnly) = 1;
  settings.isInputFormatted = 1;
  settings.device = &state_->device;
  settings.context = &state_->context;
  settings.bufferSize = settings.inputBufferSize = &state_->bytes;
  call_vkfft(app, [&] { return initializeVkFFT(&state_->application, settings); });
  state_->is_ready = true;
}

void VkFft::operator()(const Stream& stream, const NDArray& input, NDArray& output) {
  const cl::Buffer from = input.buffer(stream);
  const cl::Buffer to = output.buffer(stream, Access::overwrite);
  state_->input = from();
  state_->output = to();
  cl_command_queue queue = stream.queue()();
  VkFFTLaunchParams parameters{};
  parameters.commandQueue = &queue;
  parameters.inputBuffer = &state_->input;
  parameters.buffer = &state_->output;
  call_vkfft(stream,
             [&] { return VkFFTAppend(&state_->application, state_->direction, &parameters); });
}

std::size_t VkFft::scratch_bytes() const {
  const VkFFTConfiguration& settings = state_->application.configuration;
  return settings.allocateTempBuffer != 0 ? settings.tempBufferSize[0] : 0;
}

}  // namespace ndcl
