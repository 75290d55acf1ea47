#include "ndcl/core/error.hpp"
#include "support/arrays.hpp"
#include "support/catch.hpp"
#include "support/devices.hpp"

using namespace ndcl;
using namespace ndcl::test;

namespace {

NDArray on_device(const CLapp& app, std::size_t bytes) {
  NDArray array({bytes}, DType::uint8);
  array.upload(app);
  return array;
}

}  // namespace

TEST_CASE("the pool reuses memory, and no old values show") {
  const CLapp app(test_device(GENERATE(Treat::natively, Treat::as_gpu)));
  for (int round = 0; round < 5; ++round) {
    NDArray array = on_device(app, 1000);
    CHECK(array.to_vector<std::uint8_t>() == std::vector<std::uint8_t>(1000));
    array.fill(std::uint8_t{7});
    array.upload(app);
  }
  CHECK(app.counters().allocations == 1);
  CHECK(app.counters().held_bytes == 1000);
  app.trim_pool();
  CHECK(app.counters().held_bytes == 0);
}

TEST_CASE("running out of memory gives the bytes needed and leaves the CLapp usable") {
  Device device = test_device(GENERATE(Treat::natively, Treat::as_gpu));
  device.memory_bytes = 10000;
  device.max_allocation_bytes = 7000;
  const CLapp app(device);
  CHECK_REFUSED(on_device(app, 7001), MemoryError, "7001 bytes", "one allocation");

  NDArray first = on_device(app, 6000);
  NDArray second({5000}, DType::uint8);
  CHECK_REFUSED(second.upload(app), MemoryError, "out of memory", "5000 more bytes");
  first = {};
  second.upload(app);
  second.fill(std::uint8_t{3});
  CHECK(second.read<std::uint8_t>()[4999] == 3);
  CHECK(app.counters().held_bytes == 5000);
}

TEST_CASE("an array beyond the real device or host is refused at once") {
  const NDArray huge({std::size_t{1} << 50}, DType::uint8);
  try {
    huge.upload(test_app());
    FAIL("a petabyte was allocated");
  } catch (const MemoryError& error) {
    CHECK(error.bytes_needed() == huge.bytes());
  }
  CHECK_REFUSED(huge.read<std::uint8_t>(), MemoryError, "host memory");
}
