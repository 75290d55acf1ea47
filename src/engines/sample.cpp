#include "engines/sample.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/promotion.hpp"
#include "data/host_cast.hpp"
#include "engines/narrow_source.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/engines/gather.hpp"
#include "ndcl/engines/separable.hpp"
#include "process/conversion.hpp"
#include "process/hooked_kernel.hpp"
#include "process/machine.hpp"

namespace ndcl {

std::span<const std::string_view> names_of(Interpolation /*unused*/) {
  static constexpr std::array<std::string_view, 4> names{"linear", "nearest", "cubic", "lanczos"};
  return names;
}

namespace detail {
namespace {

/// With these borders, the coefficients do not go on as the values do, so some of them are kept.
std::size_t margin_for(const Sampling& work, DType dtype) {
  const bool repeats = work.border == Border::reflect || work.border == Border::mirror ||
                       work.border == Border::wrap;
  if (work.method != Interpolation::cubic || repeats) return 0;
  // A fill leaves only points near the frame.
  return work.fill && work.fill_margin < 1 ? 2 : spline_reach(dtype);
}

Border border_for(const Sampling& work) {
  return work.border == Border::shrink ? Border::nearest : work.border;
}

void make_ready(PlanBuilder& builder, const Sampling& work) {
  convert(builder, interpolated_type(work.method, builder.spec().dtype));
  const std::size_t margin = margin_for(work, builder.spec().dtype);
  if (margin > 0) {
    std::vector<GatherAxis> axes = unmoved_axes(builder.spec().shape);
    for (std::size_t axis = 0; axis < work.rank; ++axis)
      axes[axis] = {axis, axes[axis].length + 2 * margin, -as_long(margin), 1, border_for(work)};
    add_gather(builder, "spline margin", axes, work.cval);
  }
  if (work.method == Interpolation::cubic)
    add_separable(builder,
                  spline_filter(builder.spec().dtype, 0, work.rank, border_for(work), work.cval));
}

std::shared_ptr<const NDArray> uploaded(const CLapp& app, const NDArray& numbers, DType dtype) {
  auto own = std::make_shared<const NDArray>(cast_on_host(numbers, dtype));
  own->upload(app);
  return own;
}

/// Whether kernels/engines/sample_lanes.cl can take the frames.
bool suits_lanes(const Sampling& work, const ArraySpec& ready) {
  const FrameLengths lengths = lengths_of(ready.shape, work.rank);
  return work.method != Interpolation::lanczos &&
         (work.method == Interpolation::nearest || !is_complex(ready.dtype)) &&
         ready.shape.stride(work.rank) <= INT32_MAX && work.result[0] < (1 << 22) &&
         std::ranges::max(lengths) < (1 << 22);
}

void define_loads(Defines& defines, Interpolation method, DType loaded) {
  defines["LOADED"] = opencl_type(loaded);
  const std::size_t bytes = taps_of(method) * size_of(loaded);
  defines["WORD"] = bytes > 8    ? fmt::format("ulong{}", bytes / 8)
                    : bytes == 8 ? "ulong"
                    : bytes == 4 ? "uint"
                                 : "ushort";
}

}  // namespace

std::size_t spline_reach(DType dtype) {
  return real_of(dtype) == DType::float64 ? 27 : 12;
}

/// The recursive filter (Unser et al., 1993) is written out, so that it has the separable engine's
/// borders and speed.
Separable spline_filter(DType dtype, std::size_t first_axis, std::size_t end_axis, Border border,
                        double cval) {
  const std::size_t reach = spline_reach(dtype);
  AxisWindow window{reach, reach, border};
  for (std::size_t i = 0; i < window.size(); ++i) {
    const double distance = std::abs(static_cast<double>(i) - static_cast<double>(reach));
    window.weights.push_back(std::sqrt(3) * std::pow(std::sqrt(3) - 2, distance));
  }
  Windows windows(Shape::max_rank, {.weights = {1}});
  for (std::size_t axis = first_axis; axis < end_axis; ++axis) windows[axis] = window;
  return {"spline", WindowRule::weighted_sum, std::move(windows), cval};
}

/// Which element is nearest may hang on the last bit, and a CPU has more of those for free.
DType coordinate_type(const CLapp& app, Interpolation method, DType dtype) {
  if (method != Interpolation::nearest) return real_of(averaging_type(dtype));
  return app.device().has_double && (is_cpu(app) || real_of(dtype) == DType::float64)
             ? DType::float64
             : DType::float32;
}

std::size_t taps_of(Interpolation method) {
  return std::array<std::size_t, 4>{2, 1, 4, 6}.at(static_cast<std::size_t>(method));
}

DType interpolated_type(Interpolation method, DType dtype) {
  return method == Interpolation::nearest ? dtype : averaging_type(dtype);
}

FrameLengths lengths_of(const Shape& shape, std::size_t rank) {
  FrameLengths lengths{1, 1, 1};
  for (std::size_t axis = 0; axis < rank; ++axis) {
    if (shape[axis] > 500'000'000)
      throw UsageError("a frame that is resampled has at most 500000000 elements on an axis");
    lengths.at(axis) = as_int(shape[axis]);
  }
  return lengths;
}

Defines sampling_defines(const CLapp& app, std::size_t rank, Interpolation method, DType value,
                         DType real) {
  Defines defines{{"VALUE", opencl_type(value)}, {"REAL", opencl_type(real)}};
  add_numbers(
      defines,
      {{"IS_CPU", is_cpu(app)}, {"RANK", rank}, {"METHOD", static_cast<std::size_t>(method)}});
  return defines;
}

FrameSampling::FrameSampling(PlanBuilder& builder, const Sampling& sampling, DType real,
                             DType place)
    : work(sampling) {
  make_ready(builder, work);
  const CLapp& app = builder.app();
  const auto& [shape, dtype] = builder.spec();
  layout = {lengths_of(shape, work.rank),
            lengths_of(work.result, work.rank),
            as_int(margin_for(work, dtype)),
            static_cast<cl_int>(border_for(work)),
            1,
            1,
            as_long(work.result.count() / std::max<std::size_t>(1, work.result[0]))};
  const double no_number = averaging_type(dtype) == dtype ? std::nan("") : work.cval;
  constants =
      uploaded(app, {Shape{3}, std::vector{work.cval, work.fill.value_or(0), no_number}}, dtype);

  sharers = is_cpu(app) ? 1 : tuned(app, "sample.sharers", warp_items);
  if (is_cpu(app))
    layout.band =
        as_int(std::clamp<std::size_t>(layout.rows / (4 * app.device().compute_units), 1, 32));
  elements = is_cpu(app) && suits_lanes(work, builder.spec()) ? 8 : 1;
  defines = sampling_defines(app, work.rank, work.method, dtype, real);
  defines["INDEX"] = index_type(app, std::max(shape.count(), 3 * work.result.count()));
  defines["FILL_MARGIN"] = fmt::format("{:a}f", static_cast<float>(work.fill_margin));
  define_loads(defines, work.method, dtype);
  defines["PLACE"] = opencl_type(place);
  add_numbers(defines, {{"HAS_FIELD", work.has_field},
                        {"HAS_FILL", work.fill.has_value()},
                        {"SHARERS", sharers},
                        {"ELEMENTS", elements},
                        {"LOAD_PACK", elements > 1 ? taps_of(work.method) : 1}});
}

Grid FrameSampling::grid(std::size_t max_group) const {
  return in_groups(divide_up(layout.rows, layout.band) * sharers,
                   std::min<std::size_t>(sharers > 1 ? 256 : 1, max_group));
}

FrameSampling::Layout FrameSampling::layout_for(std::size_t numbers) const {
  const std::size_t size = work.result.stride(work.rank);
  const std::size_t one = work.has_field ? size * work.rank : (work.rank + 1) * (work.rank + 1);
  Layout own = layout;
  own.sharing_frames = as_int(work.result.count() / size / (numbers / one));
  return own;
}

Sampler::Sampler(PlanBuilder& builder, const Sampling& work, DType real)
    : sampling_(builder, work, real, real),
      kernel_(builder.app()
                  .compile("#include <ndcl/engines/sample_frames.cl>", sampling_.defines)
                  .kernel("sample_frames")) {}

void Sampler::run(const Stream& stream, const NDArray& ready, const NDArray& motion,
                  NDArray& result) {
  if (result.count() == 0) return;
  kernel_.launch(stream, sampling_.grid(kernel_.max_work_group_size()), motion,
                 *sampling_.constants, sampling_.layout_for(motion.count()), ready,
                 overwrite(result));
}

}  // namespace detail

void add_sampling(PlanBuilder& builder, const std::string& description, const Sampling& work,
                  const Operand& motion) {
  const auto [shape, dtype] = builder.spec();
  const std::size_t size = work.result.stride(work.rank);
  const std::size_t one = work.has_field ? size * work.rank : (work.rank + 1) * (work.rank + 1);
  const std::size_t given = motion.array() ? motion.array()->count() : 0;
  const std::size_t frames = shape.count() / std::max<std::size_t>(1, shape.stride(work.rank));
  if (work.result.count() > 0 &&
      (work.rank < 1 || work.rank > 3 || frames * size != work.result.count() || given == 0 ||
       given % one != 0 || frames % (given / one) != 0)) {
    throw UsageError(fmt::format("{}: {} numbers do not move frames of {} axes from {} to {}",
                                 description, given, work.rank, to_string(shape),
                                 to_string(work.result)));
  }
  const DType real = detail::coordinate_type(builder.app(), work.method, dtype);
  // Whether a point gets the fill may hang on its last bit.
  const bool keeps_double = work.fill && work.fill_margin == 0 &&
                            builder.app().device().has_double && motion.array() &&
                            motion.array()->dtype() == DType::float64;
  const DType place = keeps_double ? DType::float64 : real;
  auto& step = detail::StepBuilder::of(builder);
  detail::FrameSampling sampling(builder, work, real, place);
  const ArraySpec result{work.result, builder.spec().dtype};
  if (work.result.count() == 0) return step.add_empty(result);
  const std::shared_ptr<const NDArray> ready =
      work.has_field || motion.is_given_at_run()
          ? builder.branch(use_as(motion, place))
          : detail::uploaded(builder.app(), *motion.array(), place);
  // They are converted more quickly once they have been gathered.
  if (const auto integers = detail::narrow_source(builder); integers && sampling.elements > 1) {
    step.go_on_from(*integers);
    detail::define_loads(sampling.defines, work.method, integers->spec.dtype);
  }
  const auto make = [=](const CLapp& app, const detail::Hooks& hooks) {
    detail::HookedKernel kernel(app, hooks, "engines/sample_frames.cl", sampling.elements,
                                sampling.defines);
    const Grid grid = sampling.grid(kernel.max_work_group_size());
    return std::move(kernel).into_pass_after(
        grid, [ready, constants = sampling.constants, layout = sampling.layout_for(given)] {
          return std::vector<Argument>{*ready, *constants, layout};
        });
  };
  step.add_hooked_pass(description, result, make);
}

}  // namespace ndcl
