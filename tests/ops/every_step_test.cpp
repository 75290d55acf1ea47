// Every step in the registry, on drawn shapes, types and parameters: against its reference, in
// slabs against whole, and fused against unfused. -c 'mean as a GPU' picks one case.

#include <fmt/format.h>

#include "reference/common.hpp"
#include "reference/scenes.hpp"
#include "support/drawing.hpp"
#include "support/function_step.hpp"
#include "support/steps.hpp"

using namespace ndcl;
using namespace ndcl::test;

namespace {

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

/// tests/process/graph_test.cpp draws whole pipelines of these.
bool is_about_names(const StepInfo& step) {
  return step.name == "keep" || step.name == "use" || step.name == "repeat";
}

/// Whether some axis is long beside what the steps need of it.
bool can_be_cut(const Pipeline& steps, const ArraySpec& input) {
  for (std::size_t axis = 0; axis < input.shape.rank(); ++axis) {
    const Reach reach = steps.reach(input, axis);
    if (reach.whole || 4 * (reach.before + reach.after + 1) > input.shape[axis]) continue;
    // A parameter that states the axis's length, as `crop shape=...` may, holds for no slab.
    const std::size_t longer = input.shape[axis] + 1;
    if (steps.output({input.shape.with(axis, longer), input.dtype}).shape[axis] == longer)
      return true;
  }
  return false;
}

bool is_worth_running(const Pipeline& steps, const ArraySpec& input, Scope scope) {
  try {
    const ArraySpec output = steps.output(input);
    return input.shape.count() > 1 && output.shape.count() < 100'000 &&
           (scope == Scope::whole_range || can_be_cut(steps, input));
  } catch (const UsageError&) {
    return false;
  }
}

/// The same step with all axes listed backwards, and its lists to match.
std::optional<Pipeline> with_listed_axes(const StepInfo& step, const DrawnCase& drawn) {
  if (!drawn.lists_no_axes) return std::nullopt;
  const auto backwards = [](const std::string& list) {
    const auto items = ParameterType<std::vector<std::string>>::parse(list, {});
    return std::vector<std::string>(items.rbegin(), items.rend());
  };
  std::map<std::string, ParameterValue> values(drawn.words.begin(), drawn.words.end());
  for (const StepInfo::Parameter& parameter : step.parameters) {
    if (parameter.is_list && drawn.words.contains(parameter.name))
      values[parameter.name] = backwards(drawn.words.at(parameter.name));
  }
  std::vector<std::size_t> axes;
  for (std::size_t axis = drawn.spec.shape.rank(); axis-- > 0;) axes.push_back(axis);
  values["axes"] = axes;
  return Registry::builtin().make(step.name, values);
}

/// The same bits, except within a NaN, whose sign a compiler may choose.
bool same_numbers(const NDArray& a, const NDArray& b) {
  const auto same = [](long double x, long double y) {
    return std::isnan(x) ? std::isnan(y) : x == y && std::signbit(x) == std::signbit(y);
  };
  return std::ranges::equal(widened(a), widened(b), [&](const Wide& x, const Wide& y) {
    return same(x.real(), y.real()) && same(x.imag(), y.imag());
  });
}

void check_fused(const CLapp& app, const Pipeline& steps, const NDArray& input,
                 const ArraySpec& output, Random& random, const Geometry& geometry = {}) {
  const Mask before(random, input.spec());
  const Mask after(random, output);
  const auto run = [&](const Pipeline& these, NDArray array) {
    XData result = these.run(app, XData(std::move(array), geometry));
    return std::move(result.array());
  };
  const NDArray fused = run(before.as_step() | steps | after.as_step(), input.clone());
  Expected unfused{output.shape, widened(after.on_host(run(steps, before.on_host(input.clone()))))};
  for (const Wide value : unfused.values)
    unfused.scales.push_back(is_integer(fused.dtype()) ? 0 : std::abs(value));
  CHECK_CLOSE(fused, unfused);
}

/// False if what was drawn is of no use.
bool check_drawn(const StepInfo& step, Treat treat, Scope scope, Random& random) {
  const DrawnCase drawn(random, step, scope);
  const ArraySpec& spec = drawn.spec;
  const Pipeline pipeline = Pipeline::parse(drawn.text);
  if (!is_worth_running(pipeline, spec, scope)) return false;

  INFO(drawn.text << " on " << spec << ", " << treat);
  const CLapp& app = test_app(treat);
  NDArray input = random_array(random, spec.shape, spec.dtype);
  // A large window would hold one everywhere.
  const bool has_nans = scope == Scope::everyday || pick(random, 0, 2) == 0;
  if (has_nans && (drawn.words.contains("border") || drawn.words.contains("nan")))
    sprinkle(random, input, {not_a_number});
  const NDArray result = pipeline.run(app, input);
  const Expected expected = references().at(step.name).of_words(input, drawn.words);
  CHECK_CLOSE(result, expected);

  NDArray joined(result.spec());
  const std::size_t slabs = run_in_slabs(app, pipeline, input, joined, random);
  if (scope == Scope::everyday) CHECK(slabs > 1);
  CHECK_CLOSE(joined, expected);
  if (step.name != "reduce" && step.name != "normalize") CHECK(same_numbers(joined, result));

  if (const auto listed = with_listed_axes(step, drawn)) {
    INFO(listed->text());
    CHECK(identical(listed->run(app, input), result));
  }

  check_fused(app, pipeline, input, result.spec(), random);
  return true;
}

void check_scene(const StepInfo& step, const Scene& scene, Treat treat, Scope scope,
                 Random& random) {
  const Pipeline pipeline = Pipeline::parse(step.name + " " + scene.parameters);
  const NDArray& input = scene.input.array();
  INFO(pipeline.text() << " on " << input.spec() << ", " << treat);
  const CLapp& app = test_app(treat);
  std::vector<std::string> names;
  names.reserve(scene.further.size());
  for (const auto& [name, expected] : scene.further) names.push_back(name);
  const Results results = pipeline.run(app, scene.input, {}, names);
  const NDArray& result = results.output.array();
  CHECK(relative_error(result, scene.expected) <= scene.tolerance);
  for (const auto& [name, expected] : scene.further)
    CHECK(relative_error(results.named.at(name).array(), expected) <= scene.tolerance);

  NDArray joined(result.spec());
  run_in_slabs(app, pipeline, input, joined, random, scene.input.geometry());
  CHECK(relative_error(joined, scene.expected) <= scene.tolerance);

  // It doubles what must be compiled, so the kinds of device take turns.
  if (scope == Scope::everyday)
    check_fused(app, pipeline, input, result.spec(), random, scene.input.geometry());
}

}  // namespace

