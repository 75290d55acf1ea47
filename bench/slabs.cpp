// Times a pinned array that is filtered within an eighth of its size, beside its upload and
// download at once. The two take turns. Prints JSON.

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "ndcl/ndcl.hpp"

namespace {

double seconds_for(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

int main() try {
  using namespace ndcl;
  const CLapp app;
  const Shape shape{128, 128, 128, 512};
  NDArray input = NDArray::pinned(app, shape, DType::float32);
  NDArray output = NDArray::pinned(app, shape, DType::float32);
  SlabRunner runner({app}, Mean{{.size = 3}}, {.memory = input.bytes() / 8});
  const Stream up = app.new_stream();
  const Stream down = app.new_stream();

  std::array<double, 7> slabs{};
  std::array<double, 7> transfers{};
  for (std::size_t round = 0; round < slabs.size(); ++round) {
    input.fill(1.0F);
    slabs.at(round) = seconds_for([&] { runner.run(input, output); });
    if (output.read<float>()[output.count() / 2] != 1) throw Error("the mean is wrong");

    static_cast<void>(input.overwrite<float>());
    static_cast<void>(output.buffer(down, Access::overwrite));
    app.finish();
    transfers.at(round) = seconds_for([&] {
      input.upload(up);
      output.download(down);
      app.finish();
    });
  }
  std::ranges::sort(slabs);
  std::ranges::sort(transfers);
  fmt::print("{{\"slabs\": {}, \"both_transfers\": {}}}\n", slabs[3], transfers[3]);
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
