#include "io/datasets/carried.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "ndcl/core/error.hpp"

namespace ndcl::hdf5 {
namespace {

constexpr std::size_t max_attribute_bytes = std::size_t{256} << 20;
/// What the oldest kind of header holds in one attribute.
constexpr std::size_t max_compact_bytes = std::size_t{60} << 10;
constexpr std::size_t image_increment = 4096;
/// HDF5 looks for a file of the name, and there can be none of this.
constexpr const char* image_name = "/dev/null/attributes";
constexpr const char* holder_name = "attributes";

std::vector<std::string> attribute_names(hid_t object) {
  const auto take = [](hid_t, const char* name, const H5A_info_t*, void* list) -> herr_t {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  std::vector<std::string> names;
  H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_INC, nullptr, take, &names);
  return names;
}

bool is_reference(hid_t object, const std::string& name) {
  const Id attribute = H5Aopen(object, name.c_str(), H5P_DEFAULT);
  return H5Tdetect_class(Id(H5Aget_type(attribute)), H5T_REFERENCE) > 0;
}

bool copy_attribute(hid_t from, hid_t to, const std::string& name) {
  const Id source = H5Aopen(from, name.c_str(), H5P_DEFAULT);
  const Id type = H5Tcopy(Id(H5Aget_type(source)));
  const Id space = H5Aget_space(source);
  const std::size_t count = std::max<hssize_t>(H5Sget_simple_extent_npoints(space), 0);
  const std::size_t size = H5Tget_size(type);
  if (size == 0 || count > max_attribute_bytes / size) return false;
  const Id copy = H5Acreate2(to, name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT);
  if (count == 0) return copy >= 0;
  std::vector<std::byte> values(count * size);
  if (H5Aread(source, type, values.data()) < 0) return false;
  const bool is_written = H5Awrite(copy, type, values.data()) >= 0;
#if H5_VERSION_GE(1, 12, 0)
  H5Treclaim(type, space, H5P_DEFAULT, values.data());
#else
  H5Dvlen_reclaim(type, space, H5P_DEFAULT, values.data());
#endif
  return is_written;
}

/// Tracking their order takes the newer kind of header, which has no limit.
void allow_large_attributes(hid_t creation) {
  H5Pset_attr_creation_order(creation, H5P_CRT_ORDER_TRACKED);
}

}  // namespace

Hdf5Fields read_attributes(hid_t dataset, const std::vector<std::string>& used) {
  Hdf5Fields fields;
  fields.attributes = attribute_names(dataset);
  std::erase_if(fields.attributes, [&](const std::string& name) {
    return std::ranges::count(used, name) > 0 || is_reference(dataset, name);
  });
  if (fields.attributes.empty()) return fields;

  const Id access = H5Pcreate(H5P_FILE_ACCESS);
  H5Pset_fapl_core(access, image_increment, false);
  const Id file = H5Fcreate(image_name, H5F_ACC_TRUNC, H5P_DEFAULT, access);
  const Id creation = H5Pcreate(H5P_GROUP_CREATE);
  allow_large_attributes(creation);
  const Id holder = H5Gcreate2(file, holder_name, H5P_DEFAULT, creation, H5P_DEFAULT);
  for (const std::string& name : fields.attributes) {
    if (!copy_attribute(dataset, holder, name))
      throw UsageError(fmt::format("its attribute '{}' is damaged, or larger than 256 MiB", name));
  }
  H5Fflush(file, H5F_SCOPE_LOCAL);
  std::string image(std::max<ssize_t>(H5Fget_file_image(file, nullptr, 0), 0), '\0');
  H5Fget_file_image(file, image.data(), image.size());
  fields.image = std::make_shared<const std::string>(std::move(image));
  return fields;
}

void make_room_for(const Hdf5Fields& fields, hid_t creation) {
  if (fields.image && fields.image->size() > max_compact_bytes) allow_large_attributes(creation);
}

bool write_attributes(hid_t dataset, const Hdf5Fields& fields) {
  if (fields.attributes.empty()) return true;
  const Id access = H5Pcreate(H5P_FILE_ACCESS);
  H5Pset_fapl_core(access, image_increment, false);
  H5Pset_file_image(access, const_cast<char*>(fields.image->data()), fields.image->size());
  const Id file = H5Fopen(image_name, H5F_ACC_RDONLY, access);
  const Id holder = H5Gopen2(file, holder_name, H5P_DEFAULT);
  return std::ranges::all_of(fields.attributes, [&](const std::string& name) {
    return H5Aexists(dataset, name.c_str()) > 0 || copy_attribute(holder, dataset, name);
  });
}

bool has_references(hid_t dataset) {
  return std::ranges::any_of(attribute_names(dataset),
                             [&](const std::string& name) { return is_reference(dataset, name); });
}

}  // namespace ndcl::hdf5
