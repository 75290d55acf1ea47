// A Process of your own, with its own kernels, that reads cl::Images:
//
//   example_stereo LEFT RIGHT OUT ['stereo max_disparity=64 radius=3']
//
// LEFT and RIGHT are rectified float32 pictures whose axis 0 runs along the baseline.
#include <iostream>
#include <ndcl/ndcl.hpp>

struct StereoOptions {
  static constexpr auto step = "stereo";
  static constexpr auto summary = "The disparity of a stack of two pictures, by block matching.";

  int max_disparity = 64;
  int radius = 3;

  void declare(ndcl::Parameters& parameters) {
    parameters.add("max_disparity", max_disparity, "The largest shift to try.", {0, 1024});
    parameters.add("radius", radius, "From a block's centre to its edge.", {0, 16});
  }
};

class Stereo final : public ndcl::Step<StereoOptions> {
 public:
  using Step::Step;

  [[nodiscard]] ndcl::ArraySpec output(const ndcl::ArraySpec& input) const override {
    if (input.dtype != ndcl::DType::float32 || input.shape.rank() != 3 || input.shape[2] != 2) {
      throw ndcl::UsageError("stereo takes a stack of two float32 pictures, not " +
                             to_string(input));
    }
    return {{input.shape[0], input.shape[1]}, ndcl::DType::float32};
  }

 private:
  void build(ndcl::PlanBuilder& builder) const override {
    const ndcl::Program program = builder.app().load(EXAMPLES_FOLDER "/stereo.cl");
    const ndcl::ArraySpec result = output(builder.spec());
    builder.add_pass("stereo", result,
                     [census = program.kernel("census"), match = program.kernel("match"),
                      left = ndcl::NDArray(result.shape, ndcl::DType::uint32),
                      right = ndcl::NDArray(result.shape, ndcl::DType::uint32),
                      options = options()](const ndcl::Stream& stream, const ndcl::NDArray& pair,
                                           ndcl::NDArray& disparity) mutable {
                       // The kernel declares an image, so the frame arrives as one.
                       census.launch(stream, left.shape(), pair.frame(0), overwrite(left));
                       census.launch(stream, right.shape(), pair.frame(1), overwrite(right));
                       match.launch(stream, disparity.shape(), left, right, overwrite(disparity),
                                    options.max_disparity, options.radius);
                     });
  }
};

int main(int argc, char** argv) try {
  if (argc != 4 && argc != 5)
    throw ndcl::UsageError("usage: example_stereo LEFT RIGHT OUT [STEPS]");
  const ndcl::Pipeline steps =
      ndcl::Registry::builtin().add<Stereo>().parse(argc == 5 ? argv[4] : "stereo");

  const ndcl::XData left = ndcl::load(argv[1]);
  ndcl::NDArray pair(left.array().shape().with(2, 2), ndcl::DType::float32);
  pair.frame(0).copy_from(left.array());
  pair.frame(1).copy_from(ndcl::load(argv[2]).array());
  ndcl::save(argv[3], steps.run(ndcl::CLapp(), pair));
} catch (const ndcl::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
