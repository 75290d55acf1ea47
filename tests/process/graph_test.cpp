// Pipelines of several arrays.

#include <fmt/format.h>

#include <thread>

#include "support/drawing.hpp"
#include "support/steps.hpp"

using namespace ndcl;
using namespace ndcl::test;

namespace {

using Floats = std::vector<float>;

/// Small whole numbers, whose sums are exact in any order.
NDArray whole_numbers(Random& random, const Shape& shape) {
  Floats values(shape.count());
  for (float& value : values) value = static_cast<float>(pick(random, 0, 6)) - 3;
  return {shape, std::move(values)};
}

NDArray as_floats(const Expected& expected) {
  Floats values;
  for (const Wide value : expected.values) values.push_back(static_cast<float>(value.real()));
  return {expected.shape, std::move(values)};
}

/// Draws a pipeline, and follows it step by step with the references.
class DrawnPipeline {
 public:
  explicit DrawnPipeline(Random& random) : random_(random) {
    const Shape shape{pick(random, 2, 9), pick(random, 12, 20), pick(random, 12, 20)};
    named.emplace("in", whole_numbers(random, shape));
    named.emplace("other", whole_numbers(random, shape));
    named.emplace("mask", whole_numbers(random, broadcast_shape(random, shape)));
    current = named.at("in").clone();
    for (std::size_t steps = pick(random, 4, 9); steps > 0; --steps) add_step();
  }

  std::string text;
  NDArray current;
  std::map<std::string, NDArray> named;

 private:
  const std::string& any_name() {
    return std::next(named.begin(), static_cast<long>(pick(random_, 0, named.size() - 1)))->first;
  }

  void apply(const std::string& step, const Words& words, std::size_t times = 1) {
    text += " " + step;
    for (const auto& [name, value] : words) text += fmt::format(" {}={}", name, value);
    if (times > 1) text += fmt::format(" repeat times={}", times);
    while (times-- > 0) current = as_floats(references().at(step).of_words(current, words));
  }

  void subtract(const std::string& name) {
    const NDArray& operand = named.at(name);
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (operand.shape()[axis] > current.shape()[axis]) return;
    }
    text += " subtract value=@" + name;
    current = as_floats(reference(current, Subtract::Options{operand.clone()}));
  }

  void add_step() {
    const std::string axis = std::to_string(pick(random_, 1, 2));
    const std::size_t kind = pick(random_, 0, 9);
    if (kind < 2) {
      const std::string border = pick(random_, 0, 3) == 0 ? "wrap" : "nearest";
      apply("max", {{"size", axis == "1" ? "1,3,1" : "1,1,3"}, {"border", border}},
            pick(random_, 1, 2));
    } else if (kind == 2) {
      apply("flip", {{"axes", axis}});
    } else if (kind == 3) {
      apply("reduce", {{"op", "sum"}, {"axes", pick(random_, 0, 1) == 0 ? axis : "1,2"}});
    } else if (kind < 7) {
      subtract(any_name());
    } else if (kind == 7) {
      const std::string& name = any_name();
      text += " use from=@" + name;
      current = named.at(name).clone();
    }
    if (kind < 8 && pick(random_, 0, 1) == 0) return;
    const std::string name = fmt::format("a{}", named.size());
    text += " keep as=" + name;
    named.emplace(name, current.clone());
  }

  Random& random_;
};

/// Gives the sum of the elements as a further result.
class Totalling final : public Process {
 public:
  [[nodiscard]] std::string text() const override { return "totalling"; }
  [[nodiscard]] std::map<std::string, ArrayInfo> further_results(
      const ArrayInfo& /*input*/) const override {
    return {{"total", {{{1}, DType::float32}}}};
  }

 private:
  void build(PlanBuilder& builder) const override {
    builder.add_result("total",
                       [sum = Reduce({Reduction::sum}).plan(builder.app(), builder.spec())](
                           const Stream& stream, const NDArray& in, NDArray& out) mutable {
                         sum.run(stream, in, out);
                       });
  }
};

}  // namespace

