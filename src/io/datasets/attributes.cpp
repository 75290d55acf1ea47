#include "io/datasets/attributes.hpp"

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "data/axes.hpp"
#include "data/units.hpp"

namespace ndcl::hdf5 {
namespace {

constexpr const char* labels_attribute = "DIMENSION_LABELS";
constexpr const char* sizes_attribute = "element_size_um";

std::string member_name(hid_t type, unsigned index) {
  char* const name = H5Tget_member_name(type, index);
  std::string text = name == nullptr ? "" : name;
  H5free_memory(name);
  return text;
}

hid_t new_text_type() {
  const hid_t type = H5Tcopy(H5T_C_S1);
  H5Tset_size(type, H5T_VARIABLE);
  return type;
}

/// Negative unless it has one of that class and with that many values.
hid_t open_attribute(hid_t dataset, const char* name, H5T_class_t kind, std::size_t count) {
  if (H5Aexists(dataset, name) <= 0) return -1;
  const Id attribute = H5Aopen(dataset, name, H5P_DEFAULT);
  const bool suits =
      H5Tget_class(Id(H5Aget_type(attribute))) == kind &&
      std::cmp_equal(H5Sget_simple_extent_npoints(Id(H5Aget_space(attribute))), count);
  return suits ? H5Aopen(dataset, name, H5P_DEFAULT) : -1;
}

Axis axis_labelled(const std::string& label) {
  if (label == "t" || label == "c") return label == "t" ? Axis::time : Axis::channel;
  const auto names = names_of(Axis{});
  const auto found = std::ranges::find(names, label);
  return found == names.end() ? Axis::unknown : static_cast<Axis>(found - names.begin());
}

std::vector<Axis> read_labels(hid_t dataset, std::size_t rank) {
  const Id attribute = open_attribute(dataset, labels_attribute, H5T_STRING, rank);
  if (attribute < 0) return {};
  const Id type = H5Aget_type(attribute);
  std::vector<char*> labels(rank);
  if (H5Tis_variable_str(type) <= 0 ||
      H5Aread(attribute, type, static_cast<void*>(labels.data())) < 0)
    return {};
  std::vector<Axis> axes;
  for (char* const label : labels) {
    const Axis axis = axis_labelled(to_lower(label == nullptr ? "" : label));
    axes.push_back(find_axis(axes, axis) ? Axis::unknown : axis);
    H5free_memory(label);
  }
  return axes;
}

bool write_attribute(hid_t dataset, const char* name, hid_t type, hsize_t count,
                     const void* values) {
  const Id attribute = H5Acreate2(dataset, name, type, Id(H5Screate_simple(1, &count, nullptr)),
                                  H5P_DEFAULT, H5P_DEFAULT);
  return H5Awrite(attribute, type, values) >= 0;
}

/// element_size_um has those of z, y and x, or of the ones that there are, in any layout.
std::vector<std::size_t> measured_axes(const std::vector<Axis>& axes) {
  std::vector<std::size_t> measured;
  for (const Axis name : {Axis::z, Axis::y, Axis::x}) {
    if (const auto axis = find_axis(axes, name)) measured.push_back(*axis);
  }
  return measured;
}

}  // namespace

std::optional<DType> dtype_in(hid_t stored) {
  const std::size_t size = H5Tget_size(stored);
  const H5T_class_t kind = H5Tget_class(stored);
  if (kind == H5T_FLOAT && size <= 8) return size == 8 ? DType::float64 : DType::float32;
  if (kind == H5T_INTEGER && size <= 8 && std::has_single_bit(size)) {
    const DType first = H5Tget_sign(stored) == H5T_SGN_NONE ? DType::uint8 : DType::int8;
    return static_cast<DType>(static_cast<int>(first) + std::countr_zero(size));
  }
  if ((kind != H5T_ENUM && kind != H5T_COMPOUND) || H5Tget_nmembers(stored) != 2)
    return std::nullopt;
  const std::string names = to_lower(member_name(stored, 0) + "," + member_name(stored, 1));
  if (kind == H5T_ENUM)
    return names == "false,true" && size == 1 ? std::optional(DType::boolean) : std::nullopt;
  if ((names != "r,i" && names != "real,imag" && names != "re,im") ||
      H5Tget_member_class(stored, 0) != H5T_FLOAT || H5Tget_member_class(stored, 1) != H5T_FLOAT)
    return std::nullopt;
  return H5Tget_size(Id(H5Tget_member_type(stored, 0))) > 4 ? DType::complex128 : DType::complex64;
}

hid_t new_h5py_type(DType dtype, hid_t stored) {
  if (stored >= 0 && is_complex(dtype))
    return new_type(dtype, member_name(stored, 0).c_str(), member_name(stored, 1).c_str());
  if (dtype != DType::boolean) return new_type(dtype, "r", "i");
  if (stored >= 0) return H5Tcopy(stored);
  const hid_t type = H5Tenum_create(H5T_NATIVE_INT8);
  constexpr std::array<std::int8_t, 2> values{0, 1};
  H5Tenum_insert(type, "FALSE", &values.front());
  H5Tenum_insert(type, "TRUE", &values.back());
  return type;
}

Geometry read_geometry(hid_t dataset, std::size_t rank) {
  Geometry geometry{read_labels(dataset, rank)};
  std::vector axes = geometry.axes;
  if (axes.empty() && rank == 3) axes = {Axis::z, Axis::y, Axis::x};
  const std::vector<std::size_t> measured = measured_axes(axes);
  const Id attribute = open_attribute(dataset, sizes_attribute, H5T_FLOAT, measured.size());
  std::array<double, Shape::max_rank> room{};
  const std::span sizes(room.data(), measured.size());
  if (attribute < 0 || sizes.empty() || H5Aread(attribute, H5T_NATIVE_DOUBLE, sizes.data()) < 0 ||
      !std::ranges::all_of(sizes, [](double size) { return std::isnormal(size) && size > 0; }))
    return geometry;
  geometry = {.axes = axes, .spacing = std::vector(rank, 1.0), .space_unit = SpaceUnit::um};
  for (std::size_t i = 0; i < sizes.size(); ++i) geometry.spacing[measured[i]] = sizes[i];
  return geometry;
}

bool write_geometry(hid_t dataset, std::size_t rank, Geometry geometry) {
  if (geometry.axes.empty() || rank == 0) return true;
  geometry.axes.resize(rank);
  std::vector<const char*> labels;
  labels.reserve(rank);
  for (const Axis axis : geometry.axes)
    labels.push_back(axis == Axis::unknown ? "" : name_of(axis).data());
  if (!write_attribute(dataset, labels_attribute, Id(new_text_type()), rank,
                       static_cast<const void*>(labels.data())))
    return false;
  if (geometry.space_unit == SpaceUnit::unknown) return true;
  change_unit(geometry, SpaceUnit::um);
  std::vector<double> sizes;
  for (const std::size_t axis : measured_axes(geometry.axes))
    sizes.push_back(spacing_at(geometry, axis));
  return sizes.empty() ||
         write_attribute(dataset, sizes_attribute, H5T_NATIVE_DOUBLE, sizes.size(), sizes.data());
}

std::vector<std::string> ismrmrd_groups(hid_t file) {
  const auto take = [](hid_t root, const char* name, const H5L_info_t* link, void* list) -> herr_t {
    if (link->type != H5L_TYPE_HARD) return 0;
    const Id group = H5Oopen(root, name, H5P_DEFAULT);
    const auto has = [&](const char* part) { return H5Lexists(group, part, H5P_DEFAULT) > 0; };
    if (H5Iget_type(group) == H5I_GROUP && has("xml") &&
        (has("data") || std::string_view(name) == "dataset"))
      static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  std::vector<std::string> groups;
  H5Literate(file, H5_INDEX_NAME, H5_ITER_INC, nullptr, take, &groups);
  return groups;
}

}  // namespace ndcl::hdf5
