#include <cmath>

#include "ndcl/core/error.hpp"
#include "ndcl/ops/filter/mean.hpp"
#include "ndcl/process/pipeline.hpp"
#include "reference/reference.hpp"
#include "support/catch.hpp"
#include "support/devices.hpp"

using namespace ndcl;
using namespace ndcl::test;

namespace {

template <class Result = float, class T>
std::vector<Result> mean_of(Treat treat, std::vector<T> values, const MeanOptions& options) {
  return Mean(options)
      .run(test_app(treat), vector_of(std::move(values)))
      .template to_vector<Result>();
}

}  // namespace

TEST_CASE("means that are often got wrong") {
  const Treat treat = GENERATE(Treat::as_cpu, Treat::as_gpu);
  using Floats = std::vector<float>;

  const Floats spread = mean_of(treat, Floats{0, not_a_number, 0, 0, 0, 0}, {});
  for (std::size_t i = 0; i < spread.size(); ++i)
    CHECK((i < 3 ? std::isnan(spread[i]) : spread[i] == 0));

  const Floats after_huge = mean_of(treat, Floats{1e20F, 1, 1, 1, 1, 1}, {});
  CHECK(Floats(after_huge.begin() + 2, after_huge.end()) == Floats{1, 1, 1, 1});

  std::vector<std::int32_t> plateau(27);
  std::fill_n(plateau.begin() + 9, 9, 1);
  const auto flat = mean_of<double>(treat, plateau, {.size = 6});
  for (std::size_t i = 0; i < flat.size(); ++i) CHECK((flat[i] == 1) == (i >= 12 && i <= 15));

  CHECK(mean_of(treat, Floats{1, not_a_number, 3, 4, 5}, {.nan = NanPolicy::omit}) ==
        Floats{1, 2, 3.5, 4, 4.5});
  CHECK(mean_of(treat, Floats{1, 2, 3, 4}, {.size = 2}) == Floats{1, 1.5, 2.5, 3.5});
  CHECK(mean_of(treat, Floats{1, 2, 3}, {.size = 9}) == Floats{2, 2, 2});
  CHECK(mean_of(treat, std::vector<std::uint8_t>{255, 255, 255}, {}) == Floats{255, 255, 255});
}

TEST_CASE("empty arrays and single elements pass through") {
  const NDArray empty = Mean().run(test_app(), NDArray({3, 0, 2}, DType::int16));
  CHECK(empty.spec() == ArraySpec{{3, 0, 2}, DType::float32});
  CHECK(mean_of(Treat::natively, std::vector<float>{7}, {.border = Border::constant}) ==
        std::vector<float>{7});
}

TEST_CASE("double is refused, not narrowed, on a device without it") {
  Device device = test_device();
  device.has_double = false;
  const CLapp app(device);
  CHECK_REFUSED(Mean().plan(app, {{4}, DType::float64}), DeviceError, "float64",
                "no double precision", device.name);
  CHECK_REFUSED(Mean().plan(app, {{4}, DType::int32}), DeviceError, "int32", "float64",
                "no double precision");
  CHECK(app.counters().compilations == 0);
}
