#include "process/fit_axes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "core/axis_list.hpp"
#include "data/axes.hpp"
#include "data/meeting.hpp"
#include "data/step_axes.hpp"
#include "data/units.hpp"
#include "ndcl/core/error.hpp"

namespace ndcl::detail {
namespace {

using AxisNumbers = std::vector<std::size_t>;

bool is_neutral(const Parameter& parameter, const ParameterValue& value) {
  const auto* const length = value.get_if<Length>();
  const auto* const number = length != nullptr ? &length->value : value.get_if<double>();
  // A choice, such as a border, makes no step work along an axis.
  return number == nullptr ||
         (*number == parameter.neutral && (length == nullptr || length->unit.empty()));
}

/// A step's `axes`, and the lists that have a value for each of them.
class AxisLists {
 public:
  AxisLists(const Parameter& axes, std::span<const Parameter> parameters, Resolver& resolver)
      : axes_(axes), resolver_(resolver), shape_(resolver.input.spec.shape) {
    for (const Parameter& parameter : parameters) {
      if (!parameter.is_per_axis) continue;
      const ParameterValue value = parameter.value();
      if (const auto* const list = value.get_if<ParameterValue::List>()) {
        lists_.emplace_back(&parameter, *list);
      } else {
        has_single_value_ = has_single_value_ || !is_neutral(parameter, value);
      }
      if (const auto* const length = value.get_if<Length>()) unit_ = find_unit(length->unit);
    }
  }

  /// Lists the axes of the step's window.
  bool follow_window(const ArrayInfo& window) {
    const AxisNumbers listed = listed_axes(resolver_.axes);
    const AxisNumbers along =
        place_window(window, resolver_.input, listed, resolver_.setting.value().follows_numpy);
    if (along.empty() || along == listed) return false;
    relist(along, listed.empty() ? along : listed, !listed.empty());
    return true;
  }

  /// Lists the default axes, and those for which a list of all has a value that does something.
  bool follow_names() {
    const auto is_full = [&](const auto& list) { return is_for_all(list.second); };
    if (!lists_.empty() && !has_single_value_ && std::ranges::all_of(lists_, is_full)) return false;
    AxisNumbers usual = usual_axes();
    const auto short_list = std::ranges::find_if_not(lists_, is_full);
    if (short_list != lists_.end()) {
      if (short_list->second.size() != usual.size()) usual = long_ones(usual);
      if (short_list->second.size() != usual.size()) return false;
    }
    AxisNumbers axes = usual;
    for (const auto& [parameter, values] : lists_) {
      for (std::size_t axis = 0; is_for_all(values) && axis < values.size(); ++axis) {
        if (!is_neutral(*parameter, values[axis]) && std::ranges::count(axes, axis) == 0)
          axes.insert(std::ranges::upper_bound(axes, axis), axis);
      }
    }
    if (short_list == lists_.end() && long_ones(axes) == long_axes(shape_)) return false;
    if (long_ones(axes).empty() && axes_.default_axes != DefaultAxes::one_channel) {
      throw UsageError(fmt::format("the {} array has no axis in space to work along; give axes=",
                                   describe_axes(resolver_.input)));
    }
    if (lists_.empty()) axes = long_ones(axes);
    // No axes would mean all, and this one has the length 1.
    if (axes.empty()) axes = {Shape::max_rank - 1};
    relist(axes, usual, false);
    return true;
  }

 private:
  [[nodiscard]] bool is_for_all(const ParameterValue::List& values) const {
    return values.size() >= shape_.significant_rank();
  }

  [[nodiscard]] AxisNumbers long_ones(AxisNumbers axes) const {
    std::erase_if(axes, [&](std::size_t axis) { return shape_[axis] == 1; });
    return axes;
  }

  /// One length with a unit is for the axes that it can measure.
  [[nodiscard]] AxisNumbers usual_axes() const {
    const ArrayInfo& array = resolver_.input;
    if (!unit_) return default_axes(axes_.default_axes, array);
    if (!unit_->is_time) return default_axes(DefaultAxes::space, array);
    const std::optional<std::size_t> time = find_axis(array.geometry.axes, Axis::time);
    return time ? AxisNumbers{*time} : default_axes(DefaultAxes::all, array);
  }

