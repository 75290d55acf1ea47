#include "io/datasets/attributes.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/text.hpp"
#include "data/axes.hpp"
#include "data/units.hpp"
#include "io/datasets/carried.hpp"

namespace ndcl::hdf5 {
namespace {

constexpr const char* labels_attribute = "DIMENSION_LABELS";
constexpr const char* sizes_attribute = "element_size_um";
constexpr const char* interval_attribute = "time_spacing_s";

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

/// Empty unless it has an attribute of that name with that many strings.
std::vector<std::string> texts_in(hid_t dataset, const char* name, std::size_t count) {
  constexpr std::size_t most_bytes = std::size_t{1} << 20;
  if (H5Aexists(dataset, name) <= 0) return {};
  const Id attribute = H5Aopen(dataset, name, H5P_DEFAULT);
  const Id type = H5Aget_type(attribute);
  const std::size_t size = H5Tget_size(type);
  if (H5Tget_class(type) != H5T_STRING || size > most_bytes || count == 0 ||
      std::cmp_not_equal(H5Sget_simple_extent_npoints(Id(H5Aget_space(attribute))), count))
    return {};
  std::vector<std::string> texts;
  if (H5Tis_variable_str(type) > 0) {
    std::vector<char*> pointers(count);
    if (H5Aread(attribute, type, static_cast<void*>(pointers.data())) < 0) return {};
    for (char* const text : pointers) {
      texts.emplace_back(text == nullptr ? "" : text);
      H5free_memory(text);
    }
  } else if (std::string all(count * size, '\0'); H5Aread(attribute, type, all.data()) >= 0) {
    for (std::size_t at = 0; at < all.size(); at += size)
      texts.push_back(all.substr(at, std::min(size, all.find('\0', at) - at)));
  }
  return texts;
}

Axis axis_labelled(const std::string& label) {
  if (label == "t" || label == "c") return label == "t" ? Axis::time : Axis::channel;
  const auto names = names_of(Axis{});
  const auto found = std::ranges::find(names, label);
  return found == names.end() ? Axis::unknown : static_cast<Axis>(found - names.begin());
}

/// ilastik's are JSON, as in {"axes": [{"key": "z", ...}, ...]}.
std::vector<std::string> read_labels(hid_t dataset, std::size_t rank) {
  std::vector<std::string> labels = texts_in(dataset, labels_attribute, rank);
  const std::vector<std::string> tags = texts_in(dataset, "axistags", 1);
  if (!labels.empty() || tags.empty()) return labels;
  bool is_key = false;
  const auto take = [&](int depth, nlohmann::json::parse_event_t event, nlohmann::json& value) {
    if (event == nlohmann::json::parse_event_t::value && is_key && value.is_string())
      labels.push_back(value.get<std::string>());
    is_key = depth == 3 && event == nlohmann::json::parse_event_t::key && value == "key";
    return depth <= 3;
  };
  std::ignore = nlohmann::json::parse(tags.front(), take, false);
  return labels.size() == rank ? labels : std::vector<std::string>();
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

/// 0 stands for an unknown one.
bool is_size(double size) {
  return size == 0 || (std::isnormal(size) && size > 0);
}

bool write_labels(hid_t dataset, std::size_t rank, const Geometry& geometry) {
  const std::vector<std::string>& old = detail::Fields::of(geometry).hdf5.labels;
  if (rank == 0 || (geometry.axes.empty() && old.empty())) return true;
  std::vector<const char*> labels(rank, "");
  for (std::size_t axis = 0; axis < rank; ++axis) {
    const Axis name = name_at(geometry, axis);
    if (name != Axis::unknown) labels[axis] = name_of(name).data();
    if (old.size() == rank && axis_labelled(to_lower(old[axis])) == name)
      labels[axis] = old[axis].c_str();
  }
  return write_attribute(dataset, labels_attribute, Id(new_text_type()), rank,
                         static_cast<const void*>(labels.data()));
}

bool write_sizes(hid_t dataset, std::size_t rank, Geometry geometry) {
  if (geometry.space_unit == SpaceUnit::unknown) return true;
  change_unit(geometry, SpaceUnit::um);
  geometry.axes.resize(rank);
  std::vector<double> sizes;
  for (const std::size_t axis : measured_axes(geometry.axes))
    sizes.push_back(known_spacing(geometry, axis).value_or(0));
  return std::ranges::count(sizes, 0) == std::ssize(sizes) ||
         write_attribute(dataset, sizes_attribute, H5T_NATIVE_DOUBLE, sizes.size(), sizes.data());
}

/// The time between frames in seconds, if it is known.
std::optional<double> frame_interval(const Geometry& geometry) {
  const auto spacing =
      known_spacing(geometry, find_axis(geometry.axes, Axis::time).value_or(Shape::max_rank));
  const std::optional<Unit> unit = spacing_unit(geometry, true);
  return spacing && unit ? std::optional(*spacing * unit->size) : std::nullopt;
}

bool write_interval(hid_t dataset, const Geometry& geometry) {
  const std::optional<double> seconds = frame_interval(geometry);
  return !seconds || write_attribute(dataset, interval_attribute, H5T_NATIVE_DOUBLE, 1, &*seconds);
}

Geometry with_interval(Geometry geometry, hid_t dataset, std::size_t rank) {
  const std::vector<double> seconds = numbers_in(dataset, interval_attribute);
  const std::optional<std::size_t> time = find_axis(geometry.axes, Axis::time);
  if (!time || seconds.size() != 1 || !is_size(seconds.front())) return geometry;
  geometry.spacing.resize(rank);
  geometry.spacing[*time] = seconds.front();
  geometry.time_unit = TimeUnit::s;
  return geometry;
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

std::vector<double> numbers_in(hid_t dataset, const char* name) {
  constexpr hssize_t most_numbers = 64;
  if (H5Aexists(dataset, name) <= 0) return {};
  const Id attribute = H5Aopen(dataset, name, H5P_DEFAULT);
  const H5T_class_t kind = H5Tget_class(Id(H5Aget_type(attribute)));
  const hssize_t count = H5Sget_simple_extent_npoints(Id(H5Aget_space(attribute)));
  if ((kind != H5T_FLOAT && kind != H5T_INTEGER) || count < 1 || count > most_numbers) return {};
  std::vector<double> numbers(count);
  if (H5Aread(attribute, H5T_NATIVE_DOUBLE, numbers.data()) < 0) numbers.clear();
  return numbers;
}

Geometry read_geometry(hid_t dataset, std::size_t rank) {
  Geometry geometry;
  for (const std::string& label : read_labels(dataset, rank)) {
    const Axis axis = axis_labelled(to_lower(label));
    geometry.axes.push_back(find_axis(geometry.axes, axis) ? Axis::unknown : axis);
  }
  std::vector axes = geometry.axes;
  if (axes.empty() && rank == 2) axes = {Axis::y, Axis::x};
  if (axes.empty() && rank == 3) axes = {Axis::z, Axis::y, Axis::x};
  const std::vector<std::size_t> measured = measured_axes(axes);
  std::vector<double> sizes = numbers_in(dataset, sizes_attribute);
  // Fiji gives a depth to a single plane too.
  if (sizes.size() == 3 && !find_axis(axes, Axis::z)) sizes.erase(sizes.begin());
  if (sizes.empty() || sizes.size() != measured.size() || !std::ranges::all_of(sizes, is_size))
    return with_interval(std::move(geometry), dataset, rank);
  geometry = {.axes = axes, .spacing = std::vector(rank, 0.0), .space_unit = SpaceUnit::um};
  for (std::size_t i = 0; i < sizes.size(); ++i) geometry.spacing[measured[i]] = sizes[i];
  return with_interval(std::move(geometry), dataset, rank);
}

void carry_attributes(hid_t dataset, Geometry& geometry, std::vector<std::string> used) {
  used.emplace_back(labels_attribute);
  const bool has_sizes = geometry.space_unit != SpaceUnit::unknown;
  if (has_sizes) used.emplace_back(sizes_attribute);
  used.emplace_back(interval_attribute);
  detail::Fields fields{.hdf5 = read_attributes(dataset, used)};
  fields.hdf5.labels = texts_in(dataset, labels_attribute, geometry.axes.size());
  const std::vector<double> sizes = numbers_in(dataset, sizes_attribute);
  if (!has_sizes && sizes.size() == 3 && std::ranges::all_of(sizes, is_size))
    fields.hdf5.unplaced_sizes = sizes;
  fields.put_into(geometry);
}

bool write_geometry(hid_t dataset, std::size_t rank, const Geometry& geometry) {
  return write_labels(dataset, rank, geometry) && write_sizes(dataset, rank, geometry) &&
         write_interval(dataset, geometry) &&
         write_attributes(dataset, detail::Fields::of(geometry).hdf5);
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
