#include "ndcl/ops/restore/mppca.hpp"

#include <fmt/format.h>

#include "data/axes.hpp"
#include "data/views.hpp"
#include "ndcl/core/error.hpp"
#include "ops/composing.hpp"
#include "ops/declarations.hpp"
#include "process/broadcast.hpp"
#include "process/lazy/layout.hpp"
#include "process/lazy/pass_op.hpp"
#include "process/long_launch.hpp"
#include "process/machine.hpp"
#include "process/resolver.hpp"
#include "process/step_builder.hpp"
#include "process/vector.hpp"

namespace ndcl {
namespace {

const Builtin<Mppca> mppca_step(Subject::restore);

constexpr std::size_t least_frames = 4;
/// Of the frames and the voxels in a patch: the fewer, and the more.
constexpr std::size_t most_order = 1024;
constexpr std::size_t most_terms = 65536;

/// The host's side of `mppca_t` in kernels/ops/restore/patch.cl.
struct Patches {
  Patches(const Shape& shape, std::size_t frame_axis, const Shape& patch, bool is_masked,
          bool copies)
      : voxels(shape.with(frame_axis, 1).count()),
        frames(shape[frame_axis]),
        frame_stride(shape.stride(frame_axis)),
        order(std::min(frames, patch.count())),
        terms(std::max(frames, patch.count())),
        padded(round_up(order + 1, 8)),
        rows_are_frames(order == frames ? 1 : 0),
        has_mask(is_masked ? 1 : 0),
        rank(shape.rank()),
        numbers(8 * (order / 4 + 1) * (order / 4 + 2) + 6 * padded + terms +
                (copies ? order * terms : 0)),
        parts(5 * padded) {}

  std::size_t voxels, frames, frame_stride, order, terms, padded, rows_are_frames, has_mask, rank,
      numbers, parts;
};

/// By default the least odd one with as many voxels as there are frames. A thin axis is taken
/// whole.
Shape patch_for(const MppcaOptions& options, const ArrayInfo& input, std::size_t frame_axis) {
  const Shape& shape = input.spec.shape;
  std::vector<std::size_t> axes = space_axes({}, input);
  std::erase(axes, frame_axis);
  const auto cut_to_array = [&](const Lengths<int>& size) {
    const bool is_for_those = size.values().size() == 1 || size.values().size() == axes.size();
    const std::vector<int> sizes =
        size.resolve(shape, 1, "size", is_for_those ? as_axes(axes) : Axes());
    Shape patch;
    for (const std::size_t axis : axes)
      patch = patch.with(axis, std::min<std::size_t>(sizes[axis], shape[axis]));
    return patch;
  };
  int size = 3;
  while (!options.size && cut_to_array(size).count() < shape[frame_axis] &&
         cut_to_array(size) != cut_to_array(size + 2))
    size += 2;
  const Shape patch = cut_to_array(options.size.value_or(size));
  const auto [order, terms] = std::minmax({shape[frame_axis], patch.count()});
  if (shape.count() > 0 && (order < least_frames || order > most_order || terms > most_terms)) {
    throw UsageError(fmt::format(
        "mppca: there are {} frames along axis {}, and {} voxels in a patch. It needs at least {} "
        "of each, and takes up to {} of the one and {} of the other",
        shape[frame_axis], frame_axis, patch.count(), least_frames, most_order, most_terms));
  }
  return patch;
}

NDArray patch_axes(const Shape& shape, std::size_t frame_axis, const Shape& patch,
                   const Shape& mask) {
  std::vector<std::int64_t> table;
  for (std::size_t axis = 0; axis < shape.rank(); ++axis) {
    table.insert(table.end(),
                 {as_long(axis == frame_axis ? 1 : shape[axis]), as_long(shape.stride(axis)),
                  as_long(patch[axis]), as_long(mask[axis] > 1 ? mask.stride(axis) : 0)});
  }
  return {{4, shape.rank()}, std::move(table)};
}

NDArray patch_offsets(const Shape& shape, const Patches& layout, const Shape& patch, DType index) {
  std::vector<double> offsets;
  offsets.reserve(layout.order + layout.terms);
  for (std::size_t frame = 0; frame < layout.frames; ++frame)
    offsets.push_back(static_cast<double>(frame * layout.frame_stride));
  for (std::size_t voxel = 0; voxel < patch.count() && shape.count() > 0; ++voxel)
    offsets.push_back(static_cast<double>(shape.index_of(patch.position_of(voxel))));
  if (layout.rows_are_frames == 0)
    std::rotate(offsets.begin(), offsets.begin() + as_long(layout.frames), offsets.end());
  return table_of(offsets, index);
}

/// The kernel in one precision, and the items that share the voxels.
struct PatchKernel {
  PatchKernel(const CLapp& app, const ArraySpec& values, const Patches& layout, DType precision,
              std::size_t item_count)
      : real(precision),
        lanes(is_cpu(app) ? register_bytes(app) / size_of(real) : 1),
        items(item_count),
        kernel(compiled(app, values)),
        grid(in_groups(items, std::bit_floor(std::min(team(app), kernel.max_work_group_size())))),
        at_once(items * lanes * (is_cpu(app) ? 256 : 1)) {
    // Each of them waits for memory.
    const std::size_t each = 4 * layout.order * layout.order * (layout.terms + 8 * layout.order);
    grid = in_short_launches(app, grid,
                             static_cast<double>(items * each) * operations_of(real) *
                                 (is_complex(values.dtype) ? 4 : 1));
  }

