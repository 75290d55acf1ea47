// Passes the machine's OpenCL device off as a GPU that is not at hand, and refuses what that would.
// It is preloaded, and stand_in.py describes the GPU in variables that start with STAND_IN_.
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PASS_ON(name, ...) \
  ((__typeof__(name)*)dlsym(dlopen("libOpenCL.so.1", RTLD_LAZY), #name))(__VA_ARGS__)
#define TEXT(name) getenv("STAND_IN_" #name)
#define NUMBER(name) strtoul(TEXT(name), NULL, 10)

static cl_int answer(const void* value, size_t bytes, size_t room, void* to, size_t* size) {
  if (to && room < bytes) return CL_INVALID_VALUE;
  if (to) memcpy(to, value, bytes);
  if (size) *size = bytes;
  return CL_SUCCESS;
}
#define ANSWER(type, value) answer(&(type){value}, sizeof(type), room, to, size)
#define ANSWER_TEXT(text) answer(text, strlen(text) + 1, room, to, size)

cl_int clGetPlatformInfo(cl_platform_id id, cl_platform_info key, size_t room, void* to,
                         size_t* size) {
  if (key == CL_PLATFORM_NAME) return ANSWER_TEXT(TEXT(VENDOR));
  if (key == CL_PLATFORM_VERSION) return ANSWER_TEXT("OpenCL 1.2 ");
  return PASS_ON(clGetPlatformInfo, id, key, room, to, size);
}

cl_int clGetDeviceInfo(cl_device_id id, cl_device_info key, size_t room, void* to, size_t* size) {
  // The keys of OpenCL 1.2 end here.
  if (key > CL_DEVICE_PRINTF_BUFFER_SIZE) return CL_INVALID_VALUE;
  if (key == CL_DEVICE_DOUBLE_FP_CONFIG && !NUMBER(HAS_DOUBLE)) return ANSWER(cl_bitfield, 0);
  switch (key) {
    case CL_DEVICE_TYPE:
      return ANSWER(cl_device_type, CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_NAME:
      return ANSWER_TEXT(TEXT(NAME));
    case CL_DEVICE_VENDOR:
      return ANSWER_TEXT(TEXT(VENDOR));
    case CL_DEVICE_VERSION:
      return ANSWER_TEXT("OpenCL 1.2 ");
    case CL_DEVICE_EXTENSIONS:
      return ANSWER_TEXT(TEXT(EXTENSIONS));
    case CL_DEVICE_MAX_COMPUTE_UNITS:
      return ANSWER(cl_uint, NUMBER(UNITS));
    case CL_DEVICE_MAX_CLOCK_FREQUENCY:
      return ANSWER(cl_uint, NUMBER(CLOCK_MHZ));
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
      return ANSWER(size_t, NUMBER(GROUP));
    case CL_DEVICE_LOCAL_MEM_SIZE:
      return ANSWER(cl_ulong, NUMBER(LOCAL_BYTES));
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT:
      return ANSWER(cl_uint, 1);
    default:
      return PASS_ON(clGetDeviceInfo, id, key, room, to, size);
  }
}

// PREFIX hides from the compiler what the GPU lacks.
cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** texts,
                                     const size_t* lengths, cl_int* code) {
  const char* all_texts[count + 1];
  size_t all_lengths[count + 1];
  all_lengths[0] = strlen(all_texts[0] = TEXT(PREFIX));
  for (cl_uint i = 0; i < count; ++i) {
    all_texts[i + 1] = texts[i];
    all_lengths[i + 1] = lengths ? lengths[i] : 0;
  }
  return PASS_ON(clCreateProgramWithSource, context, count + 1, all_texts, all_lengths, code);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices,
                      const char* options, void (*notify)(cl_program, void*), void* data) {
  if (!options) options = "";
  if (strstr(options, "-cl-std=CL2") || strstr(options, "-cl-std=CL3"))
    return CL_INVALID_BUILD_OPTIONS;
  char all[strlen(options) + strlen(TEXT(OPTIONS)) + 2];
  snprintf(all, sizeof all, "%s %s", options, TEXT(OPTIONS));
  return PASS_ON(clBuildProgram, program, count, devices, all, notify, data);
}

// There are no binaries, so that each kernel that is launched has its source.
cl_int clGetProgramInfo(cl_program program, cl_program_info key, size_t room, void* to,
                        size_t* size) {
  if (key == CL_PROGRAM_BINARY_SIZES) return ANSWER(size_t, 0);
  if (key == CL_PROGRAM_BINARIES) return CL_SUCCESS;
  return PASS_ON(clGetProgramInfo, program, key, room, to, size);
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info key, size_t room, void* to,
                                size_t* size) {
  if (key == CL_KERNEL_WORK_GROUP_SIZE) return ANSWER(size_t, NUMBER(GROUP));
  return PASS_ON(clGetKernelWorkGroupInfo, kernel, device, key, room, to, size);
}

static size_t local_bytes_of(cl_kernel kernel, cl_device_id device) {
  cl_ulong bytes;
  clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof bytes, &bytes, NULL);
  return bytes;
}

// Writes the kernel's source to the current folder, and adds a line to the file that LOG names.
// That ends with the local memory of the arguments, which no compiler can know.
static void log_launch(cl_kernel kernel, cl_device_id device, size_t group) {
  char name[256], path[32];
  cl_program program;
  size_t size;
  PASS_ON(clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
  PASS_ON(clGetKernelInfo, kernel, CL_KERNEL_PROGRAM, sizeof program, &program, NULL);
  clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, NULL, &size);
  char* const text = malloc(size);
  clGetProgramInfo(program, CL_PROGRAM_SOURCE, size, text, NULL);
  const char* const source = text + strlen(TEXT(PREFIX));
  unsigned long hash = 0xcbf29ce484222325;
  for (const char* letter = source; *letter; ++letter) hash = (hash ^ *letter) * 0x100000001b3;
  snprintf(path, sizeof path, "%016lx.cl", hash);
  FILE* file = fopen(path, "wx");
  if (file) fputs(source, file), fclose(file);
  free(text);
  const cl_kernel bare = PASS_ON(clCreateKernel, program, name, NULL);
  const size_t local_bytes = local_bytes_of(kernel, device) - local_bytes_of(bare, device);
  PASS_ON(clReleaseKernel, bare);
  file = fopen(TEXT(LOG), "a");
  fprintf(file, "%s %s %zu %zu\n", path, name, group, local_bytes);
  fclose(file);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint axes,
                              const size_t* offset, const size_t* global, const size_t* local,
                              cl_uint count, const cl_event* waits, cl_event* done) {
  size_t group = 1;
  for (cl_uint axis = 0; local && axis < axes; ++axis) {
    if (global[axis] % local[axis] != 0) return CL_INVALID_WORK_GROUP_SIZE;
    group *= local[axis];
  }
  if (group > NUMBER(GROUP)) return CL_INVALID_WORK_GROUP_SIZE;
  cl_device_id device;
  PASS_ON(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE, sizeof device, &device, NULL);
  if (local_bytes_of(kernel, device) > NUMBER(LOCAL_BYTES)) return CL_OUT_OF_RESOURCES;
  if (TEXT(LOG)) log_launch(kernel, device, local ? group : NUMBER(GROUP));
  if (TEXT(SKIPS_KERNELS)) return PASS_ON(clEnqueueMarkerWithWaitList, queue, count, waits, done);
  return PASS_ON(clEnqueueNDRangeKernel, queue, kernel, axes, offset, global, local, count, waits,
                 done);
}

// A driver for OpenCL 1.2 lacks these.
#define LACKS(name)                          \
  void name(void) {                          \
    fputs(#name " is beyond 1.2\n", stderr); \
    abort();                                 \
  }
LACKS(clCloneKernel)
LACKS(clCreateBufferWithProperties)
LACKS(clCreateCommandQueueWithProperties)
LACKS(clCreateImageWithProperties)
LACKS(clCreatePipe)
LACKS(clCreateProgramWithIL)
LACKS(clCreateSamplerWithProperties)
LACKS(clGetDeviceAndHostTimer)
LACKS(clGetHostTimer)
LACKS(clGetKernelSubGroupInfo)
LACKS(clSVMAlloc)
LACKS(clSetContextDestructorCallback)
LACKS(clSetKernelArgSVMPointer)
LACKS(clSetKernelExecInfo)
