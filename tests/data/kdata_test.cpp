#include "ndcl/data/kdata.hpp"

#include "ndcl/core/error.hpp"
#include "ndcl/data/xdata.hpp"
#include "support/catch.hpp"

using namespace ndcl;

namespace {

NDArray complex_array(const Shape& shape) {
  return {shape, DType::complex64};
}

KData cine() {
  return {complex_array({8, 6, 4, 3}), {Axis::x, Axis::y, Axis::coil, Axis::time}};
}

}  // namespace

TEST_CASE("XData finds axes by name") {
  XData image(complex_array({8, 6, 3}),
              {.axes = {Axis::y, Axis::x, Axis::time}, .spacing = {1, 1, 0.5}});
  CHECK(image.length(Axis::x) == 6);
  CHECK(image.length(Axis::z) == 1);
  CHECK_REFUSED(image.set_geometry({.axes = {Axis::x, Axis::x}}), UsageError,
                "two axes are named x");
  CHECK_REFUSED(image.set_geometry({.spacing = {1, -1}}), UsageError, "positive");
  CHECK(image.length(Axis::time) == 3);
}

TEST_CASE("k-space is complex, with every axis named") {
  CHECK(cine().length(Axis::coil) == 4);
  CHECK_REFUSED(KData(complex_array({8, 6}), {Axis::x}), UsageError, "axis 1", "needs a name");
  CHECK_REFUSED(KData(NDArray({8}, DType::float32), {Axis::x}), UsageError, "complex, not float32");
}

TEST_CASE("a mask fits the data or is refused") {
  KData data = cine();
  data.set_mask(NDArray({1, 6, 1, 3}, DType::boolean));
  CHECK_REFUSED(data.set_mask(NDArray({6, 8}, DType::boolean)), UsageError, "6x8", "8x6x4x3",
                "along x");
  CHECK_REFUSED(data.set_mask(NDArray({8, 6, 4}, DType::boolean)), UsageError,
                "along coil must be 1");
  CHECK_REFUSED(data.set_mask(NDArray({8, 6}, DType::float32)), UsageError, "bool");
  CHECK(data.mask().value().shape() == Shape{1, 6, 1, 3});
}

TEST_CASE("maps fit the data or are refused") {
  KData data = cine();
  data.set_maps(complex_array({8, 6, 4, 1, 2}));
  CHECK_REFUSED(data.set_maps(complex_array({8, 6, 3})), UsageError, "along coil must be 4");
  CHECK_REFUSED(data.set_maps(complex_array({16, 16, 4})), UsageError, "along x must be 8");
  CHECK_REFUSED(data.set_maps(complex_array({8, 6, 4, 1, 2, 2})), UsageError, "too many axes");
  CHECK(data.maps().value().shape()[4] == 2);
}

TEST_CASE("a trajectory fits the data, and frees the maps from its grid") {
  KData data = cine();
  CHECK_REFUSED(data.set_trajectory(NDArray({4, 8, 6}, DType::float32)), UsageError,
                "2 or 3 coordinates");
  CHECK_REFUSED(data.set_trajectory(NDArray({2, 8, 5}, DType::float32)), UsageError, "along y");
  data.set_trajectory(NDArray({2, 8, 6}, DType::float32));
  data.set_maps(complex_array({16, 16, 4}));
  CHECK_REFUSED(data.set_trajectory(std::nullopt), UsageError, "coil maps");
  CHECK(data.trajectory().has_value());
}