TEST_CASE("every step agrees with its reference, and with itself in slabs and fused", "[drawn]") {
  static const Registry registry = Registry::builtin();
  const std::size_t index = GENERATE(range<std::size_t>(0, registry.steps().size()));
  const Treat treat = GENERATE(Treat::as_cpu, Treat::as_gpu, Treat::as_small);
  const StepInfo& step = registry.steps()[index];
  // tests/mri/batches_test.cpp reconstructs on the small device, and in parts.
  if (step.takes_kspace || is_about_names(step)) return;

  // One kind of device gets each scope. The small one draws the GPU's case, which is compiled
  // already.
  Random random = random_for(step.name);
  const bool is_cpus_turn = pick(random, 0, 1) == 0;
  const Scope scope =
      is_cpus_turn == (treat == Treat::as_cpu) ? Scope::whole_range : Scope::everyday;
  DYNAMIC_SECTION(step.name << " " << treat) {
    int refusals = 0;
    try {
      if (references().contains(step.name)) {
        while (!check_drawn(step, treat, scope, random)) REQUIRE(++refusals < 1000);
      } else {
        const ScratchFolder folder;
        check_scene(step, draw_scene(step.name, random, folder), treat, scope, random);
      }
    } catch (const DeviceError& error) {
      if (treat != Treat::as_small) throw;
      check_mentions(error.what(), {"has no double precision"});
    } catch (const MemoryError& error) {
      if (treat != Treat::as_small) throw;
      check_mentions(error.what(), {"64.0 KiB", "in one allocation"});
    }
  }
}

TEST_CASE("every step has help, and takes an empty array") {
  const Registry registry = Registry::builtin();
  const Words needed{{"q", "10"},        {"range", "1"},  {"weights", "2"}, {"to", "int8"},
                     {"exponent", "2"},  {"code", "x"},   {"value", "2"},   {"op", "sum"},
                     {"order", "0,1,2"}, {"as", "a"},     {"from", "@in"},  {"times", "2"},
                     {"markers", "@in"}, {"with", "@in"}, {"axis", "0"},    {"shape", "0,7"},
                     {"design", "0,1"}};
  const Words further{
      {"reduce", "axes=0"},  {"warp", "transforms=1,0,0,1"},
      {"bandpass", "low=1"}, {"hessian", "axes=0"},
      {"stencil", "code=x"}, {"kernel", "source='kernel void k(global short* x) { *x = 0; }'"}};
  for (const StepInfo& step : registry.steps()) {
    // The transform and the histogram of an empty image would not be empty. It has no motion or
    // PSF.
    if (step.name == "nufft" || step.name == "histogram" || step.name == "register" ||
        step.name == "deconvolve")
      continue;
    std::string text = "abs " + step.name + " ";
    if (further.contains(step.name)) text += further.at(step.name);
    for (const StepInfo::Parameter& parameter : step.parameters) {
      CHECK(parameter.help.ends_with('.'));
      if (parameter.required && step.name != "kernel")
        text += fmt::format(" {}={}", parameter.name, needed.at(parameter.name));
    }
    INFO(text);
    if (step.takes_kspace) {
      CHECK_REFUSED(registry.parse(text).output({{3, 4, 2}}), UsageError,
                    "name the k-space's axes");
      continue;
    }
    CHECK(registry.parse(registry.parse(text).text())
              .run(test_app(), NDArray({3, 0, 2}, DType::int16))
              .count() == 0);
  }
}
