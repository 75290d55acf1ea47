// Adds the step `difference` to those of ndcl: example_own_step IN OUT 'difference axis=3 abs'

#include <iostream>
#include <ndcl/ndcl.hpp>

namespace {

struct DifferenceOptions {
  static constexpr auto step = "difference";
  static constexpr auto summary = "Each element minus the one before it, and 0 for the first.";

  ndcl::AxisName axis = 0;

  void declare(ndcl::Parameters& parameters) {
    parameters.add("axis", axis, "The axis to work along.");
  }
};

constexpr auto source = R"(
kernel void difference(global const float* src, global float* dst, ulong stride, ulong length) {
  const size_t i = get_global_id(0);
  dst[i] = i / stride % length == 0 ? 0 : src[i] - src[i - stride];
})";

class Difference final : public ndcl::Step<DifferenceOptions, Difference> {
 public:
  using Step::Step;

  [[nodiscard]] ndcl::ArraySpec output(const ndcl::ArraySpec& input) const override {
    return {input.shape, ndcl::DType::float32};
  }

  [[nodiscard]] ndcl::Reach reach(const ndcl::ArraySpec& /*input*/,
                                  std::size_t axis) const override {
    return {.before = static_cast<int>(axis) == options().axis ? 1U : 0U};
  }

 private:
  void build(ndcl::PlanBuilder& builder) const override {
    builder.add(ndcl::Cast{{ndcl::DType::float32}});
    auto run = [kernel = builder.app().compile(source).kernel("difference"), axis = options().axis](
                   const ndcl::Stream& stream, const ndcl::NDArray& in,
                   ndcl::NDArray& out) mutable {
      kernel.launch(stream, in.count(), in, overwrite(out), in.shape().stride(axis),
                    in.shape()[axis]);
    };
    builder.add_pass(text(), builder.spec(), std::move(run));
  }
};

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 4) throw ndcl::UsageError("usage: example_own_step IN OUT STEPS");
  const ndcl::Pipeline steps = ndcl::Registry::builtin().add<Difference>().parse(argv[3]);
  ndcl::SlabRunner({ndcl::CLapp()}, steps, {.memory = 1 << 20}).run(argv[1], argv[2]);
} catch (const ndcl::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
