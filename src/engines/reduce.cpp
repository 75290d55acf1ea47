#include "ndcl/engines/reduce.hpp"

#include <fmt/format.h>

#include <array>

#include "core/arithmetic.hpp"
#include "core/axis_list.hpp"
#include "engines/count.hpp"
#include "engines/moments.hpp"
#include "ndcl/core/error.hpp"
#include "process/conversion.hpp"
#include "process/hooked_kernel.hpp"
#include "process/machine.hpp"
#include "process/vector.hpp"

namespace ndcl {
namespace {

/// The host's side of `stage_t` in kernels/engines/reduce.cl.
struct StageShape {
  cl_ulong inner;
  cl_ulong length;
  cl_ulong outer;
  cl_ulong parts;
};

struct Stage {
  Reduction op;
  NanPolicy nan;
  DType dtype;
  /// For `moments_of`.
  bool gives_mean;
  StageShape shape{};
  /// The most values in one part.
  std::size_t part_length = 0;
  bool is_along_lanes = false;
  bool is_first = true;
  bool is_last = false;
};

bool is_extreme(Reduction op) {
  return op == Reduction::min || op == Reduction::max;
}

bool gives_real(Reduction op) {
  return op == Reduction::std || op == Reduction::rss;
}

DType sum_type(DType dtype) {
  if (is_floating(dtype)) return dtype;
  return dtype >= DType::uint8 ? DType::uint64 : DType::int64;
}

/// See kernels/engines/summary.cl.
std::size_t summary_fields(const Stage& stage) {
  if (is_extreme(stage.op) || !is_floating(stage.dtype)) return 1;
  return stage.op == Reduction::std ? 6 : stage.op == Reduction::sum ? 2 : 3;
}

/// Neighbouring axes that are all reduced, or all kept.
struct Group {
  std::size_t length;
  bool is_reduced;
};

std::vector<Group> groups_of(const Shape& shape, const std::vector<int>& axes) {
  std::vector<Group> groups{{1, true}};
  for (std::size_t axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] == 1) continue;
    const bool is_reduced = is_chosen(axes, shape, axis);
    if (groups.back().is_reduced != is_reduced) groups.push_back({1, is_reduced});
    groups.back().length *= shape[axis];
  }
  return groups;
}

/// Shortens the longest group that is reduced, which keeps the summaries small.
void advance(const CLapp& app, Stage& stage, std::vector<Group>& groups) {
  const auto work = [](const Group& group) {
    return !group.is_reduced ? 0 : group.length == 0 ? SIZE_MAX : group.length;
  };
  const auto group = std::ranges::max_element(groups, {}, work);
  StageShape& shape = stage.shape = {1, group->length, 1, 1};
  for (auto other = groups.begin(); other != groups.end(); ++other) {
    if (other != group) (other < group ? shape.inner : shape.outer) *= other->length;
  }

  const std::size_t elements = vector_elements(app, size_of(stage.dtype));
  stage.is_along_lanes =
      is_cpu(app) && stage.is_first && shape.inner == 1 && shape.length >= elements;
  stage.part_length = tuned(app, "reduce.part_length", 512) * (stage.is_along_lanes ? elements : 1);
  shape.parts = std::max<std::size_t>(1, divide_up(shape.length, stage.part_length));
  // One item takes so few summaries in less time than a further launch does.
  const bool ends_here = !stage.is_first && shape.length <= 128;
  if (!is_cpu(app) && shape.inner > 0 && !ends_here) {
    // Enough parts to keep the device busy, and for neighbouring items to share a memory sector.
    const std::size_t busy =
        divide_up(app.device().compute_units * tuned(app, "reduce.items_per_unit", 4096),
                  std::max<std::size_t>(1, shape.inner * shape.outer));
    const std::size_t sharing =
        tuned(app, "reduce.sector_bytes", 32) / (shape.inner * size_of(stage.dtype));
    shape.parts = std::max<std::size_t>(
        shape.parts, std::min<std::size_t>(std::max(busy, sharing), shape.length / 16));
  }
  group->length = shape.parts;
  stage.is_last = work(*std::ranges::max_element(groups, {}, work)) == 1;
}

detail::PreparedPass make_pass(const CLapp& app, const detail::Hooks& hooks, const Stage& stage) {
  const StageShape& shape = stage.shape;
  std::size_t elements = vector_elements(
      app, is_cpu(app) ? size_of(stage.dtype) : std::max<std::size_t>(4, hooks.widest_element()));
  while (!is_cpu(app) && shape.inner % elements != 0) elements /= 2;
  if (!stage.is_along_lanes && shape.inner < elements) elements = 1;
  const std::size_t block = is_cpu(app) ? tuned(app, "reduce.block", 64) : 1;

  const bool omits_nan = stage.nan == NanPolicy::omit;
  const bool takes_few = stage.op == Reduction::std && stage.is_first && !omits_nan;
  Defines defines = vector_defines(stage.dtype, elements);
  if (is_extreme(stage.op))
    defines.merge(extreme_defines(app, stage.dtype, stage.op == Reduction::max, omits_nan));
  defines.insert(
      {{"OPERATION", std::to_string(static_cast<int>(stage.op))},
       {"FIELDS", std::to_string(summary_fields(stage))},
       {"OMITS_NAN", detail::flag(omits_nan)},
       {"GIVES_REAL", detail::flag(stage.is_last && gives_real(stage.op) && !stage.gives_mean)},
       {"GIVES_MEAN", detail::flag(stage.gives_mean)},
       {"IS_FIRST", detail::flag(stage.is_first)},
       {"IS_LAST", detail::flag(stage.is_last)},
       {"ALONG_LANES", detail::flag(stage.is_along_lanes)},
       {"PART_LENGTH", std::to_string(stage.part_length)},
       {"TAKES_FEW", detail::flag(takes_few)},
       {"BLOCK", std::to_string(block)},
       {"UNROLLED",
        std::to_string(tuned(app, "reduce.unrolled", is_cpu(app) || takes_few ? 1 : 8))}});
  detail::HookedKernel kernel(app, hooks, "engines/reduce.cl", elements, defines);
  const Grid grid =
      kernel.grid(divide_up(shape.inner, block * elements) * shape.parts * shape.outer,
                  stage.is_along_lanes ? 64 : 1);
  return std::move(kernel).into_pass(grid, shape);
}

