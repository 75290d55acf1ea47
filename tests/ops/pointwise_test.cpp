#include "support/steps.hpp"

using namespace ndcl;
using namespace ndcl::test;
using Floats = std::vector<float>;
using Complexes = std::vector<std::complex<float>>;

TEST_CASE("cast rounds to the nearest and saturates") {
  CHECK(result_of<std::uint8_t>(Treat::natively, "cast to=uint8",
                                Floats{-3, 0.5, 1.5, 2.6F, 300, infinity, not_a_number}) ==
        std::vector<std::uint8_t>{0, 0, 2, 3, 255, 255, 0});
  CHECK(result_of<int>(Treat::natively, "cast to=int32", Floats{3e9F, -3e9F}) ==
        std::vector{INT32_MAX, INT32_MIN});
  CHECK(result_of<std::int64_t>(Treat::natively, "cast to=int64",
                                std::vector<std::uint64_t>{UINT64_MAX, (1ULL << 60) + 1}) ==
        std::vector<std::int64_t>{INT64_MAX, (1LL << 60) + 1});
}

TEST_CASE("levels between or beyond an integer's values mean what they say") {
  const std::vector<std::uint8_t> values{0, 1, 2, 255};
  CHECK(result_of<bool>(Treat::natively, "threshold level=-1", values) ==
        std::vector{true, true, true, true});
  CHECK(result_of<bool>(Treat::natively, "threshold level=1.9", values) ==
        std::vector{false, false, true, true});
  CHECK(result_of<std::uint8_t>(Treat::natively, "clip min=0.2 max=1000", values) ==
        std::vector<std::uint8_t>{1, 1, 2, 255});
}

TEST_CASE("a second array widens the type only as far as it needs") {
  const auto type = [](DType data, DType second) {
    return Multiply({NDArray({1}, second)}).output({{3}, data}).dtype;
  };
  CHECK(type(DType::float32, DType::boolean) == DType::float32);
  CHECK(type(DType::float32, DType::float64) == DType::float64);
  CHECK(type(DType::float64, DType::complex64) == DType::complex128);
  CHECK(Multiply({2.0}).output({{3}, DType::int16}).dtype == DType::float32);
}

TEST_CASE("expressions are read as users write them") {
  CHECK(result_of(Treat::natively,
                  "expr code='sqrt(pow(x, 2.0)) + fmax(x, 1e1) * .5f + 0x1e // note'",
                  std::vector<std::int16_t>{-4, 16}) == Floats{39, 54});
  CHECK(result_of<std::complex<float>>(Treat::natively, "expr code=x.x*x.y", Complexes{{3, 4}}) ==
        Complexes{{12, 0}});
  CHECK_REFUSED(result_of(Treat::natively, "expr code=x+y", Floats{1}), BuildError, "expr:1",
                "'y'");
}

TEST_CASE("an expression refuses what a complex value cannot do, and code beyond its limits") {
  const auto refusal = [](const std::string& code, DType dtype) {
    return Expr({code}).output({{2}, dtype});
  };
  CHECK_REFUSED(refusal("x > 0", DType::complex64), UsageError, ">", "abs(x)");
  CHECK_REFUSED(refusal("fmax(x, 0)", DType::complex64), UsageError, "fmax", "real(x)");
  CHECK_REFUSED(refusal("x +", DType::complex64), UsageError, "its end");
  CHECK_REFUSED(refusal(std::string(300, '(') + "x", DType::float32), UsageError, "200 deep");
  CHECK_REFUSED(refusal("x" + std::string(20'000, ' '), DType::float32), UsageError, "16384");
}

TEST_CASE("a chain of any length stays within what a kernel can take") {
  std::string steps = "mean";
  for (int i = 0; i < 150; ++i) steps += " add value=1";
  CHECK(result_of<double>(Treat::natively, steps, std::vector<double>{2, 4}) ==
        std::vector<double>{153, 153});
}

TEST_CASE("flat data normalizes to zero") {
  CHECK(result_of(Treat::natively, "normalize", Floats{3, 3}) == Floats{0, 0});
  CHECK(result_of(Treat::natively, "normalize", Floats{3, 5, 11}) == Floats{0, 0.25, 1});
}
