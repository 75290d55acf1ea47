// `a[key]` and `a[key] = values`, by NumPy's rules.

#include "ndcl/array/indexing.hpp"

#include <algorithm>
#include <numeric>

#include "ndcl/array/elementwise.hpp"
#include "ndcl/array/shaping.hpp"
#include "ndcl/core/error.hpp"
#include "variable.hpp"

namespace ndcl::python {
namespace {

struct Ellipsis {};
using Item = std::variant<Index, Array, Ellipsis>;

/// Beyond the range of a size, it is that range's end.
std::int64_t index_from(nb::handle object) {
  const Py_ssize_t index = PyNumber_AsSsize_t(object.ptr(), nullptr);
  if (index == -1 && PyErr_Occurred() != nullptr) throw nb::python_error();
  return std::max(index, -PY_SSIZE_T_MAX);
}

Range range_from(nb::handle slice) {
  Py_ssize_t start = 0;
  Py_ssize_t stop = 0;
  Py_ssize_t step = 0;
  if (PySlice_Unpack(slice.ptr(), &start, &stop, &step) != 0) throw nb::python_error();
  // That has put the farthest ends in the place of None.
  const auto bound = [](Py_ssize_t given, Py_ssize_t none) -> std::optional<std::int64_t> {
    return given == none ? std::nullopt : std::optional(std::max(given, -PY_SSIZE_T_MAX));
  };
  return {bound(start, step > 0 ? 0 : PY_SSIZE_T_MAX),
          bound(stop, step > 0 ? PY_SSIZE_T_MAX : PY_SSIZE_T_MIN), step};
}

Item item_from(nb::handle object, const Array& x) {
  if (PyLong_CheckExact(object.ptr())) return Index(index_from(object));
  if (PySlice_Check(object.ptr())) return Index(range_from(object));
  if (object.is_none()) return Index(NewAxis{});
  if (object.is(nb::ellipsis())) return Ellipsis{};
  const nb::object given = variable_in(object) != nullptr
                               ? nb::borrow(object)
                               : nb::module_::import_("ndcl._conversion").attr("as_index")(object);
  if (PyLong_CheckExact(given.ptr())) return Index(index_from(given));
  Array indices = operand_of(given, &x);
  if (indices.dtype() == DType::boolean || is_integer(indices.dtype())) return indices;
  throw IndexError("an array of indices must have integers or bool");
}

bool is_mask(const Array& array) {
  return array.dtype() == DType::boolean;
}

/// How many axes an item takes.
std::size_t axes_for(const Item& item) {
  if (const auto* const array = std::get_if<Array>(&item))
    return is_mask(*array) ? array->rank() : 1;
  const auto* const index = std::get_if<Index>(&item);
  return index != nullptr && !std::holds_alternative<NewAxis>(*index) ? 1 : 0;
}

/// The library counts with axis 0 varying fastest, and NumPy with the last.
Array reversed(const Array& array) {
  return permute_dims(array);
}

/// As NumPy broadcasts what is assigned: from the last axis, and without leading axes of length 1.
Array fitted(Array values, const Array& target) {
  while (values.rank() > target.rank() && values.shape()[0] == 1) values = squeeze(values, {0});
  if (values.rank() <= target.rank()) return aligned(std::move(values), target);
  throw UsageError("a " + to_string(values.shape()) + " array cannot be broadcast to " +
                   std::to_string(target.rank()) + " axes");
}

/// A key, as a part by slices and integers, of which arrays then pick.
class Key {
 public:
  Key(nb::handle key, const Array& x) {
    std::vector<Item> items;
    if (!PyTuple_Check(key.ptr())) {
      items.push_back(item_from(key, x));
    } else {
      for (const nb::handle one : key) items.push_back(item_from(one, x));
    }
    std::size_t taken = 0;
    for (const Item& item : items) taken += axes_for(item);
    const auto holding = [&]<class T>(const T& /*kind*/) {
      return std::ranges::count_if(items,
                                   [](const Item& one) { return holds_alternative<T>(one); });
    };
    if (taken > x.rank())
      throw IndexError("too many indices for an array of " + std::to_string(x.rank()) + " axes");
    if (holding(Ellipsis{}) > 1) throw IndexError("an index can have only one ellipsis");
    has_ellipsis_ = holding(Ellipsis{}) > 0;
    const bool has_arrays = holding(Array()) > 0;
    for (Item& item : items) {
      if (auto* const array = std::get_if<Array>(&item)) {
        add_array(std::move(*array));
      } else if (const auto* const index = std::get_if<Index>(&item)) {
        // Beside an array, an integer counts as one for where their axes go.
        const bool is_integer = std::holds_alternative<std::int64_t>(*index);
        note_run(is_integer && has_arrays);
        part_.push_back(*index);
        rank_ += is_integer ? 0 : 1;
      } else {
        note_run(false);
        add_whole(x.rank() - taken);
      }
    }
  }

