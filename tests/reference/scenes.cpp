#include "reference/scenes.hpp"

#include <fmt/format.h>

#include <array>
#include <numbers>
#include <stdexcept>
#include <utility>

#include "reference/common.hpp"
#include "reference/measures.hpp"

namespace ndcl::test {
namespace {

constexpr double pi = std::numbers::pi;

/// Every scene has three axes.
using Values = std::function<double(long i, long j, long k)>;

template <class Visit>
void for_each_place(const Shape& shape, Visit visit) {
  for (std::size_t index = 0; index < shape.count(); ++index) {
    visit(static_cast<long>(index % shape[0]), static_cast<long>(index / shape[0] % shape[1]),
          static_cast<long>(index / shape[0] / shape[1]));
  }
}

template <class T = float>
NDArray array_of(const Shape& shape, const Values& value) {
  std::vector<T> all;
  for_each_place(shape,
                 [&](long i, long j, long k) { all.push_back(static_cast<T>(value(i, j, k))); });
  return {shape, std::move(all)};
}

Expected expected_of(const Shape& shape, const Values& value) {
  Expected expected{shape};
  for_each_place(shape, [&](long i, long j, long k) { expected.add(value(i, j, k), 0); });
  return expected;
}

template <class T>
Expected expected_of(const Shape& shape, const std::vector<T>& values) {
  Expected expected{shape};
  for (const T value : values) expected.add(static_cast<double>(value), 0);
  return expected;
}

/// The border holds on the first two axes.
Values values_of(const NDArray& array, Border border = Border::nearest) {
  return [shape = array.shape(), all = widened(array), border](long i, long j, long k) {
    const auto rows = static_cast<long>(shape[0]);
    const auto columns = static_cast<long>(shape[1]);
    const long place = fold(i, rows, border).value() + rows * fold(j, columns, border).value();
    return static_cast<double>(all.at(place + rows * columns * k).real());
  };
}

double mean_around(long reach, const std::function<double(long, long)>& value) {
  double sum = 0;
  for (long i = -reach; i <= reach; ++i) {
    for (long j = -reach; j <= reach; ++j) sum += value(i, j);
  }
  return sum / std::pow(2 * reach + 1, 2);
}

/// What each scene starts from: a few planes of random values, and objects in them.
class Stage {
 public:
  Stage(Random& random, const ScratchFolder& folder)
      : random_(random),
        folder_(folder),
        shape_{pick(random, 9, 21), pick(random, 7, 13), pick(random, 5, 9)},
        depth_(static_cast<long>(shape_[2])),
        noise_(array_of(shape_, [this](long, long, long) { return between(1, 9); })),
        at_(values_of(noise_)),
        objects_(
            array_of<bool>(shape_, [this](long i, long j, long k) { return at_(i, j, k) > 3.5; })),
        planes_{shape_, {0, 1}} {}

  Scene label() {
    return {objects_.clone(), "axes=0,1",
            expected_of(shape_, labels_of(planes_, objects_.to_vector<bool>()))};
  }

  Scene fill_holes() {
    return {objects_.clone(), "axes=0,1",
            expected_of(shape_, without_holes(planes_, objects_.to_vector<bool>()))};
  }

  Scene propagate() {
    const NDArray seeds =
        array_of<bool>(shape_, [&](long, long, long) { return pick(random_, 0, 30) == 0; });
    return {
        seeds.clone(), fmt::format("axes=0,1 footprint=box mask={}", saved(objects_)),
        expected_of(shape_, propagated(shape_, seeds.to_vector<bool>(), objects_.to_vector<bool>(),
                                       {3, 3}, std::vector(9, true), 0))};
  }

  Scene distance() {
    return {objects_.clone(), "axes=0,1 spacing=1,2.5",
            expected_of(shape_, distances_of(shape_, objects_.to_vector<bool>(), {1, 2.5, 0})),
            1e-6};
  }

  Scene peaks() {
    return {
        noise_.clone(), "axes=0,1 size=3 level=8", expected_of(shape_, [&](long i, long j, long k) {
          const double own = at_(i, j, k);
          return own > 8 &&
                 mean_around(1, [&](long a, long b) { return at_(i + a, j + b, k) > own; }) == 0;
        })};
  }

