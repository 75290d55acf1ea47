#include "self_test.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <chrono>
#include <cmath>

#include "ndcl/ndcl.hpp"

namespace ndcl::cli {
namespace {

// The input is a ramp, which rises by a whole number along each axis.
constexpr std::array<std::size_t, 4> ramp_lengths{48, 13, 11, 10};
constexpr std::array<double, 4> ramp_slopes{1, 2, 3, 5};

/// The ramp at a place, after `move(place, last place)` on each axis.
template <class Move>
double ramp(const Position& place, Move move) {
  double sum = 0;
  for (std::size_t axis = 0; axis < ramp_slopes.size(); ++axis) {
    sum += ramp_slopes.at(axis) *
           move(static_cast<double>(place[axis]), static_cast<double>(ramp_lengths.at(axis) - 1));
  }
  return sum;
}

double ramp(const Position& place) {
  return ramp(place, [](double at, double /*last*/) { return at; });
}

struct KnownAnswer {
  std::string steps;
  std::function<double(const Position&)> answer;
  /// The answer holds from this far inside.
  std::size_t margin = 0;
};

std::vector<KnownAnswer> known_answers(bool has_double) {
  const auto moved = [](auto move) {
    return [move](const Position& at) { return ramp(at, move); };
  };
  const auto same = [](const Position& at) { return ramp(at); };
  const auto shrunk = moved([](double at, double last) { return std::clamp(at, 0.5, last - 0.5); });
  constexpr double width = ramp_lengths[0];
  const auto row_sum = [](const Position& at) { return width * (ramp(at) + (width - 1) / 2); };
  std::vector<KnownAnswer> answers{
      {"scale by=2 offset=1", [](const Position& at) { return 2 * ramp(at) + 1; }},
      {"mean size=3", shrunk},
      {"max size=3", moved([](double at, double last) { return std::min(at + 1, last); })},
      {"gaussian sigma=1,0,0,1", same, 4},
      {"median size=3,3,1,1", same, 1},
      {"flip", moved([](double at, double last) { return last - at; })},
      {"reduce op=sum axes=0", row_sum},
      {"fft axes=0 real",
       [=](const Position& at) { return at[0] == 0 ? row_sum(at) : -width / 2; }}};
  if (has_double) answers.push_back({"cast to=float64 mean size=3", shrunk});
  return answers;
}

template <class Real>
void compare(const HostView<const Real>& values, const KnownAnswer& known) {
  const Shape& shape = values.shape();
  const double tolerance = 1e3 * std::numeric_limits<Real>::epsilon();
  for (std::size_t index = 0; index < values.size(); ++index) {
    const Position place = shape.position_of(index);
    bool is_inside = true;
    for (std::size_t axis = 0; axis < place.size(); ++axis)
      is_inside &= place[axis] >= known.margin && place[axis] + known.margin < shape[axis];
    const double answer = known.answer(place);
    if (is_inside && !(std::abs(values[index] - answer) <= tolerance * (std::abs(answer) + 10)))
      throw Error(
          fmt::format("{} at ({}) should be {}", values[index], fmt::join(place, ","), answer));
  }
}

/// With full sampling and maps of norm 1, the normal operator changes nothing.
void check_encoding(const CLapp& app) {
  const Shape kspace{32, 24, 1, 4};
  const auto maps = std::make_shared<NDArray>(kspace, DType::complex64);
  maps->fill(std::complex(0.3F, 0.4F));
  NDArray mask({1, 24}, DType::boolean);
  mask.fill(true);
  Encoding encoding(app, kspace, maps, mask);
  NDArray image(encoding.input());
  NDArray result(encoding.input());
  float next = 0;
  for (std::complex<float>& value : image.overwrite<std::complex<float>>())
    value = std::polar(1.0F, next++);
  encoding.normal(image, result);
  const auto is_near = [](auto a, auto b) { return std::abs(a - b) < 1e-4F; };
  if (!std::ranges::equal(result.read<std::complex<float>>(), image.read<std::complex<float>>(),
                          is_near))
    throw Error("the transform and its inverse do not cancel");
}

Verdict judge(std::string name, const std::function<void()>& check) {
  Verdict verdict{std::move(name), ""};
  const auto start = std::chrono::steady_clock::now();
  try {
    check();
  } catch (const Error& error) {
    verdict.failure = error.what();
  }
  verdict.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return verdict;
}

}  // namespace

void test_device(const CLapp& app, const std::function<void(const Verdict&)>& report) {
  NDArray input(Shape(ramp_lengths), DType::float32);
  std::size_t index = 0;
  for (float& value : input.overwrite<float>())
    value = static_cast<float>(ramp(input.shape().position_of(index++)));

  for (const KnownAnswer& known : known_answers(app.device().has_double)) {
    report(judge(known.steps, [&] {
      const NDArray result = Pipeline::parse(known.steps).run(app, input);
      result.dtype() == DType::float32 ? compare(result.read<float>(), known)
                                       : compare(result.read<double>(), known);
    }));
  }
  report(judge("the SENSE operator", [&] { check_encoding(app); }));
}

}  // namespace ndcl::cli