  /// The items whose numbers interleave.
  static std::size_t team(const CLapp& app) { return is_cpu(app) ? 1 : warp_items; }

  [[nodiscard]] Kernel compiled(const CLapp& app, const ArraySpec& values) const {
    Defines defines{
        {"REAL", opencl_type(real)},
        {"PART", opencl_type(real) + (lanes > 1 ? std::to_string(lanes) : "")},
        {"VALUE", opencl_type(values.dtype)},
        {"NOISE", opencl_type(real_of(values.dtype))},
        {"INDEX", index_type(app, values.shape.count())},
        {"DIVIDE(a, b)", real == DType::float32 ? "QUICK_DIVIDE(a, b)" : "((a) / (b))"}};
    add_numbers(defines, {{"IS_CPU", is_cpu(app)},
                          {"IS_COMPLEX", is_complex(values.dtype)},
                          {"IS_RETRY", real != real_of(values.dtype)},
                          {"LANES", lanes},
                          {"STRIDE", team(app)},
                          {"AT_ONCE", tuned(app, "mppca.at_once", is_cpu(app) ? 1 : 4)},
                          {"SHIFTS", tuned(app, "mppca.shifts", is_cpu(app) ? 4 : 8)},
                          {"COLUMNS", tuned(app, "mppca.columns", is_cpu(app) ? 2 : 4)}});
    return app.compile("#include <ndcl/ops/restore/mppca.cl>", defines).kernel("mppca");
  }

  /// A scratch array's memory, in this precision.
  [[nodiscard]] NDArray room_in(const NDArray& scratch) const {
    return detail::Views::start_of(scratch, {{scratch.bytes() / size_of(real)}, real});
  }