  Scene watershed() {
    const NDArray markers = array_of<int>(
        shape_, [&](long, long, long) { return pick(random_, 0, 20) == 0 ? between(1, 9) : 0; });
    return {
        noise_.clone(), fmt::format("axes=0,1 markers={}", saved(markers)),
        expected_of(shape_, flooded(planes_, noise_.to_vector<float>(), markers.to_vector<int>(),
                                    std::vector(shape_.count(), true)))};
  }

  /// Plane k has a box with the label k + 1.
  Scene regions() {
    const long width = whole(1, 6);
    const Values labels = [&](long i, long j, long k) { return i < width && j < 3 ? k + 1 : 0; };
    const Expected table = expected_of(Shape{shape_[2], 12}, [&](long row, long column, long) {
      const auto k = static_cast<double>(row);
      const auto n = static_cast<double>(width);
      return std::array<double, 12>{k + 1, 3 * n, 12 * n, (n - 1) / 4, 2, 4 * k,
                                    0,     0,     k,      n,           3, k + 1}
          .at(column);
    });
    return {{array_of<int>(shape_, labels), {.spacing = {0.5, 2, 4}}},
            "",
            expected_of(shape_, labels),
            0,
            {{"regions", table}}};
  }

  Scene histogram() {
    return {noise_.clone(), "bins=4 min=0 max=8 axes=0",
            expected_of(shape_.with(0, 4), [&](long bin, long j, long k) {
              double count = 0;
              for (long i = 0; std::cmp_less(i, shape_[0]); ++i)
                count += static_cast<long>(at_(i, j, k) / 2) == bin ? 1 : 0;
              return count;
            })};
  }

  /// About the middle frame, a constant and a slope are orthogonal.
  Scene detrend() {
    const double middle = static_cast<double>(depth_ - 1) / 2;
    return {noise_.clone(), "order=1",
            expected_of(shape_,
                        [&](long i, long j, long k) {
                          return at_(i, j, k) - part_of(i, j, k, [](double) { return 1.0; }) -
                                 part_of(i, j, k, [&](double time) { return time - middle; });
                        }),
            1e-5};
  }

  /// A slope and the intercept leave what `detrend` does.
  Scene regress() {
    Scene scene = detrend();
    const auto time = [](long k, long, long) { return static_cast<double>(k); };
    scene.parameters = "design=" + saved(array_of(Shape{shape_[2]}, time));
    return scene;
  }

  /// Each slice has a cosine of the series, taken at its own time.
  Scene slice_time() {
    std::vector<double> times(shape_[1]);
    for (double& time : times) time = between(0, 2);
    const auto wave = [this](long i, long j, double frame) {
      return at_(i, j, 0) * std::cos(pi * 2 * (frame + 0.5) / static_cast<double>(depth_));
    };
    const auto taken = [&](long i, long j, long k) { return wave(i, j, static_cast<double>(k)); };
    return {
        {array_of(shape_, taken),
         {.axes = {Axis::x, Axis::z, Axis::time}, .spacing = {1, 1, 2}, .time_unit = TimeUnit::s}},
        fmt::format("times={} reference=1", fmt::join(times, ",")),
        expected_of(shape_,
                    [&](long i, long j, long k) {
                      return wave(i, j, static_cast<double>(k) + (1 - times[j]) / 2);
                    }),
        1e-5};
  }

  Scene hessian() {
    const auto slope = [this](const Values& of, std::size_t axis) -> Values {
      return [=, last = static_cast<long>(shape_[axis]) - 1](long i, long j, long k) {
        const auto at = [&](long place) { return axis == 0 ? of(place, j, k) : of(i, place, k); };
        const long from = std::max((axis == 0 ? i : j) - 1, 0L);
        const long to = std::min((axis == 0 ? i : j) + 1, last);
        return (at(to) - at(from)) / static_cast<double>(to - from);
      };
    };
    const Values xx = slope(slope(at_, 0), 0);
    const Values xy = slope(slope(at_, 0), 1);
    const Values yy = slope(slope(at_, 1), 1);
    const auto eigenvalue = [&](long i, long j, long both) {
      const long k = both % depth_;
      const double trace = xx(i, j, k) + yy(i, j, k);
      const double gap = std::hypot(xx(i, j, k) - yy(i, j, k), 2 * xy(i, j, k));
      return (both < depth_ ? trace + gap : trace - gap) / 2;
    };
    return {noise_.clone(), "sigma=0 axes=0,1", expected_of(shape_.with(3, 2), eigenvalue), 1e-5};
  }

