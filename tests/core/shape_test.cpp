#include "ndcl/core/shape.hpp"

#include "ndcl/core/error.hpp"
#include "support/catch.hpp"

using namespace ndcl;

TEST_CASE("axis 0 varies fastest") {
  const Shape shape{4, 3, 5};
  CHECK(shape.count() == 60);
  CHECK(shape.strides() == std::vector<std::size_t>{1, 4, 12});
  CHECK(shape.index_of({1, 2, 3}) == 45);
  CHECK(shape.position_of(45) == Position{1, 2, 3});
  for (std::size_t i = 0; i < shape.count(); ++i)
    REQUIRE(shape.index_of(shape.position_of(i)) == i);
}

TEST_CASE("trailing axes of length 1 never matter") {
  CHECK(Shape{4, 3} == Shape{4, 3, 1, 1});
  CHECK(Shape{4, 3} != Shape{4, 1, 3});
  CHECK(Shape{4, 3, 1}.significant_rank() == 2);
  CHECK(Shape{4, 3}.index_of({1, 1, 0, 0}) == 5);
  CHECK(Shape{4}.with(2, 7) == Shape{4, 1, 7});
}

TEST_CASE("sizes are 64-bit and may be zero") {
  const Shape large{1 << 20, 1 << 20, 3};
  CHECK(large.count() == std::size_t{3} << 40);
  CHECK(large.position_of(large.count() - 1) == Position{(1 << 20) - 1, (1 << 20) - 1, 2});
  CHECK(ArraySpec{{5, 0, 2}, DType::complex128}.bytes() == 0);
}

TEST_CASE("impossible shapes and positions are refused") {
  CHECK_REFUSED(Shape(3, -1), UsageError, "length -1");
  CHECK_REFUSED(Shape(std::vector<std::size_t>(17, 1)), UsageError, "at most 16 axes");
  CHECK_REFUSED(Shape(1LL << 32, 0, 1LL << 32), UsageError, "2^56");
  CHECK_REFUSED(Shape(4, 3).index_of({1, 3}), UsageError, "(1,3)", "4x3", "axis 1");
  CHECK_REFUSED(Shape(4, 3).position_of(12), UsageError, "12");
}

TEST_CASE("each type has its C++ type, size and name") {
  for (std::size_t i = 0; i < names_of(DType{}).size(); ++i) {
    const auto dtype = static_cast<DType>(i);
    dispatch(dtype, [&]<class T>(T /*unused*/) {
      CHECK(dtype_of<T> == dtype);
      CHECK(size_of(dtype) == sizeof(T));
    });
  }
  CHECK(to_string(ArraySpec{{2, 3}, DType::boolean}) == "2x3 bool");
  CHECK(name_of(dtype_of<long long>) == "int64");
}
