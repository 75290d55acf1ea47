#include "engines/reduce.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <bit>

#include "core/arithmetic.hpp"
#include "core/axis_list.hpp"
#include "engines/count.hpp"
#include "engines/reduce_unrolled.hpp"
#include "ndcl/core/error.hpp"
#include "process/conversion.hpp"
#include "process/hooked_kernel.hpp"
#include "process/long_launch.hpp"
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
  /// On a GPU, so many neighbouring items take vectors side by side, and so many of those runs
  /// share a part.
  cl_ulong columns = 1;
  cl_ulong sharers = 1;
};

constexpr std::size_t sharing_group = 128;
/// A core takes such a line in less time than the launch of a further stage, and its compilation.
constexpr std::size_t short_line = 1 << 16;

struct Stage {
  std::vector<Summary> ops;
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

  [[nodiscard]] std::size_t results() const { return !is_last ? 1 : gives_mean ? 3 : ops.size(); }
};

bool is_extreme(Summary op) {
  return op == Summary::min || op == Summary::max;
}

bool has_deviations(Summary op) {
  return op == Summary::std || op == Summary::scatter;
}

bool gives_real(Summary op) {
  return has_deviations(op) || op == Summary::rss;
}

/// Of one up to `rss`.
Summary summary_for(Reduction op) {
  return static_cast<Summary>(op);
}

DType sum_type(DType dtype) {
  if (is_floating(dtype)) return dtype;
  return dtype >= DType::uint8 ? DType::uint64 : DType::int64;
}

/// See kernels/engines/summary.cl.
std::size_t summary_fields(Summary op, DType dtype) {
  if (is_extreme(op) || op == Summary::product || !is_floating(dtype)) return 1;
  return has_deviations(op) ? 6 : op == Summary::sum ? 2 : 3;
}

/// Neighbouring axes that are all reduced, or all kept.
struct Group {
  std::size_t length;
  bool is_reduced;