  Scene rolling_ball() {
    const double radius = between(1, 4);
    const auto top = [&](long i, long j, long k) {
      double least = HUGE_VAL;
      for_each_place(Shape{shape_[0], shape_[1]}, [&](long a, long b, long) {
        const double rest = radius * radius - std::pow(a - i, 2) - std::pow(b - j, 2);
        if (rest >= 0) least = std::min(least, at_(a, b, k) + radius - std::sqrt(rest));
      });
      return least;
    };
    return {noise_.clone(), fmt::format("radius={} axes=0,1", radius), expected_of(shape_, top),
            1e-6};
  }

  /// With frames 2 s apart, cosine n has n / (4 * frames) Hz.
  Scene bandpass() {
    const auto frames = static_cast<double>(depth_);
    return {
        {noise_.clone(),
         {.axes = {Axis::x, Axis::y, Axis::time}, .spacing = {1, 1, 2}, .time_unit = TimeUnit::s}},
        fmt::format("low={}Hz high={}Hz", 1.5 / 4 / frames, 3.5 / 4 / frames),
        expected_of(shape_,
                    [&](long i, long j, long k) {
                      double sum = 0;
                      for (const double n : {2, 3})
                        sum += part_of(i, j, k, [&](double time) {
                          return std::cos(pi * n * (time + 0.5) / frames);
                        });
                      return sum;
                    }),
        1e-5};
  }

  Scene reshape() {
    return {noise_.clone(), fmt::format("shape={},{},-1", shape_[1], shape_[0]),
            expected_of(Shape{shape_[1], shape_[0], shape_[2]}, noise_.to_vector<float>())};
  }

  Scene slice() {
    const long start = whole(1, 6);
    return {noise_.clone(), fmt::format("axis=1 start={} by=-2", start),
            expected_of(shape_.with(1, start / 2 + 1),
                        [&](long i, long j, long k) { return at_(i, start - 2 * j, k); })};
  }

  Scene stack() {
    const NDArray other = random_array(random_, shape_.with(1, 3), DType::int8);
    const Values beyond = values_of(other);
    const auto seam = static_cast<long>(shape_[1]);
    return {noise_.clone(), fmt::format("axis=1 with={}", saved(other)),
            expected_of(shape_.with(1, seam + 3), [&](long i, long j, long k) {
              return j < seam ? at_(i, j, k) : beyond(i, j - seam, k);
            })};
  }

  Scene nlm() {
    const Values at = values_of(noise_, Border::reflect);
    return {noise_.clone(), "axes=0,1 size=5 patch=3 noise=2 strength=1",
            expected_of(shape_,
                        [&](long i, long j, long k) {
                          const auto weight = [&](long a, long b) {
                            const double difference = mean_around(1, [&](long c, long d) {
                              return std::pow(
                                  (at(i + c, j + d, k) - at(i + a + c, j + b + d, k)) / 2, 2);
                            });
                            return std::pow(std::clamp(1 - (difference - 2) / 16, 0.0, 1.0), 16);
                          };
                          return mean_around(2,
                                             [&](long a, long b) {
                                               return weight(a, b) * at(i + a, j + b, k);
                                             }) /
                                 mean_around(2, weight);
                        }),
            1e-5};
  }

  /// Each side of a single edge moves towards the other, by the weight over its own length.
  Scene tv() {
    const Shape shape = shape_.with(0, 7);
    const auto edge = [&](double weight) {
      return [this, weight](long i, long j, long k) {
        return i < 3 ? weight / 3 : 4 + at_(0, j, k) - weight / 4;
      };
    };
    return {array_of(shape, edge(0)), "axes=0 noise=2 strength=1.5 iterations=200",
            expected_of(shape, edge(3)), 1e-3};
  }

