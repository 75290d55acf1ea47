// Reconstructs k-space with a prior that ndcl lacks: a pull towards the image's local mean.
// usage: example_own_prior KSPACE OUT, where KSPACE has the axes x, y and coil

#include <iostream>
#include <ndcl/ndcl.hpp>

namespace {

constexpr auto source = R"(
kernel void pull(global float2* x, global const float2* smooth, float most) {
  const size_t i = get_global_id(0);
  const float2 way = smooth[i] - x[i];
  x[i] += way * fmin(1, most / length(way));
})";

/// Moves each pixel a bounded distance, so that noise goes and edges stay.
class PullToMean final : public ndcl::Prior {
 public:
  PullToMean(const ndcl::CLapp& app, const ndcl::ArraySpec& image, double weight)
      : app_(app),
        mean_(ndcl::Mean{{.size = 3}}.plan(app, image)),
        pull_(app.compile(source).kernel("pull")),
        smooth_(image),
        weight_(weight) {}

  void apply(ndcl::NDArray& x, double step) override {
    mean_.run(app_, x, smooth_);
    pull_.launch(app_, x.count(), x, smooth_, step * weight_);
  }

 private:
  ndcl::CLapp app_;
  ndcl::Plan mean_;
  ndcl::Kernel pull_;
  ndcl::NDArray smooth_;
  double weight_;
};

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) throw ndcl::UsageError("usage: example_own_prior KSPACE OUT");
  using ndcl::Axis;
  const ndcl::CLapp app;
  const ndcl::KData kspace(ndcl::load(argv[1]).array(), {Axis::x, Axis::y, Axis::coil});

  const ndcl::SenseModel model(app, kspace);
  ndcl::Encoding encoding = model.encoding();
  const auto prior =
      std::make_shared<PullToMean>(app, encoding.input(), 0.05 * model.levels().noise);
  ndcl::Fista solver(encoding, model.samples(),
                     {.priors = {prior}, .squared_norm = model.squared_norm()});
  solver.run(100, [](const ndcl::Iteration& iteration) {
    if (iteration.done % 20 == 0) std::cout << iteration.done << ' ' << iteration.residual << '\n';
    return true;
  });
  ndcl::save(argv[2], model.image(solver.solution()));
} catch (const ndcl::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
