#include <future>
#include <nlohmann/json.hpp>
#include <sstream>

#include "ndcl/core/error.hpp"
#include "ndcl/ops/filter/mean.hpp"
#include "reference/reference.hpp"
#include "support/catch.hpp"
#include "support/devices.hpp"

using namespace ndcl;
using namespace ndcl::test;

namespace {

constexpr auto source = "kernel void twice(global uint* a) { a[get_global_id(0)] *= 2; }";

}  // namespace

TEST_CASE("pinned transfers do not block, and streams wait for events", "[threads]") {
  const CLapp& app = test_app(Treat::as_gpu);
  const Stream up = app.new_stream();
  const Stream down = app.new_stream();
  Kernel twice = app.compile(source).kernel("twice");
  NDArray array = NDArray::pinned(app, {64}, DType::uint32);
  array.fill(21U);
  array.update<unsigned>()[0] = 1;

  cl::UserEvent gate(app.context());
  up.wait_for(Event(gate));
  array.upload(up);
  twice.launch(app, array.count(), array);
  array.download(down);
  const Event end = down.mark();
  CHECK(!end.is_done());
  gate.setStatus(CL_COMPLETE);
  end.wait();
  CHECK(end.is_done());
  CHECK(array.read<unsigned>()[0] == 2);
  CHECK(array.read<unsigned>()[63] == 42);
}

TEST_CASE("work on one frame does not wait for later work on another") {
  const CLapp& app = test_app(Treat::as_gpu);
  const Stream other = app.new_stream();
  NDArray stack = NDArray::pinned(app, {128, 2}, DType::uint32);
  stack.fill(1U);
  // The upload is still to come when the other stream takes over.
  cl::UserEvent start(app.context());
  app.stream().wait_for(Event(start));
  stack.upload(app);
  stack.frame(0).upload(other);

  cl::UserEvent gate(app.context());
  app.stream().wait_for(Event(gate));
  static_cast<void>(stack.frame(0).buffer(app));
  static_cast<void>(stack.frame(1).buffer(other, Access::update));
  start.setStatus(CL_COMPLETE);
  // This would never return if the second frame were held behind the gate.
  CHECK(stack.frame(1).read<unsigned>()[0] == 1);
  gate.setStatus(CL_COMPLETE);
}

TEST_CASE("an array can be made and filtered on a stream that is held up") {
  const CLapp app(test_device(Treat::as_gpu), {.cache_folder = ""});
  NDArray input = NDArray::pinned(app, {3}, DType::float32);
  input.fill(3.0F);
  cl::UserEvent gate(app.context());
  app.stream().wait_for(Event(gate));
  const NDArray result = Mean().run(app, input);
  gate.setStatus(CL_COMPLETE);
  CHECK(result.to_vector<float>() == std::vector<float>{3, 3, 3});
}

TEST_CASE("streams have queues of their own, which later streams reuse") {
  const CLapp app(test_device());
  const Stream kept = app.new_stream();
  cl_command_queue released = app.new_stream().queue()();
  CHECK(released != kept.queue()());
  CHECK(app.new_stream().queue()() == released);
}

TEST_CASE("a large ordinary array travels whole, as one counted transfer", "[threads]") {
  const CLapp& app = test_app(Treat::as_gpu);
  Random random(1);
  NDArray array = random_array(random, {(9 << 20) + 64}, DType::uint32);
  std::vector<unsigned> expected = array.to_vector<unsigned>();
  for (unsigned& value : expected) value *= 2;
  const Counters before = app.counters();
  app.compile(source).launch("twice", {Shape{array.count()}, Shape{64}}, array);
  CHECK((array.to_vector<unsigned>() == expected));
  CHECK(app.counters().uploads == before.uploads + 1);
  CHECK(app.counters().downloaded_bytes == before.downloaded_bytes + array.bytes());
}

TEST_CASE("the profile has each kernel and transfer, and makes a trace") {
  const CLapp app(test_device(Treat::as_gpu), {.profile = true, .cache_folder = ""});
  NDArray array = vector_of<unsigned>({1, 2});
  array.upload(app.new_stream());
  app.compile(source).launch("twice", 2, array);
  CHECK(array.read<unsigned>()[1] == 4);

  const std::vector<ProfileEntry> profile = app.take_profile();
  REQUIRE(profile.size() == 3);
  CHECK(
      (profile[0].activity == Activity::upload && profile[0].bytes == 8 && profile[0].stream == 1));
  CHECK((profile[1].activity == Activity::kernel && profile[1].name == "twice" &&
         profile[1].stream == 0));
  CHECK((profile[2].activity == Activity::download && profile[2].start > profile[1].start));
  CHECK(app.take_profile().empty());

  std::ostringstream trace;
  write_chrome_trace(trace, profile);
  const auto event = nlohmann::json::parse(trace.str()).at("traceEvents").at(1);
  CHECK(event.at("name").get<std::string>() == "twice");
  CHECK(event.at("dur").get<double>() == profile[1].seconds * 1e6);
}

TEST_CASE("threads share a CLapp, a process, an input and the frames of an output", "[threads]") {
  const CLapp app(test_device(GENERATE(Treat::as_cpu, Treat::as_gpu)), {.cache_folder = ""});
  const Mean mean;
  Random random(2);
  const NDArray input = random_array(random, {20, 7}, DType::float32);
  NDArray stack({20, 7, 8}, DType::float32);

  std::vector<std::future<void>> threads;
  threads.reserve(8);
  for (std::size_t i = 0; i < 8; ++i) {
    threads.push_back(std::async(std::launch::async, [&, i] {
      const Stream stream = i % 2 == 0 ? app.stream() : app.new_stream();
      for (int round = 0; round < 20; ++round) {
        mean.plan(app, input.spec()).run(stream, input, stack.frame(i));
        static_cast<void>(stack.frame(i).read<float>());
      }
    }));
  }
  for (auto& thread : threads) thread.get();
  for (std::size_t i = 0; i < 8; ++i) CHECK_CLOSE(stack.frame(i), reference(input, MeanOptions{}));
  CHECK(app.counters().compilations == 1);
}
