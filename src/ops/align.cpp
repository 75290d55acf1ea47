// Frames are tapered, since their edges do not move with their content. The taper pulls a shift
// towards 0, so a second round measures what the first has left.

#include "ndcl/ops/align.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numbers>
#include <numeric>

#include "core/arithmetic.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/ops/arithmetic.hpp"
#include "ndcl/ops/elementary.hpp"
#include "ndcl/ops/fft.hpp"
#include "ndcl/ops/layout.hpp"
#include "ndcl/ops/reduce.hpp"
#include "ndcl/process/pipeline.hpp"
#include "ops/conversion.hpp"
#include "ops/vector.hpp"
#include "process/machine.hpp"
#include "runtime/signature.hpp"

namespace ndcl {
namespace {

constexpr int rounds = 2;
constexpr int max_frame_rank = 3;

/// A process made on the spot, for a branch.
class Part final : public Process {
 public:
  Part(ArraySpec output, std::function<void(PlanBuilder&)> build)
      : output_(output), build_(std::move(build)) {}

  [[nodiscard]] std::string text() const override { return AlignOptions::step; }
  [[nodiscard]] ArraySpec output(const ArraySpec& /*input*/) const override { return output_; }

 private:
  void build(PlanBuilder& builder) const override { build_(builder); }

  ArraySpec output_;
  std::function<void(PlanBuilder&)> build_;
};

/// Rises over the first quarter of an axis and falls over the last.
double taper(double i, double length) {
  const double rise = std::sin(std::numbers::pi / 2 *
                               std::min(1.0, 4 * std::min(i + 0.5, length - i - 0.5) / length));
  return rise * rise;
}

/// The spectrum of a Gaussian with a sigma of one element, which gives the peak that shape.
double low_pass(double i, double length) {
  const double frequency = 2 * std::numbers::pi * std::min(i, length - i) / length;
  return std::exp(-frequency * frequency / 2);
}

Shape frame_of(const AlignOptions& options, const Shape& stack) {
  const int rank = options.frame_rank.value_or(static_cast<int>(stack.significant_rank()) - 1);
  if (rank < 1 || rank > max_frame_rank) {
    throw UsageError(
        fmt::format("align: a {} array is no stack of frames with 1 to {} axes; give frame_rank",
                    to_string(stack), max_frame_rank));
  }
  Shape frame;
  for (int axis = 0; axis < rank; ++axis) frame = frame.with(axis, stack[axis]);
  return frame;
}

class Aligner {
 public:
  Aligner(const CLapp& app, const AlignOptions& options, const ArraySpec& stack)
      : reference_(options.reference),
        frame_(frame_of(options, stack.shape)),
        flat_(frame_.with(frame_.rank(), stack.shape.count() / frame_.count())),
        dtype_(stack.dtype),
        axes_(frame_.rank()),
        program_(
            app.compile("#include <ndcl/ops/align.cl>", {{"REAL", opencl_type(real_of(dtype_))}})),
        totals_(std::make_shared<NDArray>(Shape{frame_.rank(), flat_[frame_.rank()]},
                                          real_of(dtype_))) {
    std::iota(axes_.begin(), axes_.end(), 0);
  }

  void add_round(PlanBuilder& builder, bool is_first) const {
    const auto shifts = builder.branch(Part(totals_->spec(), [&](PlanBuilder& branch) {
      add_correlation(branch);
      add_peaks(branch, is_first);
    }));
    builder.add(Fft({axes_}));
    const std::size_t group = std::min<std::size_t>(64, builder.app().device().max_work_group_size);
    builder.add_pass("align", builder.spec(),
                     [kernel = program_.kernel("unshift"), flat = flat_, group, shifts](
                         const Stream& stream, const NDArray& input, NDArray& output) mutable {
                       kernel.launch(stream, in_groups(flat.count(), group), input,
                                     overwrite(output), flat, *shifts);
                     });
    builder.add(Ifft({axes_}));
  }

  [[nodiscard]] std::shared_ptr<const NDArray> totals() const { return totals_; }

 private:
  [[nodiscard]] Reduce per_frame(Reduction op) const { return Reduce({op, axes_}); }

  /// Multiplies each frame by a profile along each of its axes.
  void add_profile(PlanBuilder& builder, double (*profile)(double, double)) const {
    std::vector<double> weights(frame_.count(), 1);
    for (std::size_t axis = 0; axis < frame_.rank(); ++axis) {
      std::vector<double> line(frame_[axis]);
      for (std::size_t i = 0; i < line.size(); ++i)
        line[i] = profile(static_cast<double>(i), static_cast<double>(line.size()));
      const std::size_t stride = frame_.stride(axis);
      for (std::size_t i = 0; i < weights.size(); ++i) weights[i] *= line[i / stride % line.size()];
    }
    NDArray table = table_of(weights, dtype_);
    table.reshape(frame_);
    builder.add(Multiply({std::move(table)}));
  }

