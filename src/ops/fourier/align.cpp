// Frames are tapered, since their edges do not move with their content. The taper pulls a shift
// towards 0, so a second round measures what the first has left.

#include "ndcl/ops/fourier/align.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <numbers>

#include "data/host_cast.hpp"
#include "fft/tables.hpp"
#include "fft/transform.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/ops/layout/moves.hpp"
#include "ndcl/ops/pointwise/cast.hpp"
#include "ndcl/ops/pointwise/elementary.hpp"
#include "ndcl/process/names.hpp"
#include "ndcl/process/pipeline.hpp"
#include "ops/declarations.hpp"
#include "process/conversion.hpp"
#include "process/machine.hpp"

namespace ndcl {
namespace {

const Builtin<Align> align_step(Subject::fourier);

constexpr int max_frame_rank = 3;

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

/// The kernels of kernels/ops/fourier/align.cl and the transforms between them, for some number of
/// frames.
class Aligner {
 public:
  Aligner(PlanBuilder& builder, const Shape& frame, std::size_t frames)
      : Aligner(builder.app(), frame, frames, builder.spec().dtype,
                builder.scratch({{frame[0], frame[1], frame[2], frames}, builder.spec().dtype})) {}

  Aligner(const CLapp& app, const Shape& frame, std::size_t frames, DType dtype,
          std::shared_ptr<NDArray> work)
      : frame_{{frame[0], frame[1], frame[2]},
               frame.count(),
               std::min<std::size_t>(divide_up(frame.count(), 8192), is_cpu(app) ? 64 : 1024)},
        rank_(frame.rank()),
        frames_(frames),
        group_(is_cpu(app) ? 1 : 256),
        program_(app.compile("#include <ndcl/ops/fourier/align.cl>",
                             {{"REAL", opencl_type(real_of(dtype))},
                              {"PART", opencl_type(real_of(dtype))},
                              {"INDEX", index_type(app, frame.count())},
                              {"GROUP", std::to_string(group_)}})),
        survey_(program_.kernel("survey")),
        weigh_(program_.kernel("weigh")),
        locate_(program_.kernel("locate_peaks")),
        work_(std::move(work)),
        transform_(app, work_->spec(), chosen_axes({}, frame)),
        taper_(profiles(taper)),
        low_pass_(profiles(low_pass)),
        ramps_({taper_.count(), frames}, dtype),
        surveys_({4 * size_of(real_of(dtype)) + sizeof(cl_long), frame_.parts, frames},
                 DType::uint8) {
    for (const NDArray* array : {&taper_, &low_pass_, &ramps_, &surveys_}) {
      array->upload(app);
      scratch_bytes_ += array->bytes();
    }
  }

  [[nodiscard]] std::size_t scratch_bytes() const {
    return scratch_bytes_ + transform_.scratch_bytes();
  }

  void find_spectra(const Stream& stream, const NDArray& frames, NDArray& spectra) {
    apply(stream, Task::taper, frames, {frames}, taper_);
    transform_.forward(stream, *work_, spectra, 1 / std::sqrt(frame_.count));
  }

  /// The spectrum that frames are compared with, as a frame of an array.
  struct Reference {
    const NDArray& spectra;
    std::size_t frame = 0;
  };

  /// `spectra` is used up. The shifts are added to `earlier`, unless that is empty.
  void find_shifts(const Stream& stream, NDArray& spectra, Reference reference,
                   const NDArray& earlier, NDArray& shifts) {
    apply(stream, Task::whiten, spectra, reference, low_pass_);
    transform_.inverse(stream, *work_, spectra);
    survey(stream, Task::unshift, spectra, reference);
    locate_.launch(stream, grid(locate_, max_frame_rank), frame_, rank_, spectra, surveys_,
                   overwrite(ramps_), earlier, overwrite(shifts));
  }

  /// Moves the frames back by the shifts that were found last.
  void unshift(const Stream& stream, const NDArray& frames, NDArray& result) {
    transform_.forward(stream, frames, result, 1 / static_cast<double>(frame_.count));
    weigh(stream, Task::unshift, result, {result}, ramps_);
    transform_.inverse(stream, *work_, result);
  }

 private:
  enum class Task { taper, whiten, unshift };

  [[nodiscard]] NDArray profiles(double (*profile)(double, double)) const {
    detail::Roots values;
    for (const std::size_t length : frame_.length) {
      for (std::size_t i = 0; i < length; ++i)
        values.emplace_back(profile(static_cast<double>(i), static_cast<double>(length)));
    }
    return detail::roots_as(std::move(values), work_->dtype());
  }

  [[nodiscard]] Grid grid(const Kernel& kernel, std::size_t groups_a_frame) const {
    const std::size_t items = std::bit_floor(std::min(group_, kernel.max_work_group_size()));
    return in_groups(groups_a_frame * frames_ * items, items);
  }

