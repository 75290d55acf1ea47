#include "support/steps.hpp"

using namespace ndcl;
using namespace ndcl::test;

TEST_CASE("a warp's adjoint is exact for each method and border") {
  const auto [method, frames] =
      GENERATE(std::pair(Interpolation::nearest, ArraySpec{{9, 7, 2, 3}, DType::float32}),
               std::pair(Interpolation::linear, ArraySpec{{9, 7, 2, 3}, DType::complex128}),
               std::pair(Interpolation::cubic, ArraySpec{{33, 7, 2, 3}, DType::complex64}),
               std::pair(Interpolation::lanczos, ArraySpec{{9, 1, 2, 3}, DType::float32}));
  Random random(3);
  const NDArray field =
      Scale({.by = 0.3}).run(test_app(), random_array(random, {8, 11, 2, 3}, DType::int8));
  for (const Border border :
       {Border::constant, Border::nearest, Border::reflect, Border::mirror, Border::wrap}) {
    INFO(name_of(method) << " " << name_of(border));
    WarpOperator warp(test_app(), frames,
                      {.field = field.clone(), .method = method, .border = border});
    CHECK(warp.output().shape == Shape{8, 11, 2, 3});
    CHECK(adjoint_error(warp) < (frames.dtype == DType::complex128 ? 1e-12 : 1e-5));
  }
}

TEST_CASE("the same for a matrix on volumes, and what is not linear is refused") {
  const ArraySpec volumes{{9, 7, 5, 2}, DType::float32};
  Warp::Options options{
      .transforms = {0.9, 0.3, 0, 1, -0.3, 1.1, 0.2, 0, 0.1, 0, 0.5, -1, 0, 0, 0, 1},
      .method = Interpolation::cubic};
  WarpOperator warp(test_app(), volumes, options);
  CHECK(adjoint_error(warp) < 1e-5);
  options.cval = 1;
  CHECK_REFUSED(WarpOperator(test_app(), volumes, options), UsageError, "no cval, fill or like");
}
