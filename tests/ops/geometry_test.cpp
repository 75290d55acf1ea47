#include "support/steps.hpp"

using namespace ndcl;
using namespace ndcl::test;

namespace {

/// Where an element lies in the world.
Orientation::Vector place_of(const XData& image, std::size_t index) {
  const Geometry& geometry = image.geometry();
  const Position position = image.array().shape().position_of(index);
  Orientation::Vector place = geometry.orientation.value().origin;
  for (std::size_t i = 0; i < 3; ++i) {
    const std::size_t axis =
        find_axis(geometry.axes, std::array{Axis::x, Axis::y, Axis::z}.at(i)).value();
    for (std::size_t k = 0; k < 3; ++k) {
      place.at(k) += static_cast<double>(position.at(axis)) * geometry.spacing.at(axis) *
                     geometry.orientation.value().directions.at(i).at(k);
    }
  }
  return place;
}

double height_at(const Orientation::Vector& place) {
  return place[0] + 10 * place[1] + 100 * place[2];
}

}  // namespace

TEST_CASE("every value stays at its place in the world") {
  const Orientation oblique{{5, -7, 9}, {{{0.6, 0.8, 0}, {-0.8, 0.6, 0}, {0, 0, -1}}}};
  XData ramp(NDArray({12, 9, 6}, DType::float64),
             {{Axis::y, Axis::x, Axis::z}, {0.5, 2, 3}, oblique});
  for (std::size_t i = 0; i < ramp.array().count(); ++i)
    ramp.array().update<double>()[i] = height_at(place_of(ramp, i));

  for (const char* steps :
       {"crop start=1,2,3 shape=5,0,2", "flip axes=0,2", "permute order=2,0,1",
        "resize shape=4,6,3 antialias=false",
        "pad before=2,0,1 after=1 flip permute order=1,2,0 crop start=1,1,1 shape=9,6,12"}) {
    INFO(steps);
    const XData result = Pipeline::parse(steps).run(test_app(), ramp);
    const std::vector<double> values = result.array().to_vector<double>();
    double worst = 0;
    for (std::size_t i = 0; i < values.size(); ++i)
      worst = std::max(worst, std::abs(values[i] - height_at(place_of(result, i))));
    CHECK(worst < 1e-10);
  }
}

TEST_CASE("no step makes up a name or a spacing") {
  const Geometry moved =
      Permute({{2, 0, 1}}).geometry({{4, 4, 4}}, {.axes = {Axis::time}, .spacing = {2}});
  CHECK(moved == Geometry{.axes = {Axis::unknown, Axis::time}, .spacing = {0, 2}});
  CHECK(Resize({.by = {1, 0.5}}).geometry({{4, 4}}, {}).spacing.empty());
}
