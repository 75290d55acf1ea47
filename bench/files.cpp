// Usage: ndcl_files IN OUT MAT_VERSION. Times one load and one save, and prints JSON.

#include <fmt/format.h>

#include <chrono>

#include "ndcl/core/parameters.hpp"
#include "ndcl/io/files.hpp"

int main(int count, char** words) {
  if (count != 4) return 2;
  using Clock = std::chrono::steady_clock;
  using Seconds = std::chrono::duration<double>;
  const auto version = ndcl::ParameterType<ndcl::MatVersion>::parse(words[3], {});

  const auto start = Clock::now();
  const ndcl::XData data = ndcl::load(words[1]);
  const auto loaded = Clock::now();
  ndcl::save(words[2], data, {.mat_version = version});
  fmt::print(R"({{"load": {}, "save": {}}})", Seconds(loaded - start).count(),
             Seconds(Clock::now() - loaded).count());
}
