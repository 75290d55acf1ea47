// Reading, assigning and deleting by subscripts, and finding them.

#include <algorithm>

#include "arithmetic.hpp"
#include "functions.hpp"
#include "subscript.hpp"

namespace ndcl::matlab {
namespace {

using Subscripts = std::vector<Subscript>;

/// As so many subscripts see it: the last runs over all further dimensions.
Shape folded(const Shape& shape, std::size_t count) {
  std::vector<std::size_t> lengths(count, 1);
  for (std::size_t axis = 0; axis < shape.rank(); ++axis)
    lengths[std::min(axis, count - 1)] *= shape[axis];
  return Shape(lengths);
}

Array folded(const Array& x, std::size_t count) {
  return x.shape().significant_rank() <= count ? ranked(x, count)
                                               : shaped(x, folded(x.shape(), count));
}

Subscripts subscripts_for(const Shape& shape, std::span<const Argument> arguments) {
  const Shape seen = folded(shape, arguments.size());
  Subscripts all;
  for (const Argument& argument : arguments) all.emplace_back(argument, seen[all.size()]);
  return all;
}

void check_bounds(const Subscripts& subscripts, const Shape& shape) {
  const Shape seen = folded(shape, subscripts.size());
  for (std::size_t axis = 0; axis < subscripts.size(); ++axis) {
    if (subscripts[axis].extent <= seen[axis]) continue;
    throw UsageError(fmt::format("{} in position {} is out of bounds for a {} array",
                                 subscripts[axis].extent, axis + 1,
                                 to_string(size_in_matlab(shape))));
  }
}

/// Every axis stays. A subscript that is a list counts as the colon here.
std::vector<Index> parts_of(const Subscripts& subscripts) {
  std::vector<Index> parts;
  for (const Subscript& subscript : subscripts) {
    parts.push_back(subscript.part.value_or(Range{}));
    if (std::holds_alternative<std::int64_t>(parts.back())) parts.emplace_back(NewAxis{});
  }
  return parts;
}

Shape selected_shape(const Subscripts& subscripts) {
  std::vector<std::size_t> lengths;
  for (const Subscript& subscript : subscripts) lengths.push_back(subscript.shape.count());
  return Shape(lengths);
}

/// Of a single subscript. A vector keeps its direction if its index is one too.
Shape linear_shape(const Shape& source, const Shape& index) {
  const Axes axes = long_axes_of(source);
  if (axes.size() != 1 || long_axes_of(index).size() > 1) return index;
  return source.with(axes.front(), index.count());
}

bool is_whole_mask(const Array& x, std::span<const Argument> arguments) {
  return arguments.size() == 1 && !arguments[0].is_text() &&
         arguments[0].dtype() == DType::boolean && arguments[0].count() == x.count() &&
         x.count() > 1;
}

Array mask_for(const Array& x, const Argument& mask) {
  return shaped(without_geometry(mask.value()), x.shape());
}

Array indexed(const Array& x, std::span<const Argument> arguments) {
  if (arguments.empty()) return x;
  if (is_whole_mask(x, arguments)) {
    const Array taken = take_masked(without_geometry(x), mask_for(x, arguments[0]));
    return shaped(taken, linear_shape(x.shape(), found_shape(arguments[0].shape(), taken.count())));
  }
  const Subscripts subscripts = subscripts_for(x.shape(), arguments);
  check_bounds(subscripts, x.shape());
  Array result = folded(x, subscripts.size()).part(parts_of(subscripts));
  for (int axis = 0; const Subscript& subscript : subscripts) {
    if (!subscript.part) result = take(std::move(result), subscript.indices(x), axis);
    ++axis;
  }
  if (subscripts.size() > 1 || subscripts[0].is_colon) return result;
  return shaped(std::move(result), linear_shape(x.shape(), subscripts[0].shape));
}

Array without(const Array& x, std::span<const Argument> arguments) {
  const Subscripts subscripts = subscripts_for(x.shape(), arguments);
  if (selected_shape(subscripts).count() == 0 && x.count() > 0) return x;
  check_bounds(subscripts, x.shape());
  const auto is_listed = [](const Subscript& subscript) { return !subscript.is_colon; };
  const auto listed = std::ranges::find_if(subscripts, is_listed);
  if (subscripts.size() > 1 && (std::ranges::count_if(subscripts, is_listed) > 1 ||
                                subscripts.size() < dimension_count(x.shape())))
    throw Unsupported("for deleting, unless all other dimensions have a colon");
  const Array seen = folded(x, subscripts.size());
  if (listed == subscripts.end())
    return subscripts.size() == 1 ? zeros(x, Shape(0, 0), x.dtype()) : stretch(seen, 0, 0, 0);
  const auto axis = static_cast<int>(listed - subscripts.begin());
  const Array stays =
      put(ones(x, Shape(seen.shape()[axis]), DType::boolean), listed->indices(x), 0, false);
  const Array rest = take(seen, places_in(stays), axis);
  return subscripts.size() > 1 ? rest
                               : shaped(rest, linear_shape(x.shape(), Shape(1, rest.count())));
}

/// In an assignment to [], the colons take their lengths from the values.
void fit_colons(Subscripts& subscripts, const Shape& values) {
  const auto is_long = [](const Subscript& one) { return one.is_colon || one.shape.count() != 1; };
  const bool is_in_place =
      subscripts.size() >= values.significant_rank() && std::ranges::all_of(subscripts, is_long);
  const Axes axes = long_axes_of(values);
  for (std::size_t next = 0; Subscript & subscript : subscripts) {
    if (!is_long(subscript)) continue;
    const std::size_t length = is_in_place          ? values[next]
                               : next < axes.size() ? values[axes[next]]
                                                    : 1;
    if (subscript.is_colon) subscript = Subscript(length);
    ++next;
  }
}

/// With zeros wherever the subscripts go beyond it.
Array grown(const Array& x, const Subscripts& subscripts) {
  const Shape seen = folded(x.shape(), subscripts.size());
  Shape shape = size_in_matlab(x.shape());
  for (std::size_t axis = 0; axis < subscripts.size(); ++axis) {
    const std::size_t extent = subscripts[axis].extent;
    if (extent <= seen[axis]) continue;
    if (subscripts.size() >= dimension_count(x.shape())) {
      shape = shape.with(axis, extent);
    } else if (subscripts.size() == 1 && (is_vector(shape) || is_null(shape))) {
      shape = is_row(shape) || is_null(shape) ? Shape(1, extent) : Shape(extent, 1);
    } else {
      throw UsageError("the array cannot grow, since it is unclear along which dimension");
    }
  }
  if (shape == x.shape()) return x;
  if (x.count() == 0) return zeros(x, shape, x.dtype());
  std::vector<std::size_t> added;
  for (const std::size_t length : shape) added.push_back(length - x.shape()[added.size()]);
  return pad(ranked(x, added.size()), std::vector<std::size_t>(added.size()), added,
             Border::constant, false);
}

Array fitted(const Array& values, const Shape& part) {
  if (values.count() == 1) return ranked(values, 0);
  const auto lengths = [](const Shape& shape) {
    std::vector<std::size_t> all(shape.begin(), shape.end());
    std::erase(all, 1);
    return all;
  };
  if (values.count() != part.count() ||
      (part.rank() > 1 && part.count() > 0 && lengths(part) != lengths(values.shape()))) {
    throw UsageError(fmt::format("the part is {}, and the values are {}",
                                 to_string(size_in_matlab(part)),
                                 to_string(size_in_matlab(values.shape()))));
  }
  return shaped(values, part);
}

/// Each subscript from the first to the last that is no colon gets an axis of its own.
Array scattered(const Array& x, const Subscripts& subscripts, Array values) {
  std::size_t first = 0;
  std::size_t end = subscripts.size();
  while (subscripts[first].is_colon) ++first;
  while (subscripts[end - 1].is_colon) --end;
  std::vector<Array> lists;
  Axes axes;
  for (std::size_t axis = first; axis < end; ++axis) {
    const Array list = subscripts[axis].indices(x);
    lists.push_back(shaped(list, Shape().with(axis - first, list.count())));
    axes.push_back(static_cast<int>(axis));
  }
  return put(x, std::move(lists), axes, std::move(values));
}

Array assigned(Array x, const Array& values, std::span<const Argument> arguments) {
  if (is_complex(values.dtype())) x = as_complex(std::move(x));
  if (is_whole_mask(x, arguments) && values.count() == 1)
    return where(mask_for(x, arguments[0]), ranked(values, 0), x);
  Subscripts subscripts = subscripts_for(x.shape(), arguments);
  if (is_null(x.shape()) && subscripts.size() > 1) fit_colons(subscripts, values.shape());
  Array placed = fitted(values, selected_shape(subscripts));
  x = grown(x, subscripts);
  if (selected_shape(subscripts).count() == 0) return x;
  const Array seen = folded(without_geometry(x), subscripts.size());
  const bool is_view =
      std::ranges::all_of(subscripts, [](const Subscript& one) { return one.part.has_value(); });
  const Array result = is_view ? seen.with_part(parts_of(subscripts), std::move(placed))
                               : scattered(seen, subscripts, std::move(placed));
  return shaped(result, x.shape()).with_geometry(x.geometry());
}

/// The array keeps its class.
Outputs assign(const Call& call) {
  const Value x = call[0].value();
  if (!call[1].is_held() && is_null(call[1].shape()) && call[1].dtype() == DType::float64)
    return {signed_as(x, without(x, call.from(2)))};
  const Value values = converted(call[1].value(), class_of(x));
  const Value result = nonnegative(assigned(x, without_geometry(values), call.from(2)),
                                   is_nonnegative(x) && is_nonnegative(values));
  return {Held{result}};
}

Outputs find_nonzero(const Call& call) {
  const Value x = call[0].value();
  Array places = places_in(x);
  if (call.size() > 1) {
    const bool is_last = call.size() > 2 && call[2].is("last");
    if (call.size() > 2 && !is_last && !call[2].is("first")) call.end_at(2);
    const std::size_t count = std::min(call[1].length(), places.count());
    places = stretch(places, 0, is_last ? places.count() - count : 0, count);
  }
  places = shaped(places, found_shape(x.shape(), places.count()));
  if (call.outputs < 2) return {from_one(places)};
  const auto rows = static_cast<std::int64_t>(x.shape()[0]);
  Outputs outputs{from_one(places % rows), from_one(floor_divide(places, rows))};
  if (call.outputs > 2) outputs.emplace_back(take(flatten(without_geometry(x)), places, 0));
  return outputs;
}

Value nonzero_values(const Value& x) {
  const Array all = flatten(without_geometry(x));
  return signed_as(x, take_masked(all, all != 0));
}

/// For an ndclArray as the subscript of a plain array.
Outputs plain_indices(const Call& call) {
  const Value x = call[0].value();
  if (x.dtype() != DType::boolean) return {gathered(astype(real_valued(x), DType::float64) - 1)};
  const Array places = astype(places_in(x), DType::float64);
  return {gathered(shaped(places, found_shape(x.shape(), places.count())))};
}

Outputs last_index(const Call& call) {
  return {plain_number(folded(call[0].shape(), call[2].length())[call[1].axis()])};
}

Outputs subscripts_of(const Call& call) {
  const std::size_t count = std::max<std::size_t>(1, call.outputs);
  const Shape shape = folded(Shape(call[0].lengths()), count);
  const Subscript linear(call[1], shape.count());
  if (linear.extent > shape.count()) throw UsageError("an index is out of bounds");
  Array rest = shaped(linear.indices(call[1].value()), linear.shape);
  Outputs outputs;
  for (const std::size_t length : shape) {
    outputs.emplace_back(from_one(rest % length));
    rest = floor_divide(std::move(rest), length);
  }
  return outputs;
}

Outputs linear_indices(const Call& call) {
  const Shape shape = folded(Shape(call[0].lengths()), call.size() - 1);
  const Subscripts subscripts = subscripts_for(shape, call.from(1));
  check_bounds(subscripts, shape);
  Array total = 0;
  for (std::size_t axis = 0; const Subscript& subscript : subscripts) {
    if (subscript.shape != subscripts[0].shape) throw UsageError("the subscripts differ in size");
    total = std::move(total) + subscript.indices(call[1].value()) * shape.stride(axis++);
  }
  return {from_one(shaped(total, subscripts[0].shape))};
}

Outputs accumulated(const Call& call) {
  const Value values = call[1].value();
  if (call[0].shape() != Shape(call[0].count(), 1) || call[0].count() == 0 || !is_floating(values))
    throw Unsupported("without a column of subscripts and floating values");
  const Subscript bins(call[0], 0);
  const std::vector<std::size_t> size =
      call.has_array(2) ? call[2].lengths() : std::vector<std::size_t>{bins.extent, 1};
  if (size.size() != 2 || !is_vector(Shape(size)) || Shape(size).count() < bins.extent)
    throw UsageError("the size must be that of a vector which holds all subscripts");
  const Array weights = broadcast_to(flatten(without_geometry(values)), Shape(call[0].count()));
  return {
      shaped(weighted_bincount(bins.indices(values), weights, Shape(size).count()), Shape(size))};
}

}  // namespace

Functions indexing_functions() {
  constexpr std::size_t many = Function::many;
  constexpr auto internal = Function::Kind::internal;
  const auto index = [](const Call& call) -> Outputs {
    const Value x = call[0].value();
    return {signed_as(x, indexed(x, call.from(1)))};
  };
  return {{"ndcl_index", 1, Shape::max_rank + 1, index, 1, internal},
          {"ndcl_assign", 3, Shape::max_rank + 2, assign, 1, internal},
          {"end", 3, 3, last_index},
          {"subsindex", 1, 1, plain_indices},
          {"find", 1, 3, find_nonzero, 3},
          unary("nonzeros", nonzero_values),
          {"ind2sub", 2, 2, subscripts_of, Shape::max_rank},
          {"sub2ind", 2, many, linear_indices},
          {"accumarray", 2, 3, accumulated}};
}

}  // namespace ndcl::matlab
