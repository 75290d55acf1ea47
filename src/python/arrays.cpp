#include "arrays.hpp"

#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/complex.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "devices.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/io/files.hpp"
#include "ndcl/process/lengths.hpp"
#include "values.hpp"

namespace ndcl::python {
namespace {

nb::dlpack::dtype dlpack_type(DType dtype) {
  return dispatch(dtype, []<class T>(T /*unused*/) { return nb::dtype<T>(); });
}

template <class Array>
ArraySpec spec_of(const Array& array) {
  std::vector<std::size_t> lengths(array.ndim());
  for (std::size_t axis = 0; axis < lengths.size(); ++axis) lengths[axis] = array.shape(axis);
  for (std::size_t index = 0; index < names_of(DType{}).size(); ++index) {
    const auto dtype = static_cast<DType>(index);
    if (dlpack_type(dtype) == array.dtype()) return {Shape(lengths), dtype};
  }
  throw nb::type_error("ndcl has no such type of element");
}

std::vector<std::int64_t> strides_of(const Shape& shape, bool is_row_major) {
  std::vector<std::int64_t> strides(shape.rank());
  std::int64_t stride = 1;
  for (std::size_t i = 0; i < shape.rank(); ++i) {
    const std::size_t axis = is_row_major ? shape.rank() - 1 - i : i;
    strides[axis] = std::exchange(stride, stride * static_cast<std::int64_t>(shape[axis]));
  }
  return strides;
}

using HostArray = nb::ndarray<nb::ro, nb::device::cpu>;

bool lies_in_order(const HostArray& array, const Shape& shape, bool is_row_major) {
  const std::vector<std::int64_t> strides = strides_of(shape, is_row_major);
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

/// The bytes on the host, which stay there for as long as NumPy has them.
nb::ndarray<nb::numpy, nb::ro> host_view(const Data& data) {
  using View = HostView<const std::byte>;
  const NDArray& array = data.values->array();
  check_not_forked();
  auto view = [&] {
    const nb::gil_scoped_release unlocked;
    return std::make_unique<View>(array.read<std::byte>());
  }();
  const std::byte* const bytes = view->data();
  const nb::capsule owner(view.release(), [](void* held) noexcept {
    if (!is_forked()) delete static_cast<View*>(held);
  });
  const Shape& shape = array.shape();
  return {bytes,
          shape.rank(),
          shape.begin(),
          owner,
          strides_of(shape, data.is_row_major).data(),
          dlpack_type(array.dtype())};
}

template <class Enum>
auto name_getter(Enum Geometry::*field) {
  return [field](const Geometry& geometry) { return name_of(geometry.*field); };
}

template <class Enum>
Enum named(std::string_view name) {
  return ParameterType<Enum>::parse(name, {});
}

std::vector<std::string_view> axis_names(const Geometry& geometry) {
  std::vector<std::string_view> names(geometry.axes.size());
  std::ranges::transform(geometry.axes, names.begin(), [](Axis axis) { return name_of(axis); });
  return names;
}

nb::object placement_of(const Geometry& geometry) {
  if (!geometry.orientation) return nb::none();
  const auto& [origin, directions, world] = *geometry.orientation;
  return nb::make_tuple(origin, directions, name_of(world));
}

nb::tuple state_of(const Geometry& geometry) {
  return nb::make_tuple(axis_names(geometry), geometry.spacing, placement_of(geometry),
                        name_of(geometry.space_unit), name_of(geometry.time_unit), geometry.columns,
                        geometry.channels);
}

void restore(Geometry& blank, const nb::tuple& state) {
  using Names = std::vector<std::string>;
  Geometry geometry{.spacing = nb::cast<std::vector<double>>(state[1]),
                    .space_unit = named<SpaceUnit>(nb::cast<std::string>(state[3])),
                    .time_unit = named<TimeUnit>(nb::cast<std::string>(state[4])),
                    .columns = nb::cast<Names>(state[5]),
                    .channels = nb::cast<Names>(state[6])};
  for (const std::string& name : nb::cast<Names>(state[0]))
    geometry.axes.push_back(named<Axis>(name));
  if (const nb::object place = state[2]; !place.is_none()) {
    geometry.orientation = {nb::cast<Orientation::Vector>(place[0]),
                            nb::cast<std::array<Orientation::Vector, 3>>(place[1]),
                            named<World>(nb::cast<std::string>(place[2]))};
  }
  std::construct_at(&blank, std::move(geometry));
}

/// The same memory.
Data with_geometry(const Data& data, const Geometry& geometry) {
  check_not_forked();
  const NDArray& array = data.values->array();
  const Shape& shape = array.shape();
  NDArray view = shape.rank() == 0 ? array.clone() : array.frames(0, shape[shape.rank() - 1]);
  return {XData(std::move(view), geometry, data.values->name()), data.is_row_major};
}

/// For values on another grid. `start` is where its first element lies, in the old one's indices,
/// and is unset if it has no place in the world.
Geometry regridded(const Geometry& old, std::vector<double> spacing,
                   const std::optional<std::vector<double>>& start, bool keeps_channels) {
  Geometry geometry{old.axes, std::move(spacing), {}, old.space_unit, old.time_unit};
  if (keeps_channels) geometry.channels = old.channels;
  if (!start || !old.orientation) return geometry;
  Orientation& place = geometry.orientation.emplace(*old.orientation);
  for (std::size_t side = 0; const Axis name : {Axis::x, Axis::y, Axis::z}) {
    const std::optional<std::size_t> axis = find_axis(old.axes, name);
    const double move =
        axis && *axis < start->size() ? start->at(*axis) * spacing_at(old, *axis) : 0;
    for (std::size_t i = 0; i < 3; ++i)
      place.origin.at(i) += move * place.directions.at(side).at(i);
    ++side;
  }
  return geometry;
}

}  // namespace

// Letting go of an array waits for the device, whose threads a forked process does not have.
Data::Data(XData given, bool has_row_order)
    : values(new XData(std::move(given)),
             [](const XData* held) {
               if (!is_forked()) delete held;
             }),
      is_row_major(has_row_order) {}

Data data_of(nb::handle array, const Geometry& geometry, bool prefers_row_major) {
  if (nb::isinstance<Data>(array)) return nb::cast<Data>(array);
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

NDArray borrow_for_writing(nb::handle array) {
  const auto host = nb::cast<nb::ndarray<nb::device::cpu>>(array, false);
  const ArraySpec spec = spec_of(host);
  return dispatch(spec.dtype, [&]<class T>(T /*unused*/) {
    return NDArray::borrow(spec.shape, static_cast<T*>(host.data()));
  });
}

nb::tuple tuple_of(const Shape& shape) {
  return nb::tuple(nb::cast(std::vector(shape.begin(), shape.end())));
}

void bind_arrays(nb::module_& module) {
  nb::class_<Geometry>(module, "Geometry")
      .def(nb::init<>())
      .def_prop_ro("axes", axis_names)
      .def_ro("spacing", &Geometry::spacing)
      .def_prop_ro("placement", placement_of)
      .def_prop_ro("space_unit", name_getter(&Geometry::space_unit))
      .def_prop_ro("time_unit", name_getter(&Geometry::time_unit))
      .def_ro("columns", &Geometry::columns)
      .def_ro("channels", &Geometry::channels)
      .def("relabelled",
           [](const Geometry& geometry, const std::vector<std::size_t>& shape,
              const nb::dict& labels) {
             return relabelled(geometry, Shape(shape), load_options(labels));
           })
      .def("regridded", regridded, nb::arg(), nb::arg().none(), nb::arg())
      .def("__getstate__", state_of)
      .def("__setstate__", restore);

  nb::class_<Data>(module, "Data")
      .def("__init__",
           [](Data& blank, nb::handle array, const Geometry& geometry, std::string name) {
             const Data given = data_of(array);
             check_not_forked();
             const nb::gil_scoped_release unlocked;
             std::construct_at(&blank,
                               XData(given.values->array().clone(), geometry, std::move(name)),
                               given.is_row_major);
           })
      .def_ro("is_row_major", &Data::is_row_major)
      .def_prop_ro("shape", [](const Data& data) { return tuple_of(data.values->array().shape()); })
      .def_prop_ro("dtype", [](const Data& data) { return name_of(data.values->array().dtype()); })
      .def_prop_ro("geometry", [](const Data& data) { return data.values->geometry(); })
      .def_prop_ro("name", [](const Data& data) { return data.values->name(); })
      .def("with_geometry", with_geometry)
      .def("host_view", host_view);
}

}  // namespace ndcl::python
