#include "common_work.hpp"

#include <cmath>
#include <random>

#include "ndcl/ndcl.hpp"

namespace ndcl::cli {
namespace {

/// Whole numbers from 1 to 100, which no type and no step refuses.
NDArray made_up(const ArraySpec& spec) {
  NDArray array(spec);
  dispatch(spec.dtype, [&]<class T>(T /*unused*/) {
    std::minstd_rand random;  // NOLINT(cert-msc32-c, cert-msc51-cpp): any values will do.
    for (T& value : array.overwrite<T>())
      value = static_cast<T>(static_cast<std::uint8_t>(1 + random() % 100));
  });
  return array;
}

/// Of a smooth object in four coils, with every other line and the middle.
KData made_up_scan() {
  constexpr int side = 64;
  NDArray samples({side, side, 4}, DType::complex64);
  for (int i = 0; std::complex<float> & sample : samples.overwrite<std::complex<float>>()) {
    const int coil = i / side / side;
    const int line = i / side % side - side / 2;
    const auto radius =
        static_cast<float>(std::hypot(i++ % side - side / 2 + coil % 2, line + coil / 2));
    sample =
        line % 2 == 0 || std::abs(line) < 12 ? std::sin(2 * radius + 0.1F) / (radius + 0.05F) : 0;
  }
  return {std::move(samples), {Axis::x, Axis::y, Axis::coil}};
}

std::vector<Array> common_operations(const Array& a, const Array& b) {
  const Array real = astype(a, DType::float32);
  return {a + b,        a - b,        a * b,       a / b,      a + 1,       a - 1,
          a * 2,        a / 2,        a > 2,       a < 2,      real,        sum(a),
          mean(a),      stddev(a),    min(a),      max(a),     sum(a, {0}), sum(a, {1}),
          mean(a, {0}), mean(a, {1}), max(a, {0}), max(a, {1})};
}

}  // namespace

std::vector<Work> work_of_steps(const std::vector<std::string>& pipelines,
                                const std::vector<Shape>& shapes,
                                const std::vector<DType>& dtypes) {
  std::vector<Work> all;
  for (const Shape& shape : shapes) {
    for (const DType dtype : dtypes) {
      for (const std::string& text : pipelines) {
        all.emplace_back([=](const CLapp& app) {
          static_cast<void>(Pipeline::parse(text).run(app, made_up({shape, dtype})));
        });
      }
    }
  }
  return all;
}

std::vector<Work> common_work(const std::vector<Shape>& shapes, const std::vector<DType>& dtypes) {
  if (std::ranges::any_of(dtypes, [](DType dtype) { return is_complex(dtype); }))
    throw UsageError("the common kernels are for real types; name the steps for a complex one");
  std::vector<Work> all = work_of_steps(
      {"mean size=3", "mean size=5", "gaussian sigma=1", "gaussian sigma=2", "median size=3",
       "min size=3", "max size=3", "gradient", "resize by=0.5", "normalize", "histogram",
       "threshold level=otsu", "threshold level=50 label", "threshold level=50 distance"},
      shapes, dtypes);
  // The longest come first, so that the processes end together.
  all.emplace(all.begin(), [](const CLapp& app) {
    for (const char* const method : {"cs", "sense", "rss"})
      static_cast<void>(run_on(Pipeline::parse(method)[0], app, made_up_scan(), {}));
  });
  for (const DType dtype : dtypes) {
    all.emplace(all.begin(), [dtype](const CLapp& app) {
      const ArraySpec image{{512, 512}, dtype};
      for (const Array& result : common_operations({app, made_up(image)}, {app, made_up(image)}))
        static_cast<void>(result.eval());
    });
  }
  return all;
}

}  // namespace ndcl::cli