  [[nodiscard]] const std::vector<Index>& part() const { return part_; }
  [[nodiscard]] bool is_basic() const { return picks_.empty(); }
  [[nodiscard]] bool has_ellipsis() const { return has_ellipsis_; }

  [[nodiscard]] Array read(const Array& x) const {
    Array part = x.part(part_);
    if (is_basic()) return part;
    if (is_one_mask()) {
      const auto& [mask, axis] = picks_.front();
      if (mask.rank() == 1) return take_masked(part, mask, axis);
      check_mask(part, mask, axis);
      return reversed(take_masked(reversed(part), reversed(mask), from_the_end(part)));
    }
    const auto [indices, axes] = indices_for(part);
    if (runs_ == 1) return take(part, indices, axes);
    return take(moveaxis(part, axes, first_axes(axes.size())), indices);
  }

  [[nodiscard]] Array written(const Array& x, const Array& values) const {
    const Array part = x.part(part_);
    if (is_basic()) return x.with_part(part_, fitted(values, part));
    return x.with_part(part_,
                       (is_one_mask() ? put_by_mask(part, values) : put_by_indices(part, values))
                           .with_geometry({}));
  }

 private:
  struct Pick {
    Array array;
    /// Of the part.
    int axis;
  };

  static Axes first_axes(std::size_t count) {
    Axes axes(count);
    std::iota(axes.begin(), axes.end(), 0);
    return axes;
  }

  static void check_mask(const Array& part, const Array& mask, int axis) {
    if (std::equal(mask.shape().begin(), mask.shape().end(), part.shape().begin() + axis)) return;
    throw IndexError("a " + to_string(mask.shape()) + " mask does not fit a " +
                     to_string(part.shape()) + " array from axis " + std::to_string(axis) + " on");
  }

  void note_run(bool picks) {
    runs_ += picks && !is_in_run_ ? 1 : 0;
    is_in_run_ = picks;
  }

  void add_whole(std::size_t axes) {
    part_.insert(part_.end(), axes, Range{});
    rank_ += static_cast<int>(axes);
  }

  void add_array(Array array) {
    note_run(true);
    const int axis = rank_;
    if (is_mask(array) && array.rank() == 0) {
      array = expand_dims(std::move(array), {0});
      part_.emplace_back(NewAxis{});
      ++rank_;
    } else {
      add_whole(is_mask(array) ? array.rank() : 1);
    }
    picks_.push_back({std::move(array), axis});
  }

  [[nodiscard]] bool is_one_mask() const {
    return picks_.size() == 1 && is_mask(picks_.front().array) && runs_ == 1;
  }

  /// Where the one mask starts once all axes are reversed.
  [[nodiscard]] int from_the_end(const Array& part) const {
    return static_cast<int>(part.rank() - picks_.front().array.rank()) - picks_.front().axis;
  }

