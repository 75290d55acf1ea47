#include "support/drawing.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "core/text.hpp"
#include "reference/reference.hpp"
#include "support/catch.hpp"
#include "system/machine.hpp"

namespace ndcl::test {
namespace {

/// The elements times the places in a window.
constexpr std::size_t most_work = 1'500'000;

bool is_prime(std::size_t number) {
  for (std::size_t factor = 2; factor * factor <= number; ++factor) {
    if (number % factor == 0) return false;
  }
  return true;
}

std::vector<std::size_t> shuffled_axes(Random& random, std::size_t rank) {
  std::vector<std::size_t> axes;
  for (std::size_t axis = 0; axis < rank; ++axis)
    axes.insert(axes.begin() + static_cast<long>(pick(random, 0, axis)), axis);
  return axes;
}

/// The axes share `most` elements, and now and then one takes all that are left.
Shape any_shape(Random& random, std::size_t rank, std::size_t most, std::size_t longest) {
  std::vector<std::size_t> lengths(rank);
  for (const std::size_t axis : shuffled_axes(random, rank)) {
    const double share = pick(random, 1, 2 * rank) == 1 ? 1 : 2 / static_cast<double>(rank--);
    const auto limit = static_cast<std::size_t>(std::pow(most, std::min(1.0, share)));
    lengths[axis] = pick_length(random, std::min(limit, longest));
    most /= lengths[axis];
  }
  return Shape(lengths);
}

bool is_per_axis(const StepInfo::Parameter& parameter) {
  return parameter.is_list && parameter.kind != ParameterKind::axis;
}

}  // namespace

Random random_for(std::string_view name) {
  const std::string text = system::environment("NDCL_TEST_SEED") + std::string(name);
  std::seed_seq seed(text.begin(), text.end());
  return Random(seed);
}

std::size_t pick_magnitude(Random& random, std::size_t low, std::size_t high) {
  const double share = static_cast<double>(random() >> 11) * 0x1p-53;
  const double ratio = static_cast<double>(high + 1) / static_cast<double>(low);
  return std::min(high,
                  static_cast<std::size_t>(static_cast<double>(low) * std::pow(ratio, share)));
}

std::size_t pick_length(Random& random, std::size_t most) {
  std::size_t length = pick_magnitude(random, 1, most);
  if (pick(random, 0, 1) == 0) {
    while (!is_prime(length)) --length;
  }
  return length;
}

Shape broadcast_shape(Random& random, Shape shape) {
  for (std::size_t axis = 0; axis < shape.rank(); ++axis) {
    if (pick(random, 0, 1) == 0) shape = shape.with(axis, 1);
  }
  return shape;
}

namespace {

/// A step refuses a parameter that its others leave without effect.
void drop_unread(const StepInfo& step, std::map<std::string, std::string>& words, Random& random) {
  if (step.name == "reduce" && words.at("op") != "percentile") words.erase("q");
  if (!words.contains("border") || words.at("border").find("constant") == std::string::npos)
    words.erase("cval");
  if (step.name == "threshold") words.erase("axes");
  if (step.name == "resize") words.erase(pick(random, 0, 1) == 0 ? "by" : "shape");
}

}  // namespace

DrawnCase::DrawnCase(Random& random, const StepInfo& step, Scope scope)
    : text(step.name), random_(random), scope_(scope) {
  if (scope == Scope::everyday) {
    spec.shape = awkward_shape(random, pick(random, 2, 4), 1200);
    for (std::size_t axis = 0; axis < spec.shape.rank(); ++axis)
      window_ = window_.with(axis, pick_from<std::size_t>(random, {1, 2, 3, 3, 4, 5}));
  } else {
    const std::size_t rank = pick_magnitude(random, 1, Shape::max_rank);
    // A transform's window is a whole axis.
    spec.shape = any_shape(random, rank, 30'000, step.name.ends_with("fft") ? 200 : 30'000);
    window_ = any_shape(random, rank, most_work / spec.shape.count(), 65535);
  }
  spec.dtype = pick(random, 0, 1) == 0 ? DType::float32
                                       : all_types()[pick(random, 0, all_types().size() - 1)];

  const auto has = [&](const std::string& name) {
    return std::ranges::count(step.parameters, name, &StepInfo::Parameter::name) > 0;
  };
  lists_no_axes =
      has("axes") && !has("weights") && std::ranges::any_of(step.parameters, is_per_axis);
  for (const StepInfo::Parameter& parameter : step.parameters) {
    // These say in another way what the others say, or are the code's own.
    const std::string& name = parameter.name;
    if (name == "fwhm" || name == "physical" || name == "file" || name == "<name>" ||
        (name == "axes" && (lists_no_axes || words.contains("weights"))))
      continue;
    // With fft, the errors are of another kind, which tests/ops/fft_test.cpp allows for.
    if (name == "method" && words.contains("weights")) continue;
    std::vector<std::string> values(is_per_axis(parameter) ? spec.shape.rank() : 1);
    for (std::size_t axis = 0; axis < values.size(); ++axis) values[axis] = value(parameter, axis);
    if (!values.front().empty()) words[parameter.name] = fmt::format("{}", fmt::join(values, ","));
  }
  drop_unread(step, words, random);
  for (const auto& [name, value] : words) text += fmt::format(" {}='{}'", name, value);
}

std::string DrawnCase::among(std::string_view choices) {
  const std::vector<std::string_view> list = split(choices, ' ');
  const std::string_view choice = list[pick(random_, 0, list.size() - 1)];
  return std::string(choice);
}

std::string DrawnCase::some_axes(bool takes_all) {
  std::vector<std::size_t> axes = shuffled_axes(random_, spec.shape.rank());
  if (!takes_all) axes.resize(pick(random_, 0, axes.size()));
  return fmt::format("{}", fmt::join(axes, ","));
}

std::string DrawnCase::file_of(const Shape& shape) {
  std::string path = folder_ / "operand.mat";
  save(path, random_array(random_, shape,
                          pick_from(random_, {DType::float32, DType::int8, DType::complex64})));
  return path;
}

std::string DrawnCase::weights() {
  const std::size_t form = pick(random_, 0, 3);
  if (form == 0) return among("1,-2,4 3,1,0,-5");
  return file_of(form == 1 ? Shape{std::ranges::max(window_)} : window_);
}

/// Empty for a name that is not of a length or a position.
std::string DrawnCase::number(const std::string& name, std::size_t axis) {
  const std::size_t length = spec.shape[axis];
  // At the most `truncate` that is drawn, it gives a window of no more than that size.
  if (name == "sigma") return fmt::format("{}", static_cast<double>(window_[axis] - 1) / 7);
  if (name == "size") return std::to_string(window_[axis]);
  if (name == "before" || name == "after") return std::to_string(pick(random_, 0, window_[axis]));
  if (name == "start") return std::to_string(pick(random_, 0, length / 3));
  if (name == "shape")
    return std::to_string(pick(random_, 0, 1) == 0 ? 0 : pick_magnitude(random_, 1, length + 3));
  if (name != "order") return "";
  const bool derives = pick(random_, 0, 2 * spec.shape.rank()) == 0;
  return std::to_string(derives ? pick(random_, 1, scope_ == Scope::everyday ? 2 : 8) : 0);
}

std::string DrawnCase::value(const StepInfo::Parameter& parameter, std::size_t axis) {
  static const Words choices{{"cval", "0 7"},
                             {"truncate", "2 3 3.5"},
                             {"range", "30"},
                             {"spacing", "1 0.5 2"},
                             {"by", "0.5 1 1.5 2"},
                             {"offset", "0 -3.5"},
                             {"min", "0 -20"},
                             {"max", "1 90"},
                             {"level", "0 -0.5 40.5"},
                             {"exponent", "2 0.5 -1.5 3"},
                             {"base", " 10"},
                             {"length", " 7 12"},
                             {"axis", " 0 1"},
                             {"q", "0 10 37.5 90 100"},
                             {"footprint", "box box ball cross"}};
  const std::string& name = parameter.name;
  if (parameter.is_list && parameter.kind == ParameterKind::axis) return some_axes(name != "axes");
  if (name == "code") {
    const auto codes = text == "expr" ? reference_codes() : reference_window_codes();
    return codes[pick(random_, 0, codes.size() - 1)];
  }
  if (name == "weights") return weights();
  if (name == "value")
    return pick(random_, 0, 3) == 0 ? "-2.5" : file_of(broadcast_shape(random_, spec.shape));
  if (choices.contains(name)) return among(choices.at(name));
  if (std::string drawn = number(name, axis); !drawn.empty()) return drawn;
  INFO("the parameter " << name << " needs values to draw from");
  REQUIRE(parameter.choices.size() + (parameter.kind == ParameterKind::flag ? 2 : 0) > 1);
  return parameter.choices.empty()
             ? among("false true")
             : parameter.choices[pick(random_, 0, parameter.choices.size() - 1)];
}

}  // namespace ndcl::test
