// A program written against ndcl 0.1. Every later release must build it unchanged, and it must
// pass. With --write it makes the files in data/v0.1, which every later release must read.
#include <cmath>
#include <iostream>
#include <ndcl/ndcl.hpp>

namespace {

using namespace ndcl;
using Complex = std::complex<float>;
using Floats = std::vector<float>;

void expect(bool holds, int line = __builtin_LINE()) {
  if (!holds) throw std::runtime_error("line " + std::to_string(line) + " does not hold");
}

template <class Expected, class Function>
bool throws(Function function) {
  try {
    function();
  } catch (const Expected&) {
    return true;
  }
  return false;
}

bool near(const NDArray& array, const Floats& values) {
  return std::ranges::equal(array.read<float>(), values,
                            [](float a, float b) { return std::abs(a - b) < 1e-3; });
}

template <class T>
NDArray ramp(const Shape& shape) {
  std::vector<T> values(shape.count());
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = static_cast<T>(static_cast<float>(i + 1));
  return {shape, std::move(values)};
}

template <class T>
bool equal(const NDArray& a, const NDArray& b) {
  return a.spec() == b.spec() && a.to_vector<T>() == b.to_vector<T>();
}

XData image() {
  return {ramp<float>({4, 3, 2, 5}),
          {.axes = {Axis::x, Axis::y, Axis::z, Axis::time},
           .spacing = {0.5, 2, 4, 1.5},
           .orientation = Orientation{.origin = {-8, 16, 2}, .world = World::aligned},
           .space_unit = SpaceUnit::mm,
           .time_unit = TimeUnit::s},
          "bold"};
}

KData kspace() {
  KData data(ramp<Complex>({4, 6, 2, 3}), {Axis::y, Axis::x, Axis::coil, Axis::time});
  NDArray mask({4, 1, 1, 3}, DType::boolean);
  for (int i = 0; i < 12; ++i) mask.update<bool>()[i] = i % 5 != 0;
  data.set_mask(std::move(mask));
  data.set_maps(ramp<Complex>({4, 6, 2}));
  data.set_trajectory(ramp<float>({2, 4, 6, 1, 3}));
  return data;
}

void write_files(const std::string& folder) {
  for (const char* name : {"xdata.mat", "xdata.nii.gz", "xdata.npy", "xdata.tif", "xdata.cfl"})
    save(folder + name, image());
  save(folder + "xdata_v7_3.mat", image(), {.mat_version = MatVersion::v7_3, .compress = true});
  save(folder + "xdata_opencliper.mat", image(), {.mat_layout = MatLayout::opencliper});
  save(folder + "kdata.mat", kspace(), {.mat_layout = MatLayout::opencliper});
  save(folder + "kdata.cfl",
       KData(ramp<Complex>({4, 6, 1, 2}), {Axis::x, Axis::y, Axis::z, Axis::coil}));
}

void stored_files(const CLapp& app, const std::string& folder) {
  const XData saved = image();
  for (const char* name : {"xdata.mat:bold", "xdata_v7_3.mat", "xdata.nii.gz", "xdata.npy"})
    expect(equal<float>(load(folder + name).array(), saved.array()));
  expect(load(folder + "xdata_v7_3.mat").name() == "bold");
  expect(load(folder + "xdata.nii.gz").geometry() == saved.geometry());
  expect(inspect(folder + "xdata.mat").variables.at(0).shape == saved.array().shape());
  expect(equal<Complex>(load(folder + "xdata.cfl").array(), ramp<Complex>({4, 3, 2, 5})));

  const XData stack = load(folder + "xdata.tif");
  expect(equal<float>(stack.array(), saved.array()) && stack.length(Axis::time) == 5);
  expect(stack.geometry().spacing == saved.geometry().spacing);
  const XData laid_out = load(folder + "xdata_opencliper.mat");
  expect(equal<float>(laid_out.array(), saved.array()) && laid_out.length(Axis::time) == 5);

  const KData samples = load_kdata(folder + "kdata.mat");
  const KData original = kspace();
  expect(samples.axes() == original.axes() && equal<Complex>(samples.array(), original.array()));
  expect(equal<bool>(samples.mask().value(), original.mask().value()));
  expect(equal<Complex>(samples.maps().value(), original.maps().value()));
  expect(equal<float>(samples.trajectory().value(), original.trajectory().value()));
  const KData plain = load_kdata(folder + "kdata.cfl");
  expect(plain.length(Axis::coil) == 2 &&
         equal<Complex>(plain.array(), ramp<Complex>({4, 6, 1, 2})));

  expect(CLapp(app.device(), {.tuning_file = folder + "tuning.json"}).warnings().empty());
  expect(throws<FileError>([&] { load(folder + "xdata.mat:other"); }));
}

void arrays(const CLapp& app) {
  const Shape shape{2, 3};
  expect(shape.rank() == 2 && shape.stride(1) == 2 && shape.index_of({1, 2}) == 5);
  expect(shape == Shape{2, 3, 1} && to_string(shape.with(0, 4)) == "4x3");
  expect(name_of(dtype_of<Complex>) == "complex64" && size_of(real_of(DType::complex64)) == 4);

  NDArray array = NDArray::like(ramp<float>(shape));
  array.fill(7.0F);
  array.update<float>().at(1, 0) = 1;
  array.frame(2).copy_from(array.frame(0));
  array.reshape({6});
  expect(near(array.clone(), {7, 1, 7, 7, 7, 1}) && array.bit_depth() == 32);
  array.resize({2});
  expect(near(array.replicate(app, 2), {7, 1, 7, 1}));
  expect(throws<UsageError>([&] { static_cast<void>(array.read<int>()); }));

  Floats own{1, 2};
  NDArray borrowed = NDArray::borrow({2}, own.data());
  const Stream stream = app.new_stream();
  const Program program = app.compile(
      "kernel void add(global float* a, global const float* b, float c) {"
      "  a[get_global_id(0)] += b[get_global_id(0)] * c * SIGN; }",
      {{"SIGN", "-1"}});
  program.kernel("add").launch(stream, Grid{Shape{2}, Shape{1}}, borrowed, array, 2);
  app.stream().wait_for(stream.mark());
  expect(near(borrowed, {-13, 0}) && own[0] == -13 && app.counters().launches > 0);
  expect(NDArray::pinned(app, shape, DType::int16).buffer(app)() != nullptr);
  expect(throws<BuildError>([&] { static_cast<void>(app.compile("kernel")); }));
}

struct SquareOptions {
  static constexpr auto step = "square";
  static constexpr auto summary = "x * x + plus.";
  double plus = 0;
  void declare(Parameters& parameters) {
    parameters.add("plus", plus, "What is added.", {.min = 0});
  }
};

class Square final : public PointwiseStep<SquareOptions> {
 public:
  using PointwiseStep::PointwiseStep;

