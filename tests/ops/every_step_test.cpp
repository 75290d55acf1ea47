// Every step in the registry, on seeded awkward shapes, types and parameters: against its
// reference, in slabs against whole, and fused against unfused. NDCL_TEST_SEED=N draws other cases,
// and -c 'mean as a GPU' picks one.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/text.hpp"
#include "process/function.hpp"
#include "reference/common.hpp"
#include "support/steps.hpp"

using namespace ndcl;
using namespace ndcl::test;
using ndcl::detail::Function;

namespace {

using Words = std::map<std::string, std::string>;
using Reference = std::function<Expected(const NDArray&, const Words&)>;

template <class... Steps>
std::map<std::string, Reference> references_of() {
  return {{Steps::Options::step, [](const NDArray& input, const Words& words) {
             typename Steps::Options options;
             for (const auto& [name, text] : words) Parameters(options).set(name, text);
             return reference(input, options);
           }}...};
}

const auto references =
    references_of<Mean, Gaussian, Bilateral, Std, Median, Min, Max, Open, Close, Convolve,
                  Correlate, Gradient, Laplace, Cast, Scale, Clip, Threshold, Negate, Abs, Real,
                  Imag, Phase, Conj, Pow, Log, Expr, Add, Subtract, Multiply, Divide, Reduce,
                  Normalize, Crop, Pad, Permute, Flip, Resize, Fft, Ifft, FftShift, IfftShift>();

Shape broadcast_shape(Random& random, Shape shape) {
  for (std::size_t axis = 0; axis < shape.rank(); ++axis) {
    if (pick(random, 0, 1) == 0) shape = shape.with(axis, 1);
  }
  return shape;
}

/// Draws parameters: a choice from its declaration, and any other by its name.
class Drawer {
 public:
  Drawer(Random& random, const Shape& shape) : random_(random), shape_(shape) {}

  Words draw(const StepInfo& step) {
    Words words;
    for (const StepInfo::Parameter& parameter : step.parameters) {
      const std::size_t count = parameter.accepts.starts_with("per axis") ? shape_.rank() : 1;
      std::vector<std::string> values(count);
      for (std::string& value : values) value = draw_one(parameter);
      if (!values.front().empty())
        words[parameter.name] = fmt::format("{}", fmt::join(values, ","));
    }
    // SciPy's meaning of a derivative beside a constant is that of one axis after another.
    if (step.name == "gaussian" && words["border"].find("constant") != std::string::npos)
      words.erase("order");
    if (step.name == "resize") words.erase(pick(random_, 0, 1) == 0 ? "by" : "shape");
    return words;
  }

 private:
  std::string among(std::string_view choices) {
    const std::vector<std::string_view> list = split(choices, ' ');
    const std::string_view choice = list[pick(random_, 0, list.size() - 1)];
    return std::string(choice.substr(0, choice.size() - (choice.ends_with(',') ? 1 : 0)));
  }

  std::string some_axes(bool takes_all) {
    std::vector<std::size_t> axes;
    for (std::size_t axis = 0; axis < shape_.rank(); ++axis) {
      if (takes_all || pick(random_, 0, 1) == 0)
        axes.insert(axes.begin() + static_cast<long>(pick(random_, 0, axes.size())), axis);
    }
    return fmt::format("{}", fmt::join(axes, ","));
  }

  std::string file_of(const Shape& shape) {
    std::string path = folder_ / "operand.mat";
    save(path, random_array(random_, shape,
                            pick_from(random_, {DType::float32, DType::int8, DType::complex64})));
    return path;
  }

  std::string draw_one(const StepInfo::Parameter& parameter) {
    static const Words numbers{{"size", "1 2 3 3 4"},
                               {"cval", "0 7"},
                               {"sigma", "0 0.4 0.8"},
                               {"truncate", "2 3"},
                               {"order", "0 0 0 1 2"},
                               {"range", "30"},
                               {"spacing", "1 0.5 2"},
                               {"by", "0.5 1.5 2"},
                               {"offset", "0 -3.5"},
                               {"min", "0 -20"},
                               {"max", "1 90"},
                               {"level", "0 -0.5 40.5"},
                               {"exponent", "2 0.5 -1.5 3"},
                               {"base", " 10"},
                               {"start", "0 0 1 2"},
                               {"shape", "0 1 2 5"},
                               {"before", "0 1 9"},
                               {"after", "0 2"},
                               {"axis", " 0 1"}};
    const std::string& name = parameter.name;
    if (name == "axes" || parameter.accepts.starts_with("list")) return some_axes(name != "axes");
    if (name == "code") return reference_code;
    if (name == "value")
      return pick(random_, 0, 3) == 0 ? "-2.5" : file_of(broadcast_shape(random_, shape_));
    if (name == "weights")
      return pick(random_, 0, 2) == 0 ? among("1,-2,4 3,1,0,-5")
                                      : file_of({pick(random_, 1, 4), 1, 3});
    if (numbers.contains(name)) return among(numbers.at(name));
    INFO("the parameter " << name << " needs values to draw from");
    REQUIRE(parameter.accepts.find(", ") != std::string::npos);
    return among(parameter.accepts.substr(parameter.accepts.starts_with("per axis: ") ? 10 : 0));
  }

  Random& random_;
  Shape shape_;
  ScratchFolder folder_;
};

/// Zeroes some elements by their position, and keeps the type.
class Mask {
 public:
  Mask(Random& random, const ArraySpec& spec)
      : dtype_(spec.dtype),
        mask_(std::make_shared<NDArray>(
            random_array(random, broadcast_shape(random, spec.shape), DType::int8))) {}

  [[nodiscard]] Function as_step() const {
    return Function({"mask", dtype_, "mask > -100 ? x : 0", {}, {{"mask", mask_}}});
  }