  /// All voxels follow one course in time, so at least half of the noise must go.
  Scene mppca() {
    const Shape shape = shape_.with(2, 24);
    const Values clean = [&](long i, long j, long k) { return (at_(i, j, 0) - 5) * std::sin(k); };
    const NDArray noisy = array_of(
        shape, [&](long i, long j, long k) { return clean(i, j, k) + between(-0.2, 0.2); });
    const Expected expected = expected_of(shape, clean);
    return {noisy.clone(), "size=5", expected, relative_error(noisy, expected) / 2};
  }

  /// One step of Richardson and Lucy's reaches no further than slabs overlap.
  Scene deconvolve() {
    const NDArray psf = array_of({3, 3}, [&](long, long, long) { return between(1, 9); });
    const Values share = values_of(psf);
    const double mean_share =
        mean_around(1, [&](long a, long b) { return share(1 + a, 1 + b, 0); });
    const auto blurred = [&](const Values& at, long turn, long i, long j, long k) {
      return mean_around(1, [&](long a, long b) {
        return share(1 + a, 1 + b, 0) / mean_share * at(i + turn * a, j + turn * b, k);
      });
    };
    const Values data = values_of(noise_, Border::reflect);
    const Values ratio = values_of(
        array_of<double>(
            shape_,
            [&](long i, long j, long k) { return data(i, j, k) / blurred(data, -1, i, j, k); }),
        Border::reflect);
    return {noise_.clone(), fmt::format("iterations=1 psf={}", saved(psf)),
            expected_of(shape_, [&](long i, long j,
                                    long k) { return data(i, j, k) * blurred(ratio, 1, i, j, k); }),
            1e-5};
  }

  Scene warp() {
    const double shear = between(-0.3, 0.3);
    const double shift = between(-2, 2);
    return {noise_.clone(),
            fmt::format("border=nearest transforms=1,{},0.25,0,1,{},0,0,1", shear, shift),
            expected_of(shape_,
                        [&](long i, long j, long k) {
                          const double x =
                              static_cast<double>(i) + shear * static_cast<double>(j) + 0.25;
                          const double y = static_cast<double>(j) + shift;
                          const auto row = static_cast<long>(std::floor(x));
                          const auto column = static_cast<long>(std::floor(y));
                          const auto along_x = [&](long b) {
                            return std::lerp(at_(row, b, k), at_(row + 1, b, k), x - std::floor(x));
                          };
                          return std::lerp(along_x(column), along_x(column + 1), y - std::floor(y));
                        }),
            1e-5};
  }

  Scene align() { return moving_spots(""); }
  Scene registration() { return moving_spots("model=translation on_failure=nan"); }

  Scene nufft() {
    const Shape points{2, 11, 4};
    const NDArray trajectory =
        array_of(points, [&](long, long, long) { return between(-0.5, 0.5); });
    const Values frequency = values_of(trajectory);
    Expected sums{{points[1], points[2], shape_[2]}};
    for_each_place(sums.shape, [&](long sample, long readout, long k) {
      Wide sum = 0;
      for_each_place(shape_.with(2, 1), [&](long i, long j, long) {
        const double turns = frequency(0, sample, readout) *
                                 static_cast<double>(i - static_cast<long>(shape_[0] / 2)) +
                             frequency(1, sample, readout) *
                                 static_cast<double>(j - static_cast<long>(shape_[1] / 2));
        sum += std::polar<Exact>(at_(i, j, k) / std::sqrt(shape_.stride(2)), -2 * pi * turns);
      });
      sums.add(sum, 0);
    });
    return {noise_.clone(), fmt::format("units=pixel trajectory={}", saved(trajectory)), sums,
            1e-4};
  }

