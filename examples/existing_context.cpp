// ndcl inside a program that has its own OpenCL context, queue and buffers.
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <iostream>
#include <ndcl/ndcl.hpp>
#include <vector>

int main() try {
  const cl::Device device = ndcl::select_device().handle;
  const cl::Context context(device);
  const cl::CommandQueue queue(context, device);
  std::vector<float> values{0, 0, 9, 0, 0, 6};
  const cl::Buffer noisy(queue, values.begin(), values.end(), false);
  const cl::Buffer smooth(context, CL_MEM_READ_WRITE, values.size() * sizeof(float));

  // The plan runs on this queue and in these buffers, and nothing passes through the host.
  const ndcl::CLapp app(queue);
  const auto input = ndcl::NDArray::borrow(app, values.size(), ndcl::DType::float32, noisy);
  auto output = ndcl::NDArray::borrow(app, values.size(), ndcl::DType::float32, smooth);
  ndcl::Mean{{.size = 3}}.plan(app, input.spec()).run(app, input, output);

  cl::copy(queue, smooth, values.begin(), values.end());
  for (const float value : values) std::cout << value << ' ';
  std::cout << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
