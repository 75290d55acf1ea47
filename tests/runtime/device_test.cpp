#include "ndcl/core/error.hpp"
#include "runtime/device_list.hpp"
#include "support/catch.hpp"
#include "support/devices.hpp"

using namespace ndcl;
using namespace ndcl::test;

namespace {

std::vector<Device> workstation() {
  const auto make = [](const char* name, const char* vendor, DeviceType type, bool shares,
                       std::size_t units) {
    Device device;
    device.name = name;
    device.vendor = vendor;
    device.type = type;
    device.shares_host_memory = shares;
    device.compute_units = units;
    device.clock_mhz = 1000;
    return device;
  };
  std::vector list{make("Oclgrind Simulator", "Bristol", DeviceType::simulator, false, 999),
                   make("Xeon", "Intel", DeviceType::cpu, true, 200),
                   make("Iris Xe", "Intel", DeviceType::gpu, true, 96),
                   make("Radeon 550", "AMD", DeviceType::gpu, false, 8),
                   make("GeForce RTX 4090", "NVIDIA", DeviceType::gpu, false, 128)};
  list[1].extensions = {"cl_khr_fp16"};
  rank_devices(list);
  return list;
}

}  // namespace

TEST_CASE("discrete GPUs rank first and simulators last") {
  std::vector<std::string> names;
  for (const Device& device : workstation()) names.push_back(device.name);
  CHECK(names == std::vector<std::string>{"GeForce RTX 4090", "Radeon 550", "Iris Xe", "Xeon",
                                          "Oclgrind Simulator"});
}

TEST_CASE("a device is chosen by a word") {
  const auto chosen = [](std::string_view word) { return select_among(workstation(), word).name; };
  CHECK(chosen("") == "GeForce RTX 4090");
  CHECK(chosen("CPU") == "Xeon");
  CHECK(chosen("2") == "Iris Xe");
  CHECK(chosen("550") == "Radeon 550");
  CHECK(chosen("amd") == "Radeon 550");
  CHECK(chosen("oclgrind") == "Oclgrind Simulator");
  CHECK_REFUSED(chosen("tpu"), DeviceError, "'tpu'", "3: Xeon (cpu)");
  CHECK_REFUSED(chosen("5"), DeviceError, "index 5");
}

TEST_CASE("a device is chosen by a query") {
  const auto chosen = [](const DeviceQuery& query) {
    return select_among(workstation(), query).name;
  };
  CHECK(chosen({.vendor = "intel"}) == "Iris Xe");
  CHECK(chosen({.type = DeviceType::cpu, .vendor = "intel"}) == "Xeon");
  CHECK(chosen({.name = "rtx"}) == "GeForce RTX 4090");
  CHECK(chosen({.extensions = {"cl_khr_fp16"}}) == "Xeon");
  CHECK_REFUSED(chosen({.vendor = "amd", .extensions = {"cl_khr_fp16"}}), DeviceError,
                "'amd' and the extension cl_khr_fp16");
}

TEST_CASE("a simulator is never the default") {
  CHECK_REFUSED(select_among({workstation().back()}, DeviceQuery{}), DeviceError,
                "leaves out simulators");
}

TEST_CASE("a real device has the properties that OpenCL reports") {
  const Device device = test_device();
  CHECK(device.compute_units == device.handle.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>());
  CHECK(device.max_allocation_bytes == device.handle.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>());
  CHECK(device.handle.getInfo<CL_DEVICE_NAME>().find(device.name) != std::string::npos);
}

TEST_CASE("every error code has its name") {
  for (cl_int code = 0; code >= -72; --code) {
    if (code > -20 || code < -29) CHECK(error_name(code).starts_with("CL_"));
  }
  CHECK(error_name(CL_OUT_OF_RESOURCES) == "CL_OUT_OF_RESOURCES");
  CHECK(error_name(CL_INVALID_DEVICE_PARTITION_COUNT) == "CL_INVALID_DEVICE_PARTITION_COUNT");
  CHECK(error_name(-1001) == "CL_PLATFORM_NOT_FOUND_KHR");
  check_mentions(error_name(-9999), {"-9999"});
}

TEST_CASE("a caller's queue is adopted") {
  const cl::Device device = test_device().handle;
  const cl::Context context(device);
  const cl::CommandQueue queue(context, device);
  const CLapp app(queue);
  CHECK(app.context()() == context());
  CHECK(app.stream().queue()() == queue());
  CHECK_REFUSED(CLapp(queue, {.profile = true}), UsageError, "CL_QUEUE_PROFILING_ENABLE");
  CHECK_REFUSED(CLapp(cl::CommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)),
                UsageError, "out-of-order");
}
