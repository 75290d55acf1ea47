#include "runtime/builtin_declarations.hpp"

#include "ndcl/data/ndarray.hpp"
#include "support/catch.hpp"
#include "support/devices.hpp"

namespace ndcl::test {
namespace {

std::vector<float> results_of(const std::string& source) {
  NDArray values({8}, std::vector{-2.5F, -1.0F, -0.25F, 0.0F, 0.75F, 1.5F, 3.0F, 300.0F});
  test_app().compile(source).launch("apply", 1, values);
  return values.to_vector<float>();
}

constexpr auto with_prelude = "#include <ndcl/core/prelude.cl>\n";

}  // namespace

TEST_CASE("only the functions that a source names are declared, and images need the header") {
  const std::string declared = detail::declare_builtins("y = sinh(x);", false).value();
  CHECK_THAT(declared, Catch::Contains("float16 sinh(float16);") && !Catch::Contains(" sin(") &&
                           !Catch::Contains("double"));
  CHECK_FALSE(detail::declare_builtins("y = read_imagef(image, at);", true));
}

TEST_CASE("a kernel gives the same with ndcl's declarations as with the compiler's") {
  const std::string source = R"(constant float table[4] = {1, 2, 3, 4};
  kernel void apply(global float* x) {
    const float4 a = vload4(0, x) * vload4(0, table), b = vload4(1, x);
    float4 cosine;
    const uchar4 narrow = convert_uchar4_sat_rte(b);
    const float4 sum = sincos(a, &cosine) + clamp(b, 1.0f, 2.0f) + select(a, b, signbit(a));
    vstore4(sum + cosine + ldexp(a, 3) + dot(a, b), 0, x);
    vstore4(convert_float4(abs_diff(narrow, (uchar4)9) + popcount(narrow)), 1, x);
  })";
  CHECK(results_of(with_prelude + source) == results_of(source));
}

TEST_CASE("a macro may join the name of a function") {
  const std::string source = "kernel void apply(global float* x) { *x = JOIN(fa, bs)(*x); }";
  CHECK(results_of(with_prelude + source).front() == 2.5F);
}

}  // namespace ndcl::test