  [[nodiscard]] std::pair<std::vector<Array>, Axes> indices_for(const Array& part) const {
    std::vector<Array> indices;
    Axes axes;
    for (const auto& [array, axis] : picks_) {
      if (is_mask(array)) check_mask(part, array, axis);
      std::vector<Array> own = is_mask(array) ? nonzero(reversed(array)) : std::vector{array};
      indices.insert(indices.end(), own.rbegin(), own.rend());
      for (int next = axis; axes.size() < indices.size(); ++next) axes.push_back(next);
    }
    const Array widest = *std::ranges::max_element(indices, {}, &Array::rank);
    for (Array& one : indices) one = aligned(std::move(one), widest);
    try {
      static_cast<void>(broadcast_arrays(indices));
    } catch (const UsageError& error) {
      throw IndexError(std::string("the indices do not match: ") + error.what());
    }
    return {std::move(indices), std::move(axes)};
  }

  [[nodiscard]] Array put_by_mask(const Array& part, const Array& values) const {
    const auto& [mask, axis] = picks_.front();
    check_mask(part, mask, axis);
    if (values.rank() == 0 && mask.rank() == 1) return put_masked(part, mask, axis, values);
    const Array result =
        zeros(part, Shape(std::vector<std::size_t>(part.rank() - mask.rank() + 1, 1)));
    return reversed(put_masked(reversed(part), reversed(mask), from_the_end(part),
                               turned(fitted(values, result))));
  }

  [[nodiscard]] Array put_by_indices(const Array& part, const Array& values) const {
    auto [indices, axes] = indices_for(part);
    const Axes own = runs_ == 1 ? axes : first_axes(axes.size());
    const Array target = moveaxis(part, axes, own);
    const Array given = fitted(values, take(target, indices, own));
    // Of equal indices, NumPy's last must win.
    const std::size_t rank = std::ranges::max_element(indices, {}, &Array::rank)->rank();
    for (Array& one : indices) one = one.rank() == rank ? reversed(one) : one;
    Axes from_end = own;
    for (int& axis : from_end) axis = -1 - axis;
    return moveaxis(reversed(put(reversed(target), std::move(indices), from_end, turned(given))),
                    own, axes);
  }

  /// A number stays one that takes the array's type.
  static Array turned(const Array& values) {
    return values.rank() == 0 ? values : reversed(values);
  }

  std::vector<Index> part_;
  /// Of the part, so far.
  int rank_ = 0;
  std::vector<Pick> picks_;
  /// If the picks are not side by side, their axes come first.
  std::size_t runs_ = 0;
  bool is_in_run_ = false;
  bool has_ellipsis_ = false;
};

nb::object read_part(Variable& whole, nb::handle index) {
  const Array x = whole.on_device();
  const Key key(index, x);
  nb::object object =
      wrapped(recording(key.is_basic() ? x.count() : SIZE_MAX, [&] { return key.read(x); }));
  Variable& part = *variable_in(object);
  part.is_scalar = part.is_scalar && !key.has_ellipsis();
  if (key.is_basic() && !part.is_scalar && !whole.is_scalar)
    part.aliases.join(whole.aliases, x.shape(), key.part());
  return object;
}

void write_part(Variable& whole, nb::handle index, nb::handle values) {
  Aliases::Spared spared;
  add_temporaries(index, spared);
  add_temporaries(values, spared);
  // This may be the last step of `a[i] += 1`.
  const Variable* const source = variable_in(values);
  if (source != nullptr && whole.aliases.takes_back(source->aliases))
    spared.push_back(&source->aliases);
  const Array x = whole.on_device();
  const Key key(index, x);
  const Array given = operand_of(values, &x);
  Array result =
      recording(key.is_basic() ? x.count() : SIZE_MAX, [&] { return key.written(x, given); });
  whole.aliases.note_write(key.part(), spared);
  whole.assign(std::move(result));
}

}  // namespace

void bind_indexing(nb::class_<Variable>& variable) {
  variable.def("__getitem__", read_part, nb::arg().none())
      .def("__setitem__", write_part, nb::arg().none(), nb::arg());
}

}  // namespace ndcl::python
