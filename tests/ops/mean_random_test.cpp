#include "support/steps.hpp"

using namespace ndcl;
using namespace ndcl::test;

TEST_CASE("size 3 is right on awkward shapes with every mix of borders") {
  const Treat treat = GENERATE(Treat::as_cpu, Treat::as_gpu);
  Random random(1);
  for (int trial = 0; trial < 40; ++trial) {
    const Shape shape = awkward_shape(random, 4, 4000);
    NDArray input = random_array(random, shape, DType::float32);
    if (trial % 2 == 0) sprinkle(random, input, {not_a_number, infinity, -infinity, 3e38F});
    check_step<Mean>(treat, input, {.size = {3, 3, 3, 3}, .border = random_borders(random, 4)});
  }
}

TEST_CASE("any rank, window, border and type is right") {
  const Treat treat = GENERATE(Treat::as_cpu, Treat::as_gpu);
  Random random(2);
  for (const DType dtype : all_types()) {
    const std::size_t rank = pick(random, 1, 6);
    const Shape shape = awkward_shape(random, rank, 1500);
    std::vector<int> size(rank);
    for (int& length : size)
      length = rank < 4 ? pick_from(random, {1, 2, 3, 6, 9, 30}) : pick_from(random, {1, 2, 3, 4});
    check_step<Mean>(treat, random_array(random, shape, dtype),
                     {.size = size, .border = random_borders(random, rank)});
  }
}

TEST_CASE("a constant border mixes with the others") {
  const Treat treat = GENERATE(Treat::as_cpu, Treat::as_gpu);
  Random random(3);
  for (int trial = 0; trial < 12; ++trial) {
    std::vector<Border> borders = random_borders(random, 3);
    borders[pick(random, 0, 2)] = Border::constant;
    const double cval = trial == 0 ? not_a_number : -7.5;
    check_step<Mean>(treat,
                     random_array(random, {pick_from(random, {5, 19}), 4, 3}, DType::complex64),
                     {.border = borders, .cval = cval});
  }
}

TEST_CASE("omitted NaNs leave the mean of the rest") {
  const Treat treat = GENERATE(Treat::as_cpu, Treat::as_gpu);
  const auto [dtype, options] = GENERATE(table<DType, MeanOptions>({
      {DType::float32, {.size = 3}},
      {DType::complex64, {.size = {2, 1, 3, 1, 30}, .border = Border::reflect}},
      {DType::complex128, {.size = {3, 1, 1, 1, 1}}},
      {DType::float64,
       {.size = {3, 3, 1, 1, 2},
        .border = {Border::shrink, Border::constant, Border::wrap, Border::wrap, Border::shrink},
        .cval = 4}},
  }));
  Random random(4);
  NDArray input = random_array(random, {19, 3, 4, 2, 3}, dtype);
  for (int i = 0; i < 30; ++i) sprinkle(random, input, {not_a_number});
  sprinkle(random, input, {infinity});
  MeanOptions omitting = options;
  omitting.nan = NanPolicy::omit;
  check_step<Mean>(treat, input, omitting);
}

TEST_CASE("rows wider than a work group or a tile join up") {
  const Treat treat = GENERATE(Treat::as_cpu, Treat::as_gpu);
  const std::size_t width = GENERATE(1031, 2052);
  Random random(5);
  const NDArray input = random_array(random, {width, 3}, DType::float32);
  for (std::size_t border = 0; border < 6; ++border) {
    check_step<Mean>(treat, input, {.size = {12, 2}, .border = static_cast<Border>(border)});
  }
}

TEST_CASE("long axes are cut into tiles that join up") {
  const Treat treat = GENERATE(Treat::as_cpu, Treat::as_gpu);
  const Shape shape = GENERATE(Shape{48, 200, 3, 2}, Shape{4, 3, 300, 3}, Shape{4, 2, 3, 400});
  Random random(6);
  check_step<Mean>(treat, random_array(random, shape, DType::float32),
                   {.border = random_borders(random, 4)});
}

TEST_CASE("accuracy does not fall with the window's length") {
  const Treat treat = GENERATE(Treat::as_cpu, Treat::as_gpu);
  // Equal values are the worst case, as their rounding errors all lean the same way.
  NDArray input({1500}, DType::float32);
  input.fill(0.1F);
  for (const int size : {25, 26, 1001, 5000})
    check_step<Mean>(treat, input, {.size = size, .border = Border::reflect});
}

TEST_CASE("sixteen axes are filtered") {
  const Treat treat = GENERATE(Treat::as_cpu, Treat::as_gpu);
  Random random(7);
  const Shape shape{2, 1, 2, 1, 1, 3, 1, 2, 1, 2, 1, 1, 2, 1, 1, 3};
  check_step<Mean>(treat, random_array(random, shape, DType::float32), {.size = 2});
}
