#include "host.hpp"

#include <nanobind/ndarray.h>
#include <nanobind/stl/complex.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <numeric>

#include "devices.hpp"
#include "ndcl/array/borrowing.hpp"
#include "ndcl/array/shaping.hpp"
#include "ndcl/core/error.hpp"
#include "variable.hpp"

namespace ndcl::python {
namespace {

nb::dlpack::dtype dlpack_type(DType dtype) {
  return dispatch(dtype, []<class T>(T /*unused*/) { return nb::dtype<T>(); });
}

template <class Foreign>
ArraySpec spec_of(const Foreign& array) {
  std::vector<std::size_t> lengths(array.ndim());
  for (std::size_t axis = 0; axis < lengths.size(); ++axis) lengths[axis] = array.shape(axis);
  for (std::size_t index = 0; index < names_of(DType{}).size(); ++index) {
    const auto dtype = static_cast<DType>(index);
    if (dlpack_type(dtype) == array.dtype()) return {Shape(lengths), dtype};
  }
  throw nb::type_error("ndcl has no such type of element");
}

/// `order` has the axes from the one that varies fastest.
std::vector<std::int64_t> strides_of(const Shape& shape, const Axes& order) {
  std::vector<std::int64_t> strides(shape.rank());
  for (std::int64_t stride = 1; const int axis : order)
    strides[axis] = std::exchange(stride, stride * static_cast<std::int64_t>(shape[axis]));
  return strides;
}

Axes order_of(std::size_t rank, bool is_row_major) {
  Axes order(rank);
  std::iota(order.begin(), order.end(), 0);
  if (is_row_major) std::ranges::reverse(order);
  return order;
}

Shape reversed(const Shape& shape) {
  return Shape(
      std::vector(std::reverse_iterator(shape.end()), std::reverse_iterator(shape.begin())));
}

using HostArray = nb::ndarray<nb::ro, nb::device::cpu>;

bool lies_in_order(const HostArray& array, const Shape& shape, bool is_row_major) {
  const std::vector<std::int64_t> strides = strides_of(shape, order_of(shape.rank(), is_row_major));
  for (std::size_t axis = 0; axis < shape.rank() && shape.count() > 0; ++axis) {
    if (shape[axis] > 1 && array.stride(axis) != strides[axis]) return false;
  }
  return true;
}

/// NumPy takes any byte but 0 for true, and Pillow's is 255. A clone has 1 in their place.
bool has_odd_truths(const NDArray& array) {
  if (array.dtype() != DType::boolean) return false;
  std::byte bits{};
  for (const std::byte value : array.read<std::byte>()) bits |= value;
  return bits > std::byte{1};
}

/// From the axis that varies fastest. Where any order would do, it is C's.
Axes order_for_numpy(const Array& array) {
  Axes order = axes_in_memory(permute_dims(array.with_geometry({})));
  for (int& axis : order) axis = static_cast<int>(array.rank()) - 1 - axis;
  return order;
}

NDArray values_in_order(Variable& variable, const Axes& order) {
  variable.check_usable();
  const Array array =
      permute_dims(variable.is_on_host ? variable.array : variable.on_device(), order);
  const nb::gil_scoped_release unlocked;
  return array.values();
}

/// The bytes on the host, which stay there for as long as NumPy has them.
nb::ndarray<nb::numpy, nb::ro> host_view(Variable& variable) {
  struct Held {
    HostView<const std::byte> view;
    bool is_made_after_fork;
  };
  const ArraySpec spec = variable.array.spec();
  const Axes order = order_for_numpy(variable.array);
  const NDArray values = values_in_order(variable, order);
  auto held = [&] {
    const nb::gil_scoped_release unlocked;
    return std::make_unique<Held>(Held{values.read<std::byte>(), is_forked()});
  }();
  const std::byte* const bytes = held->view.data();
  const nb::capsule owner(held.release(), [](void* own) noexcept {
    if (!is_forked() || static_cast<Held*>(own)->is_made_after_fork) delete static_cast<Held*>(own);
  });
  return {bytes,
          spec.shape.rank(),
          spec.shape.begin(),
          owner,
          strides_of(spec.shape, order).data(),
          dlpack_type(spec.dtype)};
}

nb::object copied_from(nb::handle array) {
  const Data given = data_of(array);
  NDArray copy = recording(given.values.count(), [&] { return given.values.array().clone(); });
  return kept_on_host(XData(std::move(copy)), given.is_row_major);
}

void compute_into(const nb::list& variables, const nb::list& outputs) {
  std::vector<Array> arrays;
  std::vector<NDArray> targets;
  for (const nb::handle output : outputs) {
    const Array& array = nb::cast<Variable&>(variables[arrays.size()]).on_device();
    const auto host = nb::cast<HostArray>(output, false);
    arrays.push_back(lies_in_order(host, array.shape(), false) ? array : permute_dims(array));
    targets.push_back(borrow_for_writing(output));
  }
  const nb::gil_scoped_release unlocked;
  detail::eval_into(arrays, targets);
}

Data data_in(Variable& variable) {
  const ArrayInfo info{variable.array.spec(), variable.array.geometry()};
  const std::size_t rank = info.spec.shape.rank();
  Axes own = axes_in_memory(variable.array);
  std::erase_if(own, [&](int axis) { return info.spec.shape[axis] == 1; });
  const bool is_row_major = own.size() > 1 && own.front() > own.back();
  if (!is_row_major) return {column_major(variable), false};
  variable.on_device();
  NDArray values = values_in_order(variable, order_of(rank, true));
  values.reshape(info.spec.shape);
  return {XData(std::move(values), info.geometry, variable.name), true};
}

}  // namespace

Data data_of(nb::handle array, const Geometry& geometry, bool prefers_row_major) {
  if (Variable* const variable = variable_in(array)) return data_in(*variable);
  const auto host = nb::cast<HostArray>(array, false);
  const auto [shape, dtype] = spec_of(host);
  const bool is_row_major = lies_in_order(host, shape, prefers_row_major) == prefers_row_major;
  if (!lies_in_order(host, shape, is_row_major)) throw UsageError("the array is not contiguous");
  const auto borrow = [&, &lengths = shape]<class T>(T /*unused*/) {
    return NDArray::borrow(lengths, static_cast<const T*>(host.data()));
  };
  NDArray values = dispatch(dtype, borrow);
  if (has_odd_truths(values)) values = values.clone();
  return {XData(std::move(values), geometry), is_row_major};
}

Array borrowed_array(nb::handle array) {
  Data given = data_of(array);
  NDArray& values = given.values.array();
  if (!given.is_row_major) return detail::borrowing(values);
  values.reshape(reversed(values.shape()));
  return permute_dims(detail::borrowing(values));
}

NDArray borrow_for_writing(nb::handle array) {
  const auto host = nb::cast<nb::ndarray<nb::device::cpu>>(array, false);
  const ArraySpec spec = spec_of(host);
  return dispatch(spec.dtype, [&]<class T>(T /*unused*/) {
    return NDArray::borrow(spec.shape, static_cast<T*>(host.data()));
  });
}

XData column_major(Variable& variable) {
  variable.on_device();
  return {values_in_order(variable, order_of(variable.array.rank(), false)),
          variable.array.geometry(), variable.name};
}

nb::object kept_on_host(XData values, bool is_row_major) {
  const Geometry geometry = values.geometry();
  std::string name = values.name();
  if (is_row_major) values.array().reshape(reversed(values.shape()));
  Array array = on_host(std::move(values));
  return kept_on_host(is_row_major ? permute_dims(array).with_geometry(geometry) : array,
                      std::move(name));
}

nb::object kept_on_host(Array array, std::string name) {
  nb::object object = wrapped(std::move(array));
  Variable& variable = *variable_in(object);
  variable.is_on_host = true;
  variable.is_scalar = false;
  variable.name = std::move(name);
  return object;
}

void bind_host(nb::module_& module, nb::class_<Variable>& variable) {
  module.def("copied_from", copied_from);
  module.def(
      "borrowed_from", [](nb::handle array) { return wrapped(borrowed_array(array)); },
      nb::keep_alive<0, 1>());
  module.def("compute_into", compute_into);
  variable.def("_host_view", host_view);
  variable.def_prop_ro("_axes_in_memory", [](const Variable& own) {
    const Axes order = axes_in_memory(own.array);
    return std::vector<int>(order.begin(), order.end());
  });
}

}  // namespace ndcl::python