  /// A list has been for `earlier`, unless it is long enough for all axes and none was listed. One
  /// that fits neither is left for the step to refuse.
  void relist(const AxisNumbers& axes, const AxisNumbers& earlier, bool were_listed) {
    resolver_.axes = Axes(axes.begin(), axes.end());
    axes_.assign(axes);
    for (const auto& [parameter, values] : lists_) {
      const bool is_full = !were_listed && is_for_all(values);
      if (!is_full && values.size() != earlier.size()) continue;
      ParameterValue::List own;
      for (const std::size_t axis : axes) {
        const auto place =
            static_cast<std::size_t>(std::ranges::find(earlier, axis) - earlier.begin());
        const std::size_t index = is_full ? axis : place;
        own.push_back(index < values.size() ? values[index]
                      : parameter->neutral  ? ParameterValue(parameter->neutral.value())
                                            : values.back());
      }
      parameter->assign(own);
    }
  }

  const Parameter& axes_;
  Resolver& resolver_;
  const Shape& shape_;
  std::vector<std::pair<const Parameter*, ParameterValue::List>> lists_;
  /// Whether one that is no list does something on each axis.
  bool has_single_value_ = false;
  std::optional<Unit> unit_;
};

/// An axis beyond the last has the length 1, but whoever lists it without axis 0 counts from 1.
void check_counted_from_zero(const Axes& axes, const ArrayInfo& array) {
  const std::size_t rank = default_axes(DefaultAxes::all, array).size();
  if (axes.empty() || std::ranges::min(axes) == 0 || std::cmp_less(std::ranges::max(axes), rank))
    return;
  throw UsageError(fmt::format("the {} array has no axis {}; axes count from 0",
                               describe_axes(array), std::ranges::max(axes)));
}

bool arrange(std::span<const Parameter> parameters, const Parameter* axes, Arrangement arrangement,
             Resolver& resolver) {
  const Resolver::Setting& setting = resolver.setting.value();
  std::optional<AxisOrder> order = order_for(arrangement, resolver.input, setting.follows_numpy);
  // Only NumPy's users know how their values lie, so the others get the array's own order.
  if (!order && arrangement == Arrangement::canonical && !setting.follows_numpy) order.emplace();
  if (!order) return false;
  setting.arrange(arrangement, *order);
  for (int& axis : resolver.axes) {
    const auto place = std::ranges::find(*order, static_cast<std::size_t>(axis));
    if (place != order->end()) axis = static_cast<int>(place - order->begin());
  }
  if (axes != nullptr && !resolver.axes.empty()) axes->assign(std::vector<int>(resolver.axes));
  for (const Parameter& parameter : parameters) {
    const ParameterValue value = parameter.value();
    const auto* const list = value.get_if<ParameterValue::List>();
    // That is the shape of reshape.
    if (arrangement == Arrangement::counted && &parameter != axes && list != nullptr)
      parameter.assign(ParameterValue::List(list->rbegin(), list->rend()));
  }
  return true;
}

}  // namespace

bool fit_axes(std::span<const Parameter> parameters, Arrangement arrangement, Resolver& resolver) {
  const auto found = std::ranges::find_if(parameters, [](const Parameter& parameter) {
    return parameter.name == "axes" && parameter.kind == ParameterKind::axis && parameter.is_list;
  });
  const Parameter* const axes = found == parameters.end() ? nullptr : &*found;
  bool has_changed = false;
  if (axes != nullptr) {
    if (resolver.setting.value().checks_numbers)
      check_counted_from_zero(resolver.axes, resolver.input);
    AxisLists lists(*axes, parameters, resolver);
    // Weights may have an axis of their own in place of `axes`.
    const bool has_other = !resolver.axes.empty() && !axes->value().is_set();
    const Geometry& geometry = resolver.input.geometry;
    if (resolver.window && !has_other) {
      has_changed = lists.follow_window(*resolver.window);
    } else if (resolver.axes.empty() && (has_names(geometry) || !geometry.columns.empty())) {
      has_changed = lists.follow_names();
    }
  }
  return arrange(parameters, axes, arrangement, resolver) || has_changed;
}

}  // namespace ndcl::detail