  DType real;
  /// A CPU's fill a register.
  std::size_t lanes;
  std::size_t items;
  Kernel kernel;
  Grid grid;
  std::size_t at_once;
};

/// A GPU has as many as keep it busy, within a few times the array's memory, and half of them are
/// still whole teams.
std::size_t patch_items(const CLapp& app, const ArraySpec& values, const Patches& layout) {
  const std::size_t units = app.device().compute_units;
  if (is_cpu(app)) return units;
  const std::size_t affordable = 3 * values.shape.count() / layout.numbers;
  const std::size_t busy = units * tuned(app, "mppca.items_per_unit", 512);
  return round_up(std::clamp<std::size_t>(affordable, 1, busy), 2 * PatchKernel::team(app));
}

/// For the voxels that single precision cannot resolve, in the scratch of that.
PatchKernel retry_kernel(const CLapp& app, const ArraySpec& values, const Patches& layout,
                         const PatchKernel& single) {
  if (!app.device().has_double) {
    throw PrecisionError(fmt::format(
        "mppca: some noise is too weak beside the signal to be found in single precision, and {} "
        "has no double precision; choose a device that has it, such as the CPU",
        app.device().name));
  }
  return {app, values, layout, DType::float64, is_cpu(app) ? single.items : single.items / 2};
}

void add_mppca(PlanBuilder& builder, std::size_t frame_axis, const Shape& patch,
               const std::shared_ptr<const NDArray>& given_mask) {
  const CLapp& app = builder.app();
  const ArraySpec spec = builder.spec();
  const DType real = real_of(spec.dtype);
  const auto mask = given_mask ? given_mask : std::make_shared<NDArray>(Shape{1}, DType::boolean);
  const Patches layout(spec.shape, frame_axis, patch, given_mask != nullptr, is_cpu(app));
  PatchKernel usual(app, spec, layout, real, patch_items(app, spec, layout));
  const auto noise = builder.scratch({spec.shape.with(frame_axis, 1), real});
  const auto numbers =
      builder.scratch({{usual.lanes * channels_of(spec.dtype), layout.numbers, usual.items}, real});
  const auto parts = builder.scratch({{usual.lanes, layout.parts, usual.items}, real});
  builder.add_pass(
      MppcaOptions::step, spec,
      [=, usual = std::move(usual), retry = std::optional<PatchKernel>(),
       has_unresolved = NDArray({1}, DType::int32), pace = detail::StepBuilder::of(builder).pace(),
       axes = patch_axes(spec.shape, frame_axis, patch, mask->shape()),
       offsets = patch_offsets(spec.shape, layout, patch, index_dtype(app, spec.shape.count()))](
          const Stream& stream, const NDArray& from, NDArray& to) mutable {
        const auto run = [&](PatchKernel& own, bool is_first) {
          for (std::size_t first = 0; first < layout.voxels; first += own.at_once) {
            pace(stream, {first, layout.voxels});
            const bool is_new = is_first && first == 0;
            own.kernel.launch(stream, own.grid, from, *mask, is_new ? overwrite(to) : Argument(to),
                              is_new ? overwrite(*noise) : Argument(*noise), has_unresolved,
                              overwrite(own.room_in(*numbers)), overwrite(own.room_in(*parts)),
                              layout, axes, offsets, first,
                              std::min(first + own.at_once, layout.voxels));
          }
        };
        has_unresolved.fill(0);
        run(usual, true);
        if (has_unresolved.read<cl_int>()[0] == 0) return;
        // Few data need it, so it is compiled only now.
        if (!retry) retry = retry_kernel(stream.app(), spec, layout, usual);
        run(*retry, false);
      });
  builder.add_result("noise", [noise](const Stream&, const NDArray&, NDArray& result) {
    result.copy_from(*noise);
  });
}

/// Takes floating values and perhaps a mask of bool, and gives the noise too.
class MppcaOp final : public detail::PassOp {
 public:
  MppcaOp(std::size_t frame_axis, const Shape& patch)
      : PassOp(MppcaOptions::step, {frame_axis}, ArraySpec{patch}), patch_(patch) {
    result_names = {"noise"};
  }

  [[nodiscard]] std::vector<ArraySpec> outputs(Specs inputs) const override {
    return {inputs[0], {without_lengths(inputs[0].shape, axes()), real_of(inputs[0].dtype)}};
  }

  [[nodiscard]] Reach reach(Specs /*inputs*/, std::size_t axis) const override {
    if (axis == axes().front()) return {.whole = true};
    return {patch_[axis] / 2, (patch_[axis] - 1) / 2};
  }

 private:
  void build(PlanBuilder& builder, Operands operands) const override {
    add_mppca(builder, axes().front(), patch_, operands.empty() ? nullptr : operands.front());
  }

  Shape patch_;
};

}  // namespace

void MppcaOptions::declare(Parameters& parameters) {
  parameters.add(
      "size", size,
      "The patch's length; by default the least odd one with as many voxels as there are frames.",
      {1, max_window});
  parameters.add("mask", mask, "The voxels to denoise. The others become 0.").is_per_element = true;
  Parameter& frames = parameters.add(
      "axis", axis, "The axis of the frames; by default time, or the last if none is named.");
  // The lengths of a patch are for the other axes.
  frames.resolve = [resolve = frames.resolve](detail::Resolver& resolver) {
    const bool has_changed = resolve(resolver);
    resolver.axes.clear();
    return has_changed;
  };
}

std::optional<Array> Mppca::expand(const Array& input, NamedArrays& results) const {
  const ArrayInfo info = detail::info_of(input);
  const std::size_t axis = frame_axis(Options::step, options().axis, info);
  const Shape patch = patch_for(options(), info, axis);
  const Shape frame = input.shape().with(axis, 1);
  std::vector inputs{detail::natural(averaging(input))};
  if (!options().mask.numbers().empty()) throw UsageError("mppca: the mask must be an array");
  if (const auto& mask = options().mask.array()) {
    check_broadcast("mppca mask", mask->shape(), frame);
    inputs.push_back(detail::natural(astype(options().mask.as_array(), DType::boolean)));
  }
  const auto outputs = detail::record(std::make_shared<MppcaOp>(axis, patch), std::move(inputs));
  const std::size_t rank = axis + 1 == frame.rank() ? axis : frame.rank();
  results["noise"] = result_from(input, detail::array_of(outputs[1]),
                                 Shape(std::span(frame.begin(), rank)), input.geometry());
  return result_from(input, detail::array_of(outputs[0]));
}

}  // namespace ndcl