  Scene kernel() {
    const std::string file =
        folder_.write("gain.cl",
                      "kernel void gain(global const float* src, global float* dst, float by) {"
                      "  size_t row = get_global_id(1) + get_global_size(1) * get_global_id(2);"
                      "  size_t i = get_global_id(0) + get_global_size(0) * row;"
                      "  dst[i] = by * src[i]; }");
    return {noise_.clone(), fmt::format("by=4 file={}", file),
            expected_of(shape_, [&](long i, long j, long k) { return 4 * at_(i, j, k); })};
  }

 private:
  double between(double low, double high) {
    return std::lerp(low, high, static_cast<double>(random_() >> 11) * 0x1p-53);
  }

  long whole(std::size_t low, std::size_t high) {
    return static_cast<long>(pick(random_, low, high));
  }

  std::string saved(const NDArray& operand) {
    std::string path = folder_ / "operand.npy";
    save(path, operand);
    return path;
  }

  /// The projection of a voxel's series onto a course in time, at frame k.
  double part_of(long i, long j, long k, const std::function<double(double)>& course) const {
    double product = 0;
    double norm = 0;
    for (long time = 0; time < depth_; ++time) {
      const double weight = course(static_cast<double>(time));
      product += weight * at_(i, j, time);
      norm += weight * weight;
    }
    return product / norm * course(static_cast<double>(k));
  }

  /// Every frame must come to lie on the first.
  Scene moving_spots(const std::string& parameters) {
    const Shape shape{40, 36, 4};
    const auto spots = [](double x, double y) {
      const auto spot = [&](double a, double b) {
        return std::exp(-std::pow(std::hypot(x - a, y - b) / 3, 2));
      };
      return 3 * spot(15, 14) + 2 * spot(25, 17) + spot(18, 23);
    };
    const auto moved = [&](double share) {
      return [=, this](long i, long j, long k) {
        const auto shift = [&](long axis) { return share * (at_(axis, 0, k) - at_(axis, 0, 0)); };
        return spots(static_cast<double>(i) + shift(0), static_cast<double>(j) + shift(1));
      };
    };
    return {array_of(shape, moved(0.3)), parameters, expected_of(shape, moved(0)), 0.03};
  }

  Random& random_;
  const ScratchFolder& folder_;
  Shape shape_;
  long depth_;
  NDArray noise_;
  Values at_;
  NDArray objects_;
  Neighbours planes_;
};

}  // namespace

Scene draw_scene(const std::string& step, Random& random, const ScratchFolder& folder) {
  static const std::map<std::string, Scene (Stage::*)()> scenes{
      {"align", &Stage::align},
      {"bandpass", &Stage::bandpass},
      {"deconvolve", &Stage::deconvolve},
      {"detrend", &Stage::detrend},
      {"distance", &Stage::distance},
      {"fill_holes", &Stage::fill_holes},
      {"hessian", &Stage::hessian},
      {"histogram", &Stage::histogram},
      {"kernel", &Stage::kernel},
      {"label", &Stage::label},
      {"mppca", &Stage::mppca},
      {"nlm", &Stage::nlm},
      {"nufft", &Stage::nufft},
      {"peaks", &Stage::peaks},
      {"propagate", &Stage::propagate},
      {"regions", &Stage::regions},
      {"register", &Stage::registration},
      {"regress", &Stage::regress},
      {"reshape", &Stage::reshape},
      {"rolling_ball", &Stage::rolling_ball},
      {"slice", &Stage::slice},
      {"slice_time", &Stage::slice_time},
      {"stack", &Stage::stack},
      {"tv", &Stage::tv},
      {"warp", &Stage::warp},
      {"watershed", &Stage::watershed}};
  if (!scenes.contains(step)) throw std::logic_error(step + " has no reference and no scene");
  return std::invoke(scenes.at(step), Stage(random, folder));
}

double relative_error(const NDArray& result, const Expected& expected) {
  if (result.shape() != expected.shape) return HUGE_VAL;
  Exact error = 0;
  for (std::size_t i = 0; const Wide value : widened(result))
    error += std::norm(value - expected.values.at(i++));
  return static_cast<double>(std::sqrt(error / Sample{expected.values}.squares_about(0)));
}

}  // namespace ndcl::test
