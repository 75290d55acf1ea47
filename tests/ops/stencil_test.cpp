#include "support/steps.hpp"

using namespace ndcl;
using namespace ndcl::test;

namespace {

struct SlopeOptions {
  static constexpr auto step = "slope";
  static constexpr auto summary = "The central difference along an axis.";
  AxisName axis = 0;
  void declare(Parameters& parameters) { parameters.add("axis", axis, "The axis."); }
};

class Slope final : public WindowStep<SlopeOptions, Slope> {
 public:
  using WindowStep::WindowStep;

 private:
  [[nodiscard]] WindowFunction function(const ArraySpec& input) const override {
    const Axes axes = options().axis;
    return {text(), box_windows(input.shape, 3, Border::nearest, axes), "at(1) - at(-1)", axes};
  }
};

/// Every third element backwards, averaged with its neighbours: the other public engines.
class Thinning final : public Process {
 public:
  [[nodiscard]] std::string text() const override { return "thinning"; }
  [[nodiscard]] ArraySpec output(const ArraySpec& /*input*/) const override { return {{1}}; }

 private:
  void build(PlanBuilder& builder) const override {
    std::vector<GatherAxis> axes = unmoved_axes(builder.spec().shape);
    axes[0] = {.from = 0, .length = 3, .start = 6, .step = -3};
    add_gather(builder, text(), axes);
    add_separable(builder, {text(), WindowRule::weighted_sum, {{1, 0, Border::constant, {10, 1}}}});
    add_reduction(builder, Reduction::sum, {});
  }
};

}  // namespace

TEST_CASE("a stencil's code has its neighbours, its numbers and statements") {
  const CLapp& app = test_app(GENERATE(Treat::as_cpu, Treat::as_gpu));
  Random random(1);
  const NDArray input = random_array(random, {37, 5, 6}, DType::int16);
  const ScratchFolder folder;
  const std::string file = folder.write("mean.cl",
                                        "\xef\xbb\xbf// Two loops.\r\nreal sum = 0;\r\n"
                                        "for (int i = -2; i < 2; ++i)\r\n"
                                        "  for (int j = -1; j <= 1; ++j) sum += at(j, i);\r\n"
                                        "if (abs(x) < 0) return 0;\r\nreturn sum / count;\r\n");
  const Stencil mean({.size = {3, 4},
                      .file = file,
                      .border = {Border::wrap, Border::constant},
                      .cval = 5,
                      .axes = {2, 0},
                      .numbers = {{"count", 12}}});
  CHECK_CLOSE(mean.run(app, input),
              reference(input, Mean::Options{
                                   {4, 1, 3}, {Border::constant, Border::wrap, Border::wrap}, 5}));
}

TEST_CASE("beyond its window a stencil reads NaN, and complex values multiply as such") {
  CHECK(
      std::isnan(result_of<float, float>(Treat::natively, "stencil code=at(2)+tap(3)", {1, 2})[0]));
  using Complex = std::complex<float>;
  CHECK(result_of<Complex, Complex>(Treat::natively, "stencil code=x*at(1) border=wrap",
                                    {{1, 2}, {0, 1}}) == std::vector<Complex>{{-2, 1}, {-2, 1}});
}

TEST_CASE("a stencil's mistakes are named") {
  const auto plan = [](const std::string& words, DType dtype = DType::float32) {
    return Pipeline::parse("stencil " + words).plan(test_app(), {{5, 5}, dtype});
  };
  CHECK_REFUSED(plan("size=3"), UsageError, "code=... or file=");
  CHECK_REFUSED(plan("file=absent.cl"), FileError, "absent.cl");
  CHECK_REFUSED(plan("code=at(0,1) axes=1"), UsageError, "1 to 1 axes");
  CHECK_REFUSED(plan("code='real y = x; y'"), UsageError, "return");
  CHECK_REFUSED(plan("code='return x * x;'", DType::complex64), UsageError, "one expression");
  CHECK_REFUSED(plan("code=x gian=2"), UsageError, "'gian'");
  CHECK_REFUSED(plan("code='x +\n y'"), BuildError, "stencil:2");
}

TEST_CASE("a user's step on the engines has roles, fusion and slabs") {
  Random random(2);
  const XData scan(random_array(random, {20, 90}, DType::uint8), {{Axis::x, Axis::time}});
  const Pipeline steps = Registry::builtin().add<Slope>().parse("slope axis=time negate");
  const Convolve::Options weights{.weights = {-1, 0, 1}, .axis = 1, .border = Border::nearest};
  NDArray result({20, 90}, DType::float32);
  CHECK(SlabRunner({test_app()}, steps, {.memory = 6000}).run(scan, result).slabs.front() > 1);
  CHECK_CLOSE(result, reference(scan.array(), weights));
  CHECK(steps.plan(test_app(), scan.array().spec(), {scan.geometry()}).passes().size() == 1);

  CHECK(
      Thinning().run(test_app(), vector_of<std::int8_t>({1, 0, 0, 2, 0, 0, 4})).read<float>()[0] ==
      67);
}