TEST_CASE("a drawn pipeline of several arrays follows its steps, whole and in slabs", "[drawn]") {
  const int round = GENERATE(range(0, 6));
  Random random = random_for(fmt::format("graph {}", round));
  const DrawnPipeline drawn(random);
  const NDArray& input = drawn.named.at("in");
  INFO(drawn.text << " on " << input.shape() << " with the mask "
                  << drawn.named.at("mask").shape());
  const Pipeline steps = Pipeline::parse(drawn.text);
  std::vector<NamedInput> inputs;
  for (const std::string name : {"other", "mask"}) {
    if (drawn.text.find("@" + name) != std::string::npos)
      inputs.emplace_back(name, drawn.named.at(name));
  }
  std::vector<std::string> saved;
  for (const auto& [name, array] : drawn.named) {
    const bool is_there = name.starts_with('a') || drawn.text.find("@" + name) != std::string::npos;
    if (pick(random, 0, 2) == 0 && (is_there || name == "in")) saved.push_back(name);
  }

  const CLapp& app = test_app(round % 2 == 0 ? Treat::as_cpu : Treat::as_gpu);
  const Results whole = steps.run(app, XData(input.clone()), inputs, saved);
  CHECK(whole.output.array().to_vector<float>() == drawn.current.to_vector<float>());
  for (const std::string& name : saved)
    CHECK(whole.named.at(name).array().to_vector<float>() ==
          drawn.named.at(name).to_vector<float>());

  for (std::size_t memory = pick(random, input.bytes() / 4, 2 * input.bytes());;) {
    NDArray output = NDArray::like(drawn.current);
    std::map<std::string, NDArray> arrays;
    std::vector<NamedOutput> outputs;
    outputs.reserve(saved.size());
    for (const std::string& name : saved)
      outputs.push_back({name, arrays[name] = NDArray::like(drawn.named.at(name))});
    try {
      SlabRunner({app}, steps, {.memory = memory}).run(input, output, inputs, outputs);
    } catch (const MemoryError& error) {
      REQUIRE(error.bytes_needed() > memory);
      memory = error.bytes_needed();
      continue;
    }
    INFO("in " << memory << " bytes");
    CHECK(output.to_vector<float>() == drawn.current.to_vector<float>());
    for (const auto& [name, array] : arrays)
      CHECK(array.to_vector<float>() == drawn.named.at(name).to_vector<float>());
    break;
  }
}

TEST_CASE("a mask and weights are bound at each run, without copying or planning") {
  const CLapp& app = test_app(GENERATE(Treat::as_cpu, Treat::as_gpu));
  Random random(1);
  const NDArray input = random_array(random, {19, 7}, DType::float32);
  const Pipeline steps = Convolve({Operand::named("psf")}) | Multiply({Operand::named("mask")});
  Plan plan = steps.plan(
      app, input.spec(),
      {.inputs = {{"psf", {{{3, 2}, DType::int8}}}, {"mask", {{{19}, DType::boolean}}}}});
  NDArray output(plan.output());
  input.upload(app);
  output.upload(app);
  for (int round = 0; round < 2; ++round) {
    const NDArray psf = random_array(random, {3, 2}, DType::int8);
    const NDArray mask = random_array(random, {19}, DType::boolean);
    psf.upload(app);
    mask.upload(app);
    const Counters before = app.counters();
    plan.run(app, input, output, {{"mask", mask}, {"psf", psf}});
    CHECK(app.counters().uploads + app.counters().allocations ==
          before.uploads + before.allocations);
    Expected expected = reference(input, Convolve::Options{psf.clone()});
    for (std::size_t i = 0; i < expected.values.size(); ++i)
      expected.values[i] *= mask.read<bool>()[i % 19] ? 1 : 0;
    CHECK_CLOSE(output, expected);
  }
  CHECK_REFUSED(plan.run(app, input, output), UsageError, "needs the input mask");
  CHECK_REFUSED(plan.run(app, input, output, {{"mask", input}}), UsageError, "mask is 19 bool");
  CHECK_REFUSED(plan.run(app, input, output, {{"musk", input}}), UsageError, "musk");
}

TEST_CASE("complex weights and a reference may be named too, and weights lie along listed axes") {
  Random random(2);
  const NDArray input = random_array(random, {9, 4, 7}, DType::float32);
  const NDArray weights = random_array(random, {3, 2}, DType::complex64);
  NDArray placed = Permute({{1, 2, 0}}).run(test_app(), weights);
  for (const bool mirrors : {true, false}) {
    const Expected expected = mirrors ? reference(input, Convolve::Options{placed.clone()})
                                      : reference(input, Correlate::Options{placed.clone()});
    const std::string step = mirrors ? "convolve" : "correlate";
    CHECK_CLOSE(
        Pipeline::parse(step + " weights=@w axes=2,0").run(test_app(), input, {{"w", weights}}),
        expected);
    const auto array = std::make_shared<const XData>(weights.clone());
    CHECK_CLOSE(Registry::builtin()
                    .make(step, {{"weights", array}, {"axes", {2, 0}}})
                    .run(test_app(), input),
                expected);
  }
  CHECK(identical(Align({Operand::named("r")}).run(test_app(), input, {{"r", input.frame(3)}}),
                  Align({input.frame(3).clone()}).run(test_app(), input)));
}