void add_stages(PlanBuilder& builder, Stage stage, const std::vector<int>& axes,
                const ArraySpec& result) {
  for (std::vector<Group> groups = groups_of(builder.spec().shape, axes); !stage.is_last;
       stage.is_first = false) {
    advance(builder.app(), stage, groups);
    const ArraySpec summaries{
        {stage.shape.inner, stage.shape.parts, stage.shape.outer, summary_fields(stage)},
        stage.dtype};
    detail::Planner::of(builder).add_hooked_pass(
        fmt::format("reduce {}", name_of(stage.op)), stage.is_last ? result : summaries,
        [stage](const CLapp& app, const detail::Hooks& hooks) {
          return make_pass(app, hooks, stage);
        });
  }
}

/// Gives the deviations, the means and their rests as three frames.
class MomentFrames final : public Process {
 public:
  MomentFrames(Axes axes, NanPolicy nan) : axes_(std::move(axes)), nan_(nan) {}

  [[nodiscard]] std::string text() const override { return "reduce op=std"; }
  [[nodiscard]] ArraySpec output(const ArraySpec& input) const override {
    return {{reduced_spec(input, Reduction::std, axes_).shape.count(), 3}, input.dtype};
  }

 private:
  void build(PlanBuilder& builder) const override {
    add_stages(builder, {Reduction::std, nan_, builder.spec().dtype, true}, axes_,
               output(builder.spec()));
  }

  Axes axes_;
  NanPolicy nan_;
};

}  // namespace

void add_whole_sum(PlanBuilder& builder, const Axes& axes, const Shape& result) {
  convert(builder, DType::int64);
  add_stages(builder, {Reduction::count, NanPolicy::propagate, DType::int64, false}, axes,
             {result, DType::int64});
}

Moments moments_of(PlanBuilder& builder, const std::vector<int>& axes, NanPolicy nan) {
  const auto frames = builder.branch(MomentFrames(axes, nan));
  const auto frame = [&](std::size_t index) {
    const auto view = std::make_shared<NDArray>(frames->frame(index));
    view->reshape(reduced_spec(builder.spec(), Reduction::std, axes).shape);
    return view;
  };
  return {frame(1), frame(2), frame(0)};
}

std::span<const std::string_view> names_of(Reduction /*unused*/) {
  static constexpr std::array<std::string_view, 11> names{"sum",        "mean",   "std",   "min",
                                                          "max",        "rss",    "count", "median",
                                                          "percentile", "argmin", "argmax"};
  return names;
}

ArraySpec reduced_spec(const ArraySpec& input, Reduction op, const Axes& axes) {
  const std::string name = fmt::format("reduce op={}", name_of(op));
  const bool orders = is_extreme(op) || op > Reduction::count;
  if (orders) require_real(name, input.dtype);
  ArraySpec result{input.shape, is_extreme(op) ? input.dtype : averaging_type(input.dtype)};
  if (op == Reduction::sum) result.dtype = sum_type(input.dtype);
  if (op == Reduction::count || op >= Reduction::argmin) result.dtype = DType::int64;
  if (gives_real(op)) result.dtype = real_of(result.dtype);
  for (const std::size_t axis : chosen_axes(axes, input.shape)) {
    if (orders && input.shape[axis] == 0)
      throw UsageError(
          fmt::format("{}: axis {} of the {} array is empty", name, axis, to_string(input.shape)));
    result.shape = result.shape.with(axis, 1);
  }
  return result;
}

void add_reduction(PlanBuilder& builder, Reduction op, const Axes& axes, NanPolicy nan) {
  const ArraySpec result = reduced_spec(builder.spec(), op, axes);
  if (op > Reduction::count)
    throw UsageError(fmt::format("add_reduction has no {}; add the step Reduce", name_of(op)));
  if (op == Reduction::count) {
    const bool has_parts = is_complex(builder.spec().dtype);
    const std::string is_number = nan == NanPolicy::propagate ? "1"
                                  : has_parts                 ? "all(x == x)"
                                                              : "x == x";
    builder.add({"", DType::int64, is_number + (has_parts ? " && any(x != 0)" : " && x != 0")});
    return add_whole_sum(builder, axes, result.shape);
  }
  if (!is_extreme(op))
    convert(builder, op == Reduction::sum ? result.dtype : averaging_type(builder.spec().dtype));
  add_stages(builder, {op, nan, builder.spec().dtype, false}, axes, result);
}

}  // namespace ndcl