  bool operator==(const Group&) const = default;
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

/// How many rows of a few values, such as colours, make one that fills a CPU's vectors. Each row of
/// those is a part of its own.
std::size_t rows_in_one(const StageShape& shape) {
  // Such rows are vectors themselves.
  if (shape.inner <= 1 || shape.inner >= max_lanes || shape.inner % 8 == 0) return 1;
  std::size_t rows = std::min<std::size_t>(1024 / shape.inner, shape.length / 16);
  while (rows > 1 && shape.length % rows != 0) --rows;
  return std::max<std::size_t>(1, rows);
}

/// Enough items to keep the device busy, and for neighbours to share a memory sector. Those of a
/// work group merge their summaries, so that few stages are left.
void share_on_gpu(const CLapp& app, Stage& stage) {
  StageShape& shape = stage.shape;
  const std::size_t row_bytes = shape.inner * size_of(stage.dtype);
  const std::size_t busy =
      divide_up(app.device().compute_units * tuned(app, "reduce.items_per_unit", 4096),
                std::max<std::size_t>(1, shape.inner * shape.outer));
  const std::size_t sharing = tuned(app, "reduce.sector_bytes", 32) / row_bytes;
  const std::size_t items = std::max<std::size_t>(
      shape.parts,
      std::min<std::size_t>(std::max(busy, sharing), shape.length / (stage.is_first ? 16 : 4)));
  shape.columns = std::min<std::size_t>(8, std::bit_ceil(divide_up(row_bytes, gpu_vector_bytes)));
  shape.sharers = std::min<std::size_t>(std::bit_ceil(items), sharing_group / shape.columns);
  // An item takes so few summaries in less time than a further launch does.
  const bool ends_here = !stage.is_first && shape.length <= 64 * shape.sharers;
  shape.parts = ends_here ? 1 : divide_up(items, shape.sharers);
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

  const std::size_t rows = is_cpu(app) && stage.is_first ? rows_in_one(shape) : 1;
  shape.inner *= rows;
  shape.length /= rows;

  const std::size_t elements = vector_elements(app, size_of(stage.dtype));
  stage.is_along_lanes =
      is_cpu(app) && stage.is_first && shape.inner == 1 && 2 * shape.length >= elements;
  stage.part_length = tuned(app, "reduce.part_length", 512) * (stage.is_along_lanes ? elements : 1);
  if (stage.is_along_lanes && shape.length > stage.part_length && shape.length <= short_line)
    stage.part_length = short_line;
  shape.parts = std::max<std::size_t>(1, divide_up(shape.length, stage.part_length));
  if (!is_cpu(app) && shape.inner > 0) share_on_gpu(app, stage);
  group->length = rows * shape.parts;
  stage.is_last = work(*std::ranges::max_element(groups, {}, work)) == 1;
}

detail::PreparedPass make_pass(const CLapp& app, const detail::Hooks& hooks, const Stage& stage) {
  StageShape shape = stage.shape;
  std::size_t elements = vector_elements(
      app, is_cpu(app) ? size_of(stage.dtype) : std::max<std::size_t>(4, hooks.widest_element()));
  if (has_few_registers(app) && std::ranges::any_of(stage.ops, has_deviations))
    elements = divide_up(elements, 2);
  while (!is_cpu(app) && shape.inner % elements != 0) elements /= 2;
  const std::size_t row = stage.is_along_lanes ? shape.length : shape.inner;
  if (row < elements) elements = 2 * row >= elements && stage.is_first ? elements / 2 : 1;
  const std::size_t block =
      is_cpu(app) ? divide_up(tuned(app, "reduce.block", 64), stage.ops.size()) : 1;

  const bool omits_nan = stage.nan == NanPolicy::omit;
  const bool takes_few =
      std::ranges::any_of(stage.ops, has_deviations) && stage.is_first && !omits_nan;
  Defines defines = vector_defines(stage.dtype, elements);
  if (std::ranges::any_of(stage.ops, is_extreme)) {
    defines.merge(extreme_defines(app, stage.dtype, false, omits_nan));
    defines.erase("IS_MAXIMUM");
  }
  std::size_t bits = 0;
  std::size_t op_digits = 0;
  std::size_t field_digits = 0;
  for (auto op = stage.ops.rbegin(); op != stage.ops.rend(); ++op) {
    bits |= std::size_t{1} << static_cast<int>(*op);
    op_digits = 16 * op_digits + static_cast<std::size_t>(*op);
    field_digits = 16 * field_digits + summary_fields(*op, stage.dtype);
  }
  add_numbers(defines, {{"SUMMARIES", stage.ops.size()},
                        {"LOADS", stage.is_first ? stage.ops.size() : 1},
                        {"RESULTS", stage.results()},
                        {"OPERATIONS", bits},
                        {"OPERATION_DIGITS", op_digits},
                        {"FIELD_DIGITS", field_digits}});
  defines.insert({{"OMITS_NAN", detail::flag(omits_nan)},
                  {"GIVES_REAL", detail::flag(stage.is_last && gives_real(stage.ops.front()) &&
                                              !stage.gives_mean)},
                  {"GIVES_MEAN", detail::flag(stage.gives_mean)},
                  {"IS_FIRST", detail::flag(stage.is_first)},
                  {"IS_LAST", detail::flag(stage.is_last)},
                  {"ALONG_LANES", detail::flag(stage.is_along_lanes)},
                  {"PART_LENGTH", std::to_string(stage.part_length)},
                  {"TAKES_FEW", detail::flag(takes_few)},
                  {"BLOCK", std::to_string(block)},
                  {"UNROLLED", std::to_string(tuned(app, "reduce.unrolled",
                                                    is_cpu(app) || takes_few ? 1 : 8))}});
  const bool in_rows = stage.is_first && hooks.gains_from_rows();
  add_numbers(defines, {{"IN_ROWS", !in_rows          ? 0
                                    : shape.inner > 1 ? 1
                                                      : 2},
                        {"SHARES", shape.sharers > 1}});
  detail::HookedKernel kernel(
      app, in_rows ? hooks.in_rows(shape.inner > 1 ? shape.inner : shape.length) : hooks,
      "engines/reduce.cl", elements, defines);
  // What is broadcast may be far more than memory would hold.
  const double operations = 8 * static_cast<double>(shape.inner * shape.length * shape.outer);
  if (shape.sharers > 1) {
    const std::size_t group = std::bit_floor(std::min(sharing_group, kernel.max_work_group_size()));
    shape.columns = std::min<std::size_t>(shape.columns, group);
    shape.sharers = std::min<std::size_t>(shape.sharers, group / shape.columns);
    const std::size_t items =
        round_up(shape.inner / elements, shape.columns) * shape.sharers * shape.parts * shape.outer;
    return std::move(kernel).into_pass(in_short_launches(app, in_groups(items, group), operations),
                                       shape);
  }
  const Grid grid =
      kernel.grid(divide_up(shape.inner, block * elements) * shape.parts * shape.outer,
                  !stage.is_along_lanes             ? 1
                  : stage.part_length == short_line ? 8
                                                    : 64);
  return std::move(kernel).into_pass(in_short_launches(app, grid, operations), shape);
}

std::vector<fusion::Value> add_stages(detail::Planner& planner, std::vector<fusion::Value> values,
                                      Stage stage, std::vector<Group> groups,
                                      const ArraySpec& result) {
  std::vector<std::string_view> listed;
  std::size_t fields = 0;
  for (const Summary op : stage.ops) {
    listed.push_back(name_of(op));
    fields += summary_fields(op, stage.dtype);
  }
  for (; !stage.is_last; stage.is_first = false) {
    advance(planner.app(), stage, groups);
    const ArraySpec summaries{{stage.shape.inner, stage.shape.parts, stage.shape.outer, fields},
                              stage.dtype};
    values = planner.pass({fmt::format("reduce {}", fmt::join(listed, ", ")), values,
                           std::vector(stage.results(), stage.is_last ? result : summaries),
                           [stage](const CLapp& app, const detail::Hooks& hooks) {
                             return make_pass(app, hooks, stage);
                           }});
  }
  return values;
}

/// Reductions that share their passes.
struct Bundle {
  /// More would not fit a GPU's registers.
  static constexpr std::size_t most = 4;