  void survey(const Stream& stream, Task task, const NDArray& input, Reference reference) {
    survey_.launch(stream, grid(survey_, frame_.parts), static_cast<int>(task), frame_, input,
                   reference.spectra, reference.frame * frame_.count, overwrite(surveys_));
  }

  /// Writes `work_`.
  void weigh(const Stream& stream, Task task, const NDArray& input, Reference reference,
             const NDArray& table) {
    weigh_.launch(stream, grid(weigh_, frame_.parts), static_cast<int>(task), frame_, input,
                  reference.spectra, reference.frame * frame_.count, surveys_, table,
                  overwrite(*work_));
  }

  void apply(const Stream& stream, Task task, const NDArray& input, Reference reference,
             const NDArray& table) {
    survey(stream, task, input, reference);
    weigh(stream, task, input, reference, table);
  }

  struct {
    std::array<std::size_t, max_frame_rank> length;
    std::size_t count;
    std::size_t parts;
  } frame_;
  std::size_t rank_;
  std::size_t frames_;
  std::size_t group_;
  Program program_;
  Kernel survey_;
  Kernel weigh_;
  Kernel locate_;
  std::shared_ptr<NDArray> work_;
  detail::FourierTransform transform_;
  NDArray taper_;
  NDArray low_pass_;
  NDArray ramps_;
  NDArray surveys_;
  std::size_t scratch_bytes_ = 0;
};

void add_rounds(PlanBuilder& builder, const Operand& reference, const Shape& frame,
                const std::shared_ptr<NDArray>& shifts) {
  const ArraySpec stack = builder.spec();
  const auto aligner = std::make_shared<Aligner>(builder, frame, shifts->shape()[1]);
  std::size_t bytes = aligner->scratch_bytes();

  std::shared_ptr<const NDArray> given;
  std::shared_ptr<NDArray> spectrum;
  std::shared_ptr<Aligner> single;
  if (reference.array()) {
    given = builder.branch(Use({reference}) | Cast({stack.dtype}));
    spectrum = builder.scratch({frame, stack.dtype});
    single = std::make_shared<Aligner>(builder, frame, 1);
    bytes += single->scratch_bytes();
  }
  const auto number = static_cast<std::size_t>(given ? 0 : reference.numbers().front());
  for (const bool is_first : {true, false}) {
    const auto round = [=](const Stream& stream, const NDArray& input, NDArray& output) {
      const NDArray none(Shape{0}, shifts->dtype());
      if (given && is_first) single->find_spectra(stream, *given, *spectrum);
      aligner->find_spectra(stream, input, output);
      aligner->find_shifts(stream, output, {given ? *spectrum : output, number},
                           is_first ? none : *shifts, *shifts);
      aligner->unshift(stream, input, output);
    };
    builder.add_pass(AlignOptions::step, stack, round, is_first ? bytes : 0);
  }
}

/// A reference with more precision than the frames may have more than the device.
Operand narrowed(const Operand& reference, DType dtype) {
  if (!reference.array() || reference.is_given_at_run()) return reference;
  return cast_on_host(*reference.array(), dtype);
}

std::size_t count_frames(const Shape& stack, const Shape& frame) {
  return frame.count() == 0 ? 0 : stack.count() / frame.count();
}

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
  const std::size_t frames = count_frames(input.shape, frame);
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

std::map<std::string, ArrayInfo> Align::further_results(const ArrayInfo& input) const {
  const Shape frame = frame_of(options(), input.spec.shape);
  ArrayInfo shifts{{{count_frames(input.spec.shape, frame), frame.rank()},
                    real_of(averaging_type(input.spec.dtype))}};
  for (std::size_t axis = 0; axis < frame.rank(); ++axis) {
    const Axis name = name_at(input.geometry, axis);
    shifts.geometry.columns.push_back(name == Axis::unknown ? fmt::format("axis{}", axis)
                                                            : std::string(name_of(name)));
  }
  return {{"shifts", shifts}};
}

void Align::build(PlanBuilder& builder) const {
  const ArraySpec result = output(builder.spec());
  const Shape frame = frame_of(options(), result.shape);
  const auto shifts = std::make_shared<NDArray>(
      Shape{frame.rank(), count_frames(result.shape, frame)}, real_of(result.dtype));
  const bool can_move = result.shape.count() > 0 && frame.count() > 1;
  if (result.shape.count() > 0) builder.report("shifts", shifts);

  const DType dtype = can_move ? complex_type(result.dtype) : result.dtype;
  convert(builder, dtype);
  if (can_move) add_rounds(builder, narrowed(options().reference, dtype), frame, shifts);
  if (builder.wants("shifts")) {
    builder.add_result(
        "shifts", [shifts, turn = Permute({{1, 0}}).plan(builder.app(), shifts->spec())](
                      const Stream& stream, const NDArray& /*frames*/, NDArray& table) mutable {
          turn.run(stream, *shifts, table);
        });
  }
  if (dtype != result.dtype) builder.add(Real());
}

}  // namespace ndcl
