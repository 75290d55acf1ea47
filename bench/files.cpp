// Usage: ndcl_files IN OUT MAT_VERSION COMPRESS. Times one load and one save of an Array, and
// prints JSON.

#include "ndcl/array/files.hpp"

#include <fmt/format.h>

#include <chrono>

#include "ndcl/core/parameters.hpp"

int main(int count, char** words) {
  if (count != 5) return 2;
  using Clock = std::chrono::steady_clock;
  using Seconds = std::chrono::duration<double>;
  const auto version = ndcl::ParameterType<ndcl::MatVersion>::parse(words[3], {});

  const auto start = Clock::now();
  const ndcl::Array array = ndcl::on_host(ndcl::ArrayReader(words[1]));
  const auto loaded = Clock::now();
  ndcl::save(words[2], array, {.mat_version = version, .compress = *words[4] == '1'});
  fmt::print(R"({{"load": {}, "save": {}}})", Seconds(loaded - start).count(),
             Seconds(Clock::now() - loaded).count());
}