  Stage stage;
  std::vector<Group> groups;
  DType result_type;
  std::vector<fusion::Value> inputs{};
  std::vector<fusion::Value> results{};
};

void add_summary(PlanBuilder& builder, Summary op, const Axes& axes, NanPolicy nan,
                 const Shape& result) {
  detail::StepBuilder& step = detail::StepBuilder::of(builder);
  step.go_on_from(summarise(step.planner(), step.value(), op, axes, nan, result));
}

}  // namespace

std::span<const std::string_view> names_of(Summary /*unused*/) {
  static constexpr std::array<std::string_view, 8> names{"sum", "mean", "std",     "min",
                                                         "max", "rss",  "scatter", "product"};
  return names;
}

DType summary_type(Summary op, DType input) {
  return gives_real(op) ? real_of(input) : input;
}

fusion::Value summarise(detail::Planner& planner, const fusion::Value& input, Summary op,
                        const std::vector<int>& axes, NanPolicy nan, const Shape& result) {
  const DType dtype = input.spec.dtype;
  const Stage stage{{}, nan, dtype, false};
  const Bundle own{stage, groups_of(input.spec.shape, axes), summary_type(op, dtype)};
  const auto is_long = [](const Group& group) { return group.is_reduced && group.length > 1; };
  if (std::ranges::count_if(own.groups, is_long) == 1 && input.spec.shape.count() > 0 &&
      (nan == NanPolicy::propagate || !is_floating(dtype))) {
    std::vector<std::size_t> lengths(own.groups.size());
    std::ranges::transform(own.groups, lengths.begin(), &Group::length);
    const auto axis =
        static_cast<std::size_t>(std::ranges::find_if(own.groups, is_long) - own.groups.begin());
    if (const auto unrolled =
            summarise_unrolled(planner, input, op, {Shape(lengths), axis}, result))
      return *unrolled;
  }
  const auto takes_it = [&](const Bundle& other) {
    return other.inputs.size() < Bundle::most &&
           std::tie(other.stage.nan, other.stage.dtype, other.groups, other.result_type) ==
               std::tie(nan, dtype, own.groups, own.result_type) &&
           planner.are_siblings(other.inputs.front(), input);
  };
  auto& bundles = planner.notes<std::vector<Bundle>>();
  // Looking further back would take more than linear time.
  const auto recent = std::span(bundles).last(std::min<std::size_t>(16, bundles.size()));
  const auto found = std::ranges::find_if(recent, takes_it);
  Bundle& bundle = found != recent.end() ? *found : bundles.emplace_back(own);
  bundle.stage.ops.push_back(op);
  bundle.inputs.push_back(input);
  const std::vector<fusion::Value> results =
      add_stages(planner, bundle.inputs, bundle.stage, bundle.groups, {result, own.result_type});
  for (std::size_t i = 0; i < bundle.results.size(); ++i)
    planner.redirect(bundle.results[i], results[i]);
  return bundle.results.emplace_back(results.back());
}

void add_whole_sum(PlanBuilder& builder, const Axes& axes, const Shape& result) {
  convert(builder, DType::int64);
  add_summary(builder, Summary::sum, axes, NanPolicy::propagate, result);
}

Moments moments_of(detail::Planner& planner, const fusion::Value& input, const Axes& axes,
                   NanPolicy nan) {
  const auto& [shape, dtype] = input.spec;
  const std::vector<fusion::Value> results =
      add_stages(planner, {input}, {{Summary::std}, nan, dtype, true}, groups_of(shape, axes),
                 {reduced_spec(input.spec, Reduction::std, axes).shape, dtype});
  return {results[0], results[1], results[2]};
}

std::span<const std::string_view> names_of(Reduction /*unused*/) {
  static constexpr std::array<std::string_view, 11> names{"sum",        "mean",   "std",   "min",
                                                          "max",        "rss",    "count", "median",
                                                          "percentile", "argmin", "argmax"};
  return names;
}

ArraySpec reduced_spec(const ArraySpec& input, Reduction op, const Axes& axes) {
  const std::string name = fmt::format("reduce op={}", name_of(op));
  const bool keeps_type = op == Reduction::min || op == Reduction::max;
  const bool orders = keeps_type || op > Reduction::count;
  if (orders) require_real(name, input.dtype);
  ArraySpec result{input.shape, keeps_type ? input.dtype : averaging_type(input.dtype)};
  if (op == Reduction::sum) result.dtype = sum_type(input.dtype);
  if (op == Reduction::count || op >= Reduction::argmin) result.dtype = DType::int64;
  if (op == Reduction::std || op == Reduction::rss) result.dtype = real_of(result.dtype);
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
  if (!is_extreme(summary_for(op)))
    convert(builder, op == Reduction::sum ? result.dtype : averaging_type(builder.spec().dtype));
  add_summary(builder, summary_for(op), axes, nan, result.shape);
}

}  // namespace ndcl
