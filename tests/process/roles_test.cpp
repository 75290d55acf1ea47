// Axes by their roles, and lengths with units.

#include "support/steps.hpp"

using namespace ndcl;
using namespace ndcl::test;

namespace {

Geometry series() {
  return {.axes = {Axis::time, Axis::y, Axis::x, Axis::channel},
          .spacing = {500, 2, 0.5},
          .space_unit = SpaceUnit::mm,
          .time_unit = TimeUnit::ms};
}

Outline outline_of(const std::string& text, const Geometry& geometry = series()) {
  return Pipeline::parse(text).outline({{9, 8, 17, 2}}, {geometry});
}

}  // namespace

TEST_CASE("roles and units give what numbers and elements do") {
  Random random(1);
  const XData scan(random_array(random, {9, 8, 17, 2}, DType::float32), series());
  const auto check = [&]<class StepType>(const Pipeline& steps, const StepType& plain) {
    INFO(steps.text());
    CHECK(Pipeline::parse(steps.text()).text() == steps.text());
    CHECK_CLOSE(steps.run(test_app(), scan).array(), reference(scan.array(), plain.options()));
  };
  const Gaussian narrow({.sigma = {0, 0.125, 0.5, 0}});
  check(Gaussian({.sigma = Length{0.25, "mm"}}), narrow);
  check(Pipeline::parse("gaussian sigma=250um axes=space"), narrow);
  check(Pipeline::parse("gaussian fwhm=0.58870501126mm,0.29435250563 axes=x,y"), narrow);
  check(Mean({.size = Length{1.5, "s"}}), Mean({.size = {3, 1, 1, 1}}));
  check(Pipeline::parse("mean size=1s,1 axes=time,y"), Mean({.size = {3, 1, 1, 1}}));
  check(Reduce({Reduction::max, {Axes::space, Axis::time}}), Reduce({Reduction::max, {0, 1, 2}}));
  check(Pipeline::parse("crop start=2 axes=time"), Crop({.start = {2, 0, 0, 0}}));
  check(Pipeline::parse("permute order=space,channel,time"), Permute({{1, 2, 3, 0}}));
  check(Correlate({.weights = {1, 2, 4}, .axis = Axis::time}),
        Correlate({.weights = {1, 2, 4}, .axis = 0}));
  check(Laplace({.axes = {Axis::x, Axis::y}, .spacing = {0.5, 2}}),
        Laplace({.axes = {1, 2}, .spacing = {1, 2, 0.5, 1}}));
}

TEST_CASE("roles and spacing follow the steps before") {
  CHECK(outline_of("permute order=2,0,1,3 reduce op=sum axes=time").output.spec.shape ==
        Shape{17, 1, 8, 2});
  CHECK_REFUSED(outline_of("resize by=1000 axes=x mean size=1m axes=x"), UsageError, "65535");
  CHECK(outline_of("mean size=1m axes=x").notes.empty());
}

TEST_CASE("a role or a unit without a meaning says what to do") {
  CHECK_REFUSED(outline_of("mean axes=z"), UsageError, "mean axes=z", "only time,y,x,channel");
  CHECK_REFUSED(outline_of("flip axes=space", {}), UsageError, "name the array's axes");
  CHECK_REFUSED(outline_of("gaussian fwhm=6mm", {}), UsageError, "fwhm=6mm",
                "name the array's axes");
  CHECK_REFUSED(outline_of("gaussian fwhm=6mm axes=0", {}), UsageError, "give the array's spacing");
  CHECK_REFUSED(outline_of("gaussian sigma=6mm axes=time"), UsageError, "does not measure");
  CHECK_REFUSED(outline_of("gaussian sigma=3,3mm axes=space"), UsageError, "give it to each");
  CHECK_REFUSED(outline_of("gaussian sigma=1in"), UsageError, "'in' is no unit");
  CHECK_REFUSED(outline_of("gaussian sigma=1 fwhm=2"), UsageError, "not both");
  CHECK_REFUSED(outline_of("mean size=3,3,3 axes=space"), UsageError, "3 values", "lists 2");
  CHECK_REFUSED(outline_of("flip axes=x,space"), UsageError, "twice");
  CHECK_REFUSED(Flip({Axis::x}).reach({{4}}, 0), UsageError, "name the array's axes");
  CHECK_REFUSED(Mean({.size = Length{1, "mm"}}).output({{4}}), UsageError, "geometry");
}

TEST_CASE("a step without axes reaches only along those that the names allow") {
  const auto reached = [](const char* text) {
    std::string axes;
    for (const Reach& reach : outline_of(text).reach) axes += reach == Reach{} ? '-' : '+';
    return axes;
  };
  CHECK(reached("gaussian repeat times=2") == "-++-");
  CHECK(reached("mean") == "+++-");
  CHECK(reached("mean size=1,3,1,3") == "-+-+");
  CHECK(reached("normalize") == "+++-");
  CHECK(reached("reduce op=max") == "++++");
}

TEST_CASE("an operand that is numbers has no array to read") {
  const Operand numbers{1, 2};
  CHECK_FALSE(numbers.array());
  CHECK_REFUSED(numbers.array()->shape(), UsageError, "must be an array");
}

TEST_CASE("an array of one element serves as a number") {
  const auto level = std::make_shared<const XData>(NDArray({1, 1}, std::vector{2.5F}));
  CHECK(Registry::builtin().make("threshold", {{"level", level}}).text() == "threshold level=2.5");
}

TEST_CASE("a step's advice is a note, once") {
  struct Wordy final : Process {
    [[nodiscard]] std::string text() const override { return "wordy level=1"; }
    [[nodiscard]] std::string advice(const ArraySpec& /*input*/) const override { return "hush"; }
    void build(PlanBuilder& /*builder*/) const override {}
  };
  CHECK((Wordy() | Wordy()).outline({{3}}).notes == std::vector<std::string>{"wordy: hush"});
}
