#include "support/faults.hpp"

#include <dlfcn.h>

#include <numeric>

#include "ndcl/runtime/clapp.hpp"

namespace {

std::atomic<ndcl::test::Fault> armed = ndcl::test::Fault::none;
/// Calls of the armed kind that still succeed.
std::atomic<int> spared = 0;
std::atomic<std::size_t> most_in_group = SIZE_MAX;

bool strikes(ndcl::test::Fault fault) {
  return armed == fault && spared-- <= 0;
}

template <class Function>
Function* drivers(Function* /*own*/, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

namespace ndcl::test {

Armed::Armed(Fault fault, int successes) {
  spared = successes;
  armed = fault;
}

Armed::~Armed() {
  armed = Fault::none;
}

GroupLimit::GroupLimit(std::size_t items) {
  most_in_group = items;
}

GroupLimit::~GroupLimit() {
  most_in_group = SIZE_MAX;
}

}  // namespace ndcl::test

#define PASS_ON(function, ...) drivers(function, #function)(__VA_ARGS__)

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void* host,
                      cl_int* code) {
  if (!strikes(ndcl::test::Fault::allocation))
    return PASS_ON(clCreateBuffer, context, flags, bytes, host, code);
  *code = CL_MEM_OBJECT_ALLOCATION_FAILURE;
  return nullptr;
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices,
                      const char* options, void (*notify)(cl_program, void*), void* data) {
  if (strikes(ndcl::test::Fault::build)) return CL_OUT_OF_HOST_MEMORY;
  const cl_int code = PASS_ON(clBuildProgram, program, count, devices, options, notify, data);
  if (ndcl::test::collisions == 0) return code;
  --ndcl::test::collisions;
  return CL_BUILD_PROGRAM_FAILURE;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint axes,
                              const size_t* offset, const size_t* global, const size_t* local,
                              cl_uint count, const cl_event* waits, cl_event* done) {
  if (strikes(ndcl::test::Fault::launch)) return CL_OUT_OF_RESOURCES;
  if (local != nullptr && std::reduce(local, local + axes, 1UL, std::multiplies()) > most_in_group)
    return CL_INVALID_WORK_GROUP_SIZE;
  return PASS_ON(clEnqueueNDRangeKernel, queue, kernel, axes, offset, global, local, count, waits,
                 done);
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info what, size_t room, void* value,
                                size_t* bytes) {
  const cl_int code = PASS_ON(clGetKernelWorkGroupInfo, kernel, device, what, room, value, bytes);
  if (auto* const items = static_cast<size_t*>(value);
      what == CL_KERNEL_WORK_GROUP_SIZE && items != nullptr)
    *items = std::min<size_t>(*items, most_in_group);
  return code;
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                            size_t bytes, const void* host, cl_uint count, const cl_event* waits,
                            cl_event* done) {
  if (strikes(ndcl::test::Fault::upload)) return CL_OUT_OF_RESOURCES;
  return PASS_ON(clEnqueueWriteBuffer, queue, buffer, blocks, offset, bytes, host, count, waits,
                 done);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                           size_t bytes, void* host, cl_uint count, const cl_event* waits,
                           cl_event* done) {
  if (strikes(ndcl::test::Fault::download)) return CL_OUT_OF_RESOURCES;
  return PASS_ON(clEnqueueReadBuffer, queue, buffer, blocks, offset, bytes, host, count, waits,
                 done);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