  [[nodiscard]] NDArray on_host(NDArray array) const {
    const auto bytes = array.update<std::byte>();
    const std::vector<std::int8_t> mask = mask_->to_vector<std::int8_t>();
    for (std::size_t i = 0; i < bytes.size(); ++i) {
      if (mask[broadcast_index(mask_->shape(), array.shape().position_of(i / size_of(dtype_)))] <=
          -100)
        bytes[i] = {};
    }
    return array;
  }

 private:
  DType dtype_;
  std::shared_ptr<const NDArray> mask_;
};

bool takes_kspace(const StepInfo& step) {
  return step.summary.starts_with("From k-space");
}

/// Within a random budget, or failing that the least that the step can do with.
NDArray in_slabs(const CLapp& app, const Pipeline& steps, const NDArray& input, Random& random) {
  NDArray result(steps.output(input.spec()));
  for (std::size_t memory = pick(random, 1, input.bytes());;) {
    try {
      SlabRunner({app}, steps, {.memory = memory}).run(input, result);
      return result;
    } catch (const MemoryError& error) {
      REQUIRE(error.bytes_needed() > memory);
      memory = error.bytes_needed();
    }
  }
}

/// False if the step refuses what was drawn.
bool check_drawn(const StepInfo& step, Treat treat, Random& random) {
  const Shape shape = awkward_shape(random, pick(random, 2, 4), 1200);
  const ArraySpec spec{shape, pick(random, 0, 1) == 0
                                  ? DType::float32
                                  : all_types()[pick(random, 0, all_types().size() - 1)]};
  Drawer drawer(random, shape);
  const Words words = drawer.draw(step);
  std::string text = step.name;
  for (const auto& [name, value] : words) text += fmt::format(" {}='{}'", name, value);
  const Pipeline pipeline = Pipeline::parse(text);
  try {
    if (pipeline.output(spec).shape.count() < 2 && step.name != "reduce") return false;
  } catch (const UsageError&) {
    return false;
  }

  INFO(text << " on " << spec << ", " << treat);
  const CLapp& app = test_app(treat);
  NDArray input = random_array(random, shape, spec.dtype);
  if (words.contains("border") || words.contains("nan")) sprinkle(random, input, {not_a_number});
  const NDArray result = pipeline.run(app, input);
  const Expected expected = references.at(step.name)(input, words);
  CHECK_CLOSE(result, expected);
  const NDArray joined = in_slabs(app, pipeline, input, random);
  CHECK_CLOSE(joined, expected);
  if (step.name != "reduce" && step.name != "normalize") CHECK(identical(joined, result));

  const Mask before(random, spec);
  const Mask after(random, result.spec());
  const NDArray fused = (before.as_step() | pipeline | after.as_step()).run(app, input);
  Expected unfused{result.shape(),
                   widened(after.on_host(pipeline.run(app, before.on_host(input.clone()))))};
  for (const Wide value : unfused.values)
    unfused.scales.push_back(is_integer(fused.dtype()) ? 0 : std::abs(value));
  CHECK_CLOSE(fused, unfused);
  return true;
}

}  // namespace

TEST_CASE("every step agrees with its reference, and with itself in slabs and fused") {
  static const Registry registry = Registry::builtin();
  const std::size_t index = GENERATE(range<std::size_t>(0, registry.steps().size()));
  const Treat treat = GENERATE(Treat::as_cpu, Treat::as_gpu, Treat::as_small);
  const StepInfo& step = registry.steps()[index];
  // They have no definition to follow but the shifts and the kernels that their own tests put in.
  if (step.name == "align" || step.name == "kernel" || takes_kspace(step)) return;
  REQUIRE(references.contains(step.name));

  // The small device draws the GPU's cases, whose kernels are compiled already.
  std::seed_seq seed{std::stoi("0" + environment("NDCL_TEST_SEED")), static_cast<int>(index),
                     static_cast<int>(treat == Treat::as_small ? Treat::as_gpu : treat)};
  Random random(seed);
  DYNAMIC_SECTION(step.name << " " << treat) {
    int refusals = 0;
    try {
      while (!check_drawn(step, treat, random)) REQUIRE(++refusals < 200);
    } catch (const DeviceError& error) {
      if (treat != Treat::as_small) throw;
      check_mentions(error.what(), {"has no double precision"});
    } catch (const MemoryError& error) {
      if (treat != Treat::as_small) throw;
      check_mentions(error.what(), {"64.0 KiB in one allocation"});
    }
  }
}

TEST_CASE("every step has help, and takes an empty array") {
  const Registry registry = Registry::builtin();
  const ScratchFolder folder;
  const Words needed{{"file", folder.write("k.cl", "kernel void k(global short* x) {}")},
                     {"range", "1"},
                     {"weights", "2"},
                     {"to", "int8"},
                     {"exponent", "2"},
                     {"code", "x"},
                     {"value", "2"},
                     {"op", "sum"},
                     {"order", "0,1,2"}};
  for (const StepInfo& step : registry.steps()) {
    std::string text = step.name + (step.name == "reduce" ? " axes=0" : "");
    for (const StepInfo::Parameter& parameter : step.parameters) {
      CHECK(parameter.help.ends_with('.'));
      if (parameter.required)
        text += fmt::format(" {}={}", parameter.name, needed.at(parameter.name));
    }
    INFO(text);
    if (takes_kspace(step)) {
      CHECK_REFUSED(registry.parse(text).output({}), UsageError, "ndcl recon");
      continue;
    }
    CHECK(registry.parse(registry.parse(text).text())
              .run(test_app(), NDArray({3, 0, 2}, DType::int16))
              .count() == 0);
  }
}