  void add_spectrum(PlanBuilder& builder) const {
    convert(builder, dtype_);
    builder.add(
        {"centre", dtype_, "x - mean", {}, {{"mean", builder.branch(per_frame(Reduction::mean))}}});
    add_profile(builder, taper);
    builder.add(Fft({axes_}));
  }

  std::shared_ptr<const NDArray> reference_spectrum(PlanBuilder& builder) const {
    if (const auto& array = reference_.array()) {
      const Part spectrum({frame_, dtype_}, [this](PlanBuilder& own) { add_spectrum(own); });
      return std::make_shared<NDArray>(spectrum.run(builder.app(), array->clone()));
    }
    const Shape& shape = builder.spec().shape;
    std::vector<std::int64_t> start(Shape::max_rank);
    std::vector<std::int64_t> lengths(Shape::max_rank, 1);
    std::ranges::copy(
        shape.position_of(static_cast<std::size_t>(reference_.numbers().front()) * frame_.count()),
        start.begin());
    std::ranges::copy(frame_, lengths.begin());
    return builder.branch(Crop({start, lengths}));
  }

  /// Frequencies that are weaker than the mean are mostly noise, and are not whitened.
  void add_correlation(PlanBuilder& builder) const {
    add_spectrum(builder);
    builder.add({"correlate",
                 dtype_,
                 fmt::format("multiply_{}(x, ({})(other.x, -other.y))",
                             opencl_type(real_of(dtype_)), opencl_type(dtype_)),
                 {},
                 {{"other", reference_spectrum(builder)}}});
    builder.add({"whiten",
                 dtype_,
                 "level == 0 ? x : x / (hypot(x.x, x.y) + level)",
                 {},
                 {{"level", builder.branch(Abs() | per_frame(Reduction::mean))}}});
    add_profile(builder, low_pass);
    builder.add(Ifft({axes_}));
  }

  void add_peaks(PlanBuilder& builder, bool is_first) const {
    std::vector<std::int64_t> places(frame_.count());
    std::iota(places.begin(), places.end(), 0);
    const Pointwise marks{"mark",
                          DType::int64,
                          "x.x == top ? place : LONG_MAX",
                          {},
                          {{"top", builder.branch(Real() | per_frame(Reduction::max))},
                           {"place", std::make_shared<NDArray>(frame_, std::move(places))}}};
    const auto highest = builder.branch(
        Part({builder.spec().shape, DType::int64}, [&](PlanBuilder& own) { own.add(marks); }) |
        per_frame(Reduction::min));
    builder.add_pass(
        "locate peaks", totals_->spec(),
        [kernel = program_.kernel("locate_peaks"), flat = flat_, totals = totals_, highest,
         is_first](const Stream& stream, const NDArray& input, NDArray& shifts) mutable {
          kernel.launch(stream, in_groups(shifts.count(), 1), input, *highest, flat,
                        overwrite(shifts), *totals, !is_first);
        });
  }

  const Operand& reference_;
  Shape frame_;
  /// The frame's axes, and one for all the others.
  Shape flat_;
  DType dtype_;
  std::vector<int> axes_;
  Program program_;
  std::shared_ptr<NDArray> totals_;
};

}  // namespace

void AlignOptions::declare(Parameters& parameters) {
  parameters.add("reference", reference,
                 "The number of a frame, from 0, or an array of a frame's shape.");
  parameters.add("frame_rank", frame_rank,
                 "How many axes, from the first, a frame has; by default all but the last.",
                 {1, max_frame_rank});
}

ArraySpec Align::output(const ArraySpec& input) const {
  const Shape frame = frame_of(options(), input.shape);
  const std::size_t frames = frame.count() == 0 ? 0 : input.shape.count() / frame.count();
  const Operand& reference = options().reference;
  const auto is_frame = [frames](double number) {
    return number == std::floor(number) && number >= 0 && number < static_cast<double>(frames);
  };
  const bool fits = reference.array()
                        ? reference.array()->shape() == frame
                        : reference.numbers().size() == 1 && is_frame(reference.numbers().front());
  if (!fits && frames > 0) {
    throw UsageError(
        fmt::format("align: the reference must be a frame's number from 0 up to {}, or a {} array",
                    frames - 1, to_string(frame)));
  }
  return {input.shape, averaging_type(input.dtype)};
}

void Align::build(PlanBuilder& builder) const {
  const ArraySpec result = output(builder.spec());
  if (result.shape.count() == 0) return convert(builder, result.dtype);
  convert(builder, complex_type(result.dtype));
  const Aligner aligner(builder.app(), options(), builder.spec());
  for (int round = 0; round < rounds; ++round) aligner.add_round(builder, round == 0);
  if (!is_complex(result.dtype)) builder.add(Real());
  builder.report("shifts", aligner.totals());
}

}  // namespace ndcl
