#include "ndcl/ndcl.hpp"
#include "sandbox/expression.hpp"
#include "support/arrays.hpp"
#include "support/catch.hpp"
#include "support/devices.hpp"

using namespace ndcl;
using namespace ndcl::test;

namespace {

constexpr auto scale_source = R"(
kernel void scale(global const float* src, global float* dst, float gain) {
  const size_t i = get_global_id(0);
  dst[i + FAR] = gain * src[i];
})";

std::vector<double> values(std::string_view text) {
  std::vector<double> found;
  const auto twelve = [](const std::string& /*name*/) { return detail::Number{12}; };
  for (const detail::Number number : detail::evaluate(text, twelve, false))
    found.push_back(number.value.rounded());
  return found;
}

}  // namespace

TEST_CASE("expressions mean what they do in C") {
  using List = std::vector<double>;
  CHECK(values("1 + 2 * 3 - 4 - 5, (1 + 2) * 3, -7 / 2, 7 / 2.0f, -7 % 4") ==
        List{-2, 9, -3, 3.5, -3});
  CHECK(values("1 << 2 + 1, 17 >> 2, 1 < 2 == 1, !0 && 0 || 3 >= 3, 2 != 2") ==
        List{8, 4, 1, 1, 0});
  CHECK(values("0 ? 1 / 0 : 1 ? 2 : 3, 0 && 1 / 0, 1 || 1 % 0") == List{2, 0, 1});
  CHECK(values("min(N, 5), max(a.0, 5), div_up(N, 5), round_up(N, 5)") == List{5, 12, 3, 15});
  CHECK(values("16x8, 0x10u, 1e3, .5") == List{16, 8, 16, 1000, 0.5});
  CHECK_REFUSED(values("1 +"), UsageError, "missing at the end");
  CHECK_REFUSED(values("2 3"), UsageError, "an operator");
  CHECK_REFUSED(values("-(1 / 0) < 2"), UsageError, "divides by zero");
  CHECK_REFUSED(values("mx(1, 2)"), UsageError, "'max'");
  CHECK_REFUSED(values(std::string(100000, '(')), UsageError, "nests deeper");
}

TEST_CASE("a sandbox runs arrays in memory, and goes on after a crash") {
  const ScratchFolder folder;
  KernelCall call{.file = folder.write("scale.cl", scale_source),
                  .arguments = {{"src", vector_of<float>({1, 2, 3})}, {"gain", 2.5}},
                  .defines = {{"FAR", "(1L << 44)"}}};
  Sandbox sandbox({.expect = {{"dst", vector_of<double>({2.5, 5, 7.5})}}});
  CHECK(sandbox.run(call).faults.size() == 1);

  call.defines["FAR"] = "oops";
  CHECK_REFUSED(sandbox.run(call), BuildError, "scale.cl:4");

  call.defines["FAR"] = "0";
  const KernelReport report = sandbox.run(call);
  REQUIRE(report.passed());
  CHECK(report.outputs.at(0).data.array().to_vector<float>() == std::vector<float>{2.5, 5, 7.5});
  CHECK(report.timing.value().runs >= 3);

  std::size_t heard = 0;
  const KernelTuning tuning = tune_kernel(
      call, {.choices = {{"gain", {"2.5", "1"}}},
             .progress = [&](const Progress& now, const Variant&) { heard = now.done; }});
  CHECK(heard == 2);
  CHECK(tuning.best.value().arguments.at("gain").text == "2.5");
  check_mentions(tuning.variants.back().rejection, {"dst differs"});
}

TEST_CASE("a kernel's plan runs again and again, and its text reads back") {
  const ScratchFolder folder;
  const KernelStep step({.file = folder.write("my scale.cl", scale_source),
                         .arguments = {{"gain", "src.count"}},
                         .defines = {{"FAR", "(1 - 1)"}}});
  const CLapp& app = test_app(GENERATE(Treat::natively, Treat::as_gpu));
  Plan plan = Pipeline::parse(step.text()).plan(app, {{2}, DType::int16});
  NDArray result(plan.output());
  for (const std::int16_t first : {std::int16_t{1}, std::int16_t{5}}) {
    plan.run(app, vector_of<std::int16_t>({first, -3}), result);
    CHECK(result.to_vector<float>() == std::vector<float>{2.0F * first, -6});
  }
}