TEST_CASE("a plan holds no more arrays than are alive at once, and fuses steps of several inputs") {
  const ArraySpec spec{{2048, 1024}, DType::float32};
  const auto arrays_held = [&](const std::string& text) {
    // Each core has memory of its own too, which does not grow with the array.
    const auto bytes = [&](std::size_t rows) {
      const ArraySpec taller{{2048, rows}, DType::float32};
      return Pipeline::parse(text).plan(test_app(), taller).scratch_bytes();
    };
    return (bytes(8192 + 4096) - bytes(8192) + spec.bytes()) / (4 * spec.bytes());
  };
  CHECK(arrays_held("max repeat times=9") == 1);
  CHECK(arrays_held("max cast to=int32 max cast to=int16 max cast to=float32 max") == 1);
  CHECK(arrays_held("max keep as=a max max add value=@a keep as=b max max add value=@b") == 2);

  const Plan fused = Pipeline::parse("expr code='(x - a) / b' a=@m b=@s add value=@in")
                         .plan(test_app(), spec, {.inputs = {{"m", {spec}}, {"s", {spec}}}});
  CHECK(fused.passes().size() == 1);
  CHECK(fused.scratch_bytes() == 0);
  CHECK(Pipeline::parse("flip keep as=unused use from=@in negate")
            .plan(test_app(), spec)
            .passes()
            .size() == 1);
}

TEST_CASE("expr takes numbers and arrays of any type by name") {
  using Complex = std::complex<double>;
  const NDArray x = vector_of<std::complex<float>>({{1, 2}, {0, -1}});
  const NDArray half = vector_of<std::int32_t>({2, 4});
  const NDArray turn = vector_of<std::complex<float>>({{0, 1}});
  const Pipeline steps =
      Pipeline::parse("expr code='x * turn / half + min' turn=@t half=@h min=0.5");
  CHECK(steps.run(test_app(), x, {{"h", half}, {"t", turn}}).to_vector<Complex>() ==
        std::vector<Complex>{{-0.5, 0.5}, {0.75, 0}});
  CHECK_REFUSED(Pipeline::parse("expr code=x b=1").output({}), UsageError, "no parameter 'b'");
  CHECK_REFUSED(Pipeline::parse("expr cod=x"), UsageError, "did you mean 'code'");
}

TEST_CASE("a further result is a name like any other, and is computed only if used") {
  const NDArray input = vector_of<float>({1, 3, 4});
  const Pipeline shares = Totalling() | Divide({Operand::named("total")});
  CHECK(shares.run(test_app(), input).to_vector<float>() == Floats{0.125, 0.375, 0.5});
  CHECK(Totalling().plan(test_app(), input.spec()).passes().size() == 1);
  CHECK(Totalling().plan(test_app(), input.spec(), {.outputs = {"total"}}).passes().size() == 2);
  CHECK_REFUSED((Totalling() | shares).output(input.spec()), UsageError, "@total is defined twice");
}

TEST_CASE("names without a meaning are refused before any device") {
  const auto outline = [](const std::string& text, const PlanOptions& options = {}) {
    return Pipeline::parse(text).outline({{4}}, options);
  };
  CHECK_REFUSED(outline("keep as=mask abs add value=@maks"), UsageError, "add value=@maks",
                "keep as=maks", "did you mean 'mask'");
  CHECK_REFUSED(outline("add value=mask"), UsageError, "@mask");
  CHECK_REFUSED(outline("use from=@a keep as=a"), UsageError, "earlier step");
  CHECK_REFUSED(outline("keep as=a abs keep as=a"), UsageError, "defined already");
  CHECK_REFUSED(outline("keep as=in"), UsageError, "defined already");
  CHECK_REFUSED(outline("keep as=@a"), UsageError, "without an @");
  CHECK_REFUSED(outline("abs", {.outputs = {"a"}}), UsageError, "no array @a");
  CHECK_REFUSED(outline("repeat times=2"), UsageError, "must follow a step");
  CHECK(outline("pad before=1 repeat times=3 keep as=a use from=1,2").named.at("a").spec.shape ==
        Shape{7});
}

TEST_CASE("run keeps its plans, for equal steps and any thread", "[threads]") {
  const CLapp app(test_device(Treat::as_gpu));
  const NDArray input = vector_of<float>({1, 2, 3, 4});
  const auto run = [&](double factor) {
    return (Scale({.by = factor}) | Flip() | Flip() | Flip()).run(app, input).to_vector<float>();
  };
  CHECK(run(2) == Floats{8, 6, 4, 2});
  // A new plan would upload the tables of its passes.
  const std::size_t uploads = app.counters().uploads;
  CHECK(run(2) == Floats{8, 6, 4, 2});
  CHECK(app.counters().uploads == uploads);
  CHECK(run(3) == Floats{12, 9, 6, 3});

  std::array<Floats, 3> results;
  {
    std::vector<std::jthread> threads;
    threads.reserve(results.size());
    for (Floats& result : results) threads.emplace_back([&] { result = run(2); });
  }
  CHECK(std::ranges::count(results, Floats{8, 6, 4, 2}) == 3);
  app.trim_pool();
  CHECK(app.counters().held_bytes == input.bytes());

  // The values of an array in a step are not part of its text.
  for (const float value : {1.0F, 2.0F})
    CHECK(Add({vector_of<float>({value})}).run(app, input).read<float>()[0] == 1 + value);
}