 private:
  [[nodiscard]] Pointwise function(const ArraySpec& input) const override {
    return {text(), input.dtype, "x * x + plus", {{"plus", input.dtype, options().plus}}};
  }
};

class Copy final : public Process {
 public:
  [[nodiscard]] std::string text() const override { return "copy"; }
  [[nodiscard]] Reach reach(const ArraySpec& /*input*/, std::size_t /*axis*/) const override {
    return {};
  }

 private:
  void build(PlanBuilder& builder) const override {
    builder.add_pass(
        text(), builder.spec(),
        [](const Stream& /*stream*/, const NDArray& in, NDArray& out) { out.copy_from(in); });
  }
};

void processes(const CLapp& app) {
  const NDArray input = ramp<float>({4});
  const Pipeline steps =
      Mean{{.size = 3}} | Registry::builtin().add<Square>().parse("square plus=1") | Copy{};
  Plan plan = steps.plan(app, input.spec());
  NDArray output(plan.output());
  plan.run(app, input, output);
  expect(near(output, {3.25, 5, 10, 13.25}) && steps.size() == 3 &&
         steps.reach(input.spec(), 0).before == 1);
  expect(steps.after(1).first(1).text() == "square plus=1" && steps[2].text() == "copy");

  NDArray in_slabs(plan.output());
  expect(SlabRunner({app}, steps, {.memory = 1 << 30}).run(input, in_slabs).output ==
         plan.output());
  expect(equal<float>(in_slabs, output));

  // Each step and parameter by its name in C++, beside its text.
  const std::vector<std::pair<Pipeline, std::string>> named{
      {Mean{{.size = {3, 1}, .border = Border::constant, .cval = 1, .nan = NanPolicy::omit}},
       "mean size=3,1 border=constant cval=1 nan=omit"},
      {Gaussian{{.sigma = 2, .truncate = 3, .order = 1, .border = Border::wrap}},
       "gaussian sigma=2 truncate=3 order=1 border=wrap"},
      {Median{{.size = 5}} | Min{} | Max{} | Open{} | Close{} | Std{},
       "median size=5 min max open close std"},
      {Bilateral{{.sigma = 2, .range = 3}} | Gradient{{.axes = {0}, .spacing = 2}} | Laplace{},
       "bilateral sigma=2 range=3 gradient axes=0 spacing=2 laplace"},
      {Convolve{{.weights = {1, 2}, .axis = 0}} | Correlate{{.weights = 1}},
       "convolve weights=1,2 axis=0 correlate weights=1"},
      {Add{{.value = 1}} | Subtract{{.value = 2}} | Multiply{{.value = 3}} | Divide{{.value = 4}},
       "add value=1 subtract value=2 multiply value=3 divide value=4"},
      {Negate{} | Abs{} | Real{} | Imag{} | Phase{} | Conj{}, "negate abs real imag phase conj"},
      {Pow{{.exponent = 2}} | Log{{.base = 2}} | Expr{{.code = "x"}} | Cast{{.to = DType::int8}},
       "pow exponent=2 log base=2 expr code=x cast to=int8"},
      {Scale{{.by = 2, .offset = 1}} | Clip{{.min = 0, .max = 1}} | Threshold{{.level = 2}},
       "scale by=2 offset=1 clip min=0 max=1 threshold level=2"},
      {Reduce{{.op = Reduction::rss, .axes = {1}}} | Normalize{{.method = Normalization::zscore}},
       "reduce op=rss axes=1 normalize method=zscore"},
      {Crop{{.start = 1, .shape = 2}} | Pad{{.before = 1, .after = 2}} | Flip{{.axes = {0}}},
       "crop start=1 shape=2 pad before=1 after=2 flip axes=0"},
      {Resize{{.by = 2, .method = Interpolation::nearest}} |
           Align{{.reference = 1, .frame_rank = 2}},
       "resize by=2 method=nearest align reference=1 frame_rank=2"},
      {Permute{{.order = {1, 0}}}, "permute order=1,0"},
      {Fft{{.centered = true, .norm = FftNorm::ortho}} | Ifft{} | FftShift{} | IfftShift{},
       "fft centered=true norm=ortho ifft fftshift ifftshift"},
      {Combine{{.convention = Convention::opencliper}} |
           Sense{{.tikhonov = 1, .iterations = 2, .sets = 2}},
       "combine convention=opencliper sense tikhonov=1 iterations=2 sets=2"},
      {Cs{{.wavelet = 1, .tv = 2, .time_tv = 3, .iterations = 4, .centered = false}},
       "cs wavelet=1 tv=2 time_tv=3 iterations=4 centered=false"}};
  for (const auto& [process, text] : named) expect(process.text() == Pipeline::parse(text).text());
}

void solvers(const CLapp& app) {
  const NDArray data = ramp<float>({4});
  auto twice = 2 * ProcessOperator(app, data.spec(), Flip{}, Flip{});
  expect(adjoint_error(twice) < 1e-5 && std::abs(estimate_squared_norm(twice) - 4) < 1e-3);
  ConjugateGradients gradients(twice, data, {.tikhonov = 4});
  gradients.run(3, [](const Iteration& iteration) { return iteration.done < iteration.total; });
  expect(near(gradients.solution(), {1, 0.75, 0.5, 0.25}));
  const auto flatness =
      std::make_shared<TotalVariation>(app, data.spec(), std::vector<std::size_t>{0}, 100);
  Fista fista(twice, data, {.priors = {flatness}, .squared_norm = 4});
  fista.run(200);
  expect(near(fista.solution(), Floats(4, 1.25)));
}

void reconstruction(const CLapp& app) {
  // One sample at the centre is a flat image.
  NDArray samples({4, 4}, DType::complex64);
  samples.update<Complex>()(2, 2) = 8;
  const KData point(std::move(samples), {Axis::x, Axis::y});
  expect(near(Rss{}.run(app, point).array(), Floats(16, 2)));
  expect(near(reconstruct_in_batches({app}, Combine{} | Real{}, point).array(), Floats(16, 2)));
  expect(estimate_maps(app, compress_coils(app, point, 1), {.sets = 1}).array().count() == 16);
  const SenseModel model(app, point);
  Encoding encoding = model.encoding();
  NDArray image(encoding.input());
  encoding.adjoint(model.samples(), image);
  expect(near(Real{}.run(app, model.image(image)).array(), Floats(16, 2)));
}

void sandbox() {
  write_starter_kernel("starter.cl");
  const KernelCall call{.file = "starter.cl",
                        .arguments = {{"src", ramp<float>({8})}, {"gain", 2.5}}};
  const KernelReport report = Sandbox({.timeout_seconds = 300}).run(call);
  expect(report.passed() && report.timing.value().runs > 0 && report.global == Shape{8});
  const KernelTuning tuning =
      tune_kernel(call, {.choices = {{"local", {"1"}}}}, {.timeout_seconds = 300});
  expect(tuning.best.value().local == "1" && tuning.variants.size() == 1);
  expect(KernelStep({.file = call.file, .arguments = {{"gain", 1}}}).output({{8}}).shape ==
         Shape{8});
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string folder = std::string(argv[argc - 1]) + "/";
  if (argc == 3 && argv[1] == std::string("--write")) {
    write_files(folder);
    return 0;
  }
  const CLapp app(select_device());
  stored_files(app, folder);
  arrays(app);
  processes(app);
  solvers(app);
  reconstruction(app);
  sandbox();
  std::cout << "all holds\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
