#include "ndcl/core/error.hpp"
#include "support/arrays.hpp"
#include "support/catch.hpp"
#include "support/devices.hpp"

using namespace ndcl;
using namespace ndcl::test;

namespace {

constexpr auto image_source = R"(
#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
#define AT_1 (int)get_global_id(0)
#define AT_2 (int2)(get_global_id(0), get_global_id(1))
#define AT_3 (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0)
#define DOUBLE(name, type, at, kind) \
  kernel void name(read_only type from, write_only type to) { write_image##kind(to, at, 2 * read_image##kind(from, at)); }
DOUBLE(line, image1d_t, AT_1, f)
DOUBLE(plane, image2d_t, AT_2, f)
DOUBLE(layers, image2d_array_t, AT_3, f)
#ifdef cl_khr_3d_image_writes
DOUBLE(volume, image3d_t, AT_3, f)
#else
kernel void volume(read_only image3d_t from, write_only image2d_array_t to) { write_imagef(to, AT_3, 2 * read_imagef(from, AT_3)); }
#endif
DOUBLE(whole, image2d_t, AT_2, i)
DOUBLE(natural, image2d_t, AT_2, ui)

kernel void between(read_only image2d_t from, sampler_t sampler, global float2* to) {
  *to = read_imagef(from, sampler, (float2)(1, 1)).xy;
})";

}  // namespace

TEST_CASE("kernels read and write every kind of image") {
  const CLapp& app = test_app(GENERATE(Treat::natively, Treat::as_gpu));
  const DType dtype = GENERATE(DType::float32, DType::complex64);
  Random random(1);
  for (const auto& [kernel, shape] : std::map<std::string, Shape>{
           {"line", {7}}, {"plane", {7, 3}}, {"volume", {7, 3, 2}}, {"layers", {7, 3, 2}}}) {
    INFO(kernel << " of " << name_of(dtype));
    const NDArray input = random_array(random, shape, dtype);
    NDArray output = NDArray::like(input);
    app.compile(image_source).launch(kernel, shape, input, overwrite(output));
    std::vector<Wide> expected = widened(input);
    for (Wide& value : expected) value *= 2;
    CHECK(widened(output) == expected);
  }
}

TEST_CASE("integer images hold their values") {
  const auto check = []<class T>(T value) {
    NDArray input({3, 2}, dtype_of<T>);
    input.fill(value);
    NDArray output = NDArray::like(input);
    test_app()
        .compile(image_source)
        .launch(std::is_signed_v<T> ? "whole" : "natural", input.shape(), input, output);
    CHECK(output.to_vector<T>() == std::vector<T>(6, static_cast<T>(2 * value)));
  };
  check(std::int8_t{-60});
  check(std::int16_t{-16000});
  check(std::int32_t{-1000000001});
  check(std::uint8_t{120});
  check(std::uint16_t{32000});
  check(std::uint32_t{2000000001});
}

TEST_CASE("a sampler interpolates both channels of a complex image") {
  const CLapp& app = test_app();
  const NDArray input({2, 2}, std::vector<std::complex<float>>{{0, 8}, {4, 0}, {8, 0}, {12, 0}});
  NDArray output({1}, DType::complex64);
  const cl::Sampler linear(app.context(), CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_LINEAR);
  app.compile(image_source).launch("between", 1, input, linear, output);
  CHECK(output.read<std::complex<float>>()[0] == std::complex<float>(6, 2));
}

TEST_CASE("an image has the channels of the last axis, or else of the first") {
  const CLapp& app = test_app();
  const Program program = app.compile(R"(
    kernel void turn(read_only image2d_t from, write_only image2d_t to) {
      const int2 at = (int2)(get_global_id(0), get_global_id(1));
      write_imagef(to, at, read_imagef(from, at).wzyx);
    })");
  for (const std::size_t channels : {2, 3, 4}) {
    for (const bool is_last : {true, false}) {
      CAPTURE(channels, is_last);
      NDArray bytes(is_last ? Shape{7, 5, channels} : Shape{channels, 7, 5}, DType::uint8);
      std::ranges::generate(bytes.overwrite<std::uint8_t>(),
                            [next = std::uint8_t{0}]() mutable { return ++next; });
      NDArray turned({7, 5, 4}, DType::float32);
      program.launch("turn", Shape{7, 5}, as_image(bytes, ImageValues::normalized),
                     overwrite(turned));
      const auto given = bytes.read<std::uint8_t>();
      for (std::size_t c = 0; c < 4; ++c) {
        const float missing = c == 3 ? 255 : 0;
        const float stored = c >= channels ? missing : is_last ? given(6, 3, c) : given(c, 6, 3);
        CHECK(std::abs(turned.read<float>()(6, 3, 3 - c) - stored / 255) < 1e-6);
      }
    }
  }
  CHECK_REFUSED(
      program.launch("turn", 1, as_image(NDArray({2, 2}, DType::int32), ImageValues::normalized),
                     overwrite(NDArray({2, 2}, DType::float32))),
      UsageError, "8 or 16 bits");
}

TEST_CASE("an image serves a caller's own OpenCL calls") {
  const CLapp& app = test_app();
  NDArray array({2, 2}, std::vector<float>{1, 2, 3, 4});
  const float pixel = 9;
  const auto image = array.image<cl::Image2D>(app, Access::update);
  CHECK(app.stream().queue().enqueueWriteImage(image, CL_TRUE, {0, 1, 0}, {1, 1, 1}, 0, 0,
                                               &pixel) == CL_SUCCESS);
  CHECK(array.to_vector<float>() == std::vector<float>{1, 2, 9, 4});
}

TEST_CASE("what cannot be an image is refused with the cause") {
  const CLapp& app = test_app();
  CHECK_REFUSED(NDArray({2, 2}, DType::float64).image<cl::Image2D>(app), UsageError, "float64",
                "32 bits");
  CHECK_REFUSED(NDArray({5, 2, 5}, DType::float32).image<cl::Image2D>(app), UsageError,
                "too many axes");
  CHECK_REFUSED(NDArray({0, 2}, DType::float32).image<cl::Image2D>(app), UsageError, "empty");
  CHECK_REFUSED(NDArray({1 << 22, 2}, DType::uint8).image<cl::Image2D>(app), DeviceError,
                "allows a length of", "axis 0");

  Device device = test_device();
  device.has_images = false;
  CHECK_REFUSED(NDArray({2}, DType::float32).image<cl::Image1D>(CLapp(device)), DeviceError,
                "has no images");
}
